package check_test

import (
	"encoding/json"
	"math"
	"testing"

	"github.com/vv/vv/vvlib/check"
	"github.com/vv/vv/vvlib/internal/random"
	"github.com/vv/vv/vvlib/internal/vvtest"
	"github.com/vv/vv/vvlib/predictive"
)

func TestScoresOfOneRowWithTwoTargets(t *testing.T) {
	tally := check.NewTally(1)
	row := []predictive.Distribution{predictive.Normal{Loc: 1, Scale: 1}, predictive.Normal{Loc: 0, Scale: 2}}
	tally.Add(row, []float64{0, 4})
	s := tally.Scores()
	vvtest.Near(t, "LL", s.LL, -math.Log(2*math.Pi)-math.Log(2)-0.5-2, 1e-12)
	vvtest.Near(t, "mean bias", s.MeanBias, (1-4)/2.0, 1e-12)
	vvtest.Near(t, "mean RMSE", s.MeanRMSE, math.Sqrt((1+16)/2.0), 1e-12)
	vvtest.Near(t, "variance bias", s.VarBias, (0-12)/2.0, 1e-12)
	vvtest.Near(t, "variance RMSE", s.VarRMSE, math.Sqrt(144/2.0), 1e-12)
	vvtest.Near(t, "coverage", s.Coverage90, 0.5, 0)
}

func TestTheTrueDistributionPassesEveryCheck(t *testing.T) {
	const sigma = 3
	truth, tally, rng := predictive.Normal{Loc: 5, Scale: sigma}, check.NewTally(1), random.Stream(2, "outcomes")
	for range 50_000 {
		tally.Add([]predictive.Distribution{truth}, []float64{truth.Sample(rng)})
	}
	s := tally.Scores()
	vvtest.Near(t, "sample bias", s.SampleBias, 0, 0.08)
	vvtest.Near(t, "sample RMSE", s.SampleRMSE, sigma*math.Sqrt2, 0.06)
	vvtest.Near(t, "variance bias", s.VarBias, 0, 0.25)
	vvtest.Near(t, "CRPS", s.CRPS, sigma/math.SqrtPi, 0.03)
	vvtest.Near(t, "90% coverage", s.Coverage90, 0.9, 0.006)
	vvtest.Near(t, "50% coverage", s.Coverage(5), 0.5, 0.01)
}

func TestJSONHasTheDocumentedNames(t *testing.T) {
	got := string(vvtest.Must(json.Marshal(check.Scores{Rows: 2, LL: -1.5, VarRMSE: math.Inf(1)}))(t))
	want := `{"rows":2,"ll":-1.5,"mean_bias":0,"mean_rmse":0,"var_bias":0,"var_rmse":null,` +
		`"sample_bias":0,"sample_rmse":0,"crps":0,"coverage90":0}`
	if got != want {
		t.Errorf("got %s", got)
	}
}
