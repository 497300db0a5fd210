package report_test

import (
	"strings"
	"testing"

	"github.com/vv/vv/vvlib"
	"github.com/vv/vv/vvlib/internal/random"
	"github.com/vv/vv/vvlib/internal/vvtest"
	"github.com/vv/vv/vvlib/report"
	"github.com/vv/vv/vvlib/table"
)

func TestTheCheckPageShowsABadModelAsBad(t *testing.T) {
	noisy := func(rows int, noise float64) *table.Table {
		rng := random.Stream(uint64(rows), "rows")
		x, y := make([][]float64, rows), make([]float64, rows)
		for i := range x {
			x[i] = []float64{rng.NormFloat64()}
			y[i] = x[i][0] + noise*rng.NormFloat64()
		}
		return vvtest.Must(vvlib.FromSlices(x, y))(t)
	}
	options := vvlib.Options{Targets: []string{"y"}, Method: "faithful", Steps: 500, Rate: 0.01}
	model := vvtest.Must(vvlib.Fit(t.Context(), noisy(2000, 0.5), options))(t)

	for noise, bad := range map[float64]bool{0.5: false, 1.65: true} { // The second leaves a coverage of 38%.
		test := noisy(200, noise)
		page := vvtest.Must(report.ForTable(model, test, vvtest.Must(model.Check(test))(t)))(t)
		parts := vvtest.Must(page.Only("verdict", "ranges-1", "scores", "calibration", "drivers-1", "drift"))(t)
		verdict, ranges := parts.Blocks[0], parts.Blocks[1]
		if page.Blocks[0].Name != "verdict" || verdict.Alert != bad || strings.Contains(verdict.Text, "miss too") != bad {
			t.Errorf("with noise %g the verdict is %q", noise, verdict.Text)
		}
		if coverage := ranges.Tables[0].Rows[2][2]; coverage.Alert != bad {
			t.Errorf("with noise %g the middle range has %+v", noise, coverage)
		}
	}
}
