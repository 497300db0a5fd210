package study

import (
	"encoding/csv"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"testing"

	"gonum.org/v1/gonum/interp"
	"gonum.org/v1/gonum/stat"

	"github.com/vv/vv/vvlib/dataset"
	"github.com/vv/vv/vvlib/internal/numtext"
	"github.com/vv/vv/vvlib/internal/vvtest"
)

func recordedStd(t *testing.T, method string) func(x float64) float64 {
	t.Helper()
	mean, _ := vvtest.Must(Recorded())(t).Find("toy", Published).MeanCurve(method, "std_curve")
	var curve interp.PiecewiseLinear
	vvtest.OK(t, curve.Fit(ToyGrid(), mean))
	return curve.Predict
}

func TestRecordedToyRunsShowTheFindingsOfFigureTwo(t *testing.T) {
	for method, want := range map[string]float64{"vap": 1, "xvamp": 1, detlefsenFixed: 1, "detlefsen": math.Sqrt2} {
		std := recordedStd(t, method)
		for x := 3.0; x < 10; x++ { // Below 3, xvamp is too wide in the published figure too.
			what := fmt.Sprintf("%s's std over the truth at %g", method, x)
			vvtest.Near(t, what, std(x)/dataset.ToyStd(x), want, 0.2*want)
		}
	}
	for x, std := 0.0, recordedStd(t, "vamp"); x <= 10; x++ {
		vvtest.Near(t, fmt.Sprint("vamp's std at ", x), std(x), 2, 0.15)
	}
}

func TestRecordedToyCurvesFollowThePublishedFigure(t *testing.T) {
	file := vvtest.Must(os.Open(filepath.Join(vvtest.Folder(t, "VV_PUBLISHED"), "toy_std_figure.csv")))(t)
	defer file.Close()
	gaps, curves := map[string][]float64{}, map[string]func(float64) float64{}
	for _, row := range vvtest.Must(csv.NewReader(file).ReadAll())(t)[1:] { // method, x, std_mean
		if method, x := row[0], numtext.Parse(row[1]); 0 <= x && x <= 10 {
			if curves[method] == nil {
				curves[method] = recordedStd(t, method)
			}
			gaps[method] = append(gaps[method], math.Abs(curves[method](x)-numtext.Parse(row[2])))
		}
	}
	if len(gaps) < 10 {
		t.Errorf("only %d curves were compared", len(gaps))
	}
	for method, gap := range gaps {
		t.Logf("%s: mean gap %.3f", method, stat.Mean(gap, nil))
		vvtest.Near(t, "mean gap of "+method, stat.Mean(gap, nil), 0, 0.15)
	}
}

// A change to the settings must come with new runs.
func TestRecordedRunsHaveTodaysSettings(t *testing.T) {
	store := dataset.Store{Folder: vvtest.Folder(t, "VV_DATA")}
	for _, r := range vvtest.Must(Recorded())(t) {
		tasks := map[string]task{}
		c := conditions{Protocol: r.Protocol, Budget: r.Budget, Store: store}
		for _, trial := range r.Trials {
			if trial.Trial > 0 {
				continue
			}
			if _, ok := tasks[trial.Dataset]; !ok {
				tasks[trial.Dataset] = vvtest.Must(r.Study.load(t.Context(), trial.Dataset, c))(t)
			}
			loaded := tasks[trial.Dataset]
			got := vvtest.Must(fingerprint(loaded, vvtest.Must(loaded.Cell(trial.Method))(t)))(t)
			if got != trial.Values["settings"] {
				t.Errorf("%v was recorded with settings %s, and now has %s", trial.Key, trial.Values["settings"], got)
			}
		}
	}
}
