package vvlib_test

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/vv/vv/vvlib"
	"github.com/vv/vv/vvlib/internal/random"
	"github.com/vv/vv/vvlib/internal/vvtest"
	"github.com/vv/vv/vvlib/table"
)

// history has the rows that row writes for each of that many steps, and the last few of those steps apart.
func history(
	t *testing.T, header string, steps, ahead int, row func(step int, r *rand.Rand) string,
) (past, future *table.Table) {
	t.Helper()
	rng := random.Stream(1, header)
	texts := []string{header + "\n", header + "\n"}
	for step := range steps {
		texts[min(1, step/(steps-ahead))] += row(step, rng)
	}
	return read(t, texts[0]), read(t, texts[1])
}

func day(months, days int) string {
	return time.Date(2010, time.Month(1+months), 1+days, 0, 0, 0, 0, time.UTC).Format(time.DateOnly)
}

func byTime(o *vvlib.Options) { o.Time = "when" }

func TestTrendsAndSeasonsCarryOn(t *testing.T) {
	for name, c := range map[string]struct {
		steps, ahead int
		mostRMSE     float64 // A little above the noise.
		row          func(step int, r *rand.Rand) string
	}{
		"monthly growth": {144, 24, 22, func(n int, r *rand.Rand) string {
			season := 0.2*math.Sin(2*math.Pi*float64(n)/12) + 0.1*float64(n%12/11)
			return fmt.Sprintf("%s,%.0f\n", day(n, 0), 100*math.Exp(0.01*float64(n)+season+0.03*r.NormFloat64()))
		}},
		"weekends, falling through zero": {300, 60, 1.3, func(n int, r *rand.Rand) string {
			return fmt.Sprintf("%s,%.2f\n", day(0, n), 10-0.05*float64(n)+4*float64(n%7/5)+r.NormFloat64())
		}},
		"a season in a numbered time": {200, 40, 1.3, func(n int, r *rand.Rand) string {
			return fmt.Sprintf("%d,%.2f\n", n, 0.2*float64(n)+5*math.Cos(2*math.Pi*float64(n)/9)+r.NormFloat64())
		}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			past, future := history(t, "when,y", c.steps, c.ahead, c.row)
			model := vvtest.Must(vvlib.Load(bytes.NewReader(saved(t, fitDefault(t, past, byTime)))))(t)
			rmse, coverage := scoresOf(t, model, future)
			atMost(t, "RMSE", rmse, c.mostRMSE)
			atMost(t, "share outside the intervals", 1-coverage, 0.2)
		})
	}
}

func TestEachSeriesWandersAndItsIntervalsGrowWithTheHorizon(t *testing.T) {
	const shops, steps, ahead = 40, 76, 16
	for name, group := range map[string]string{"named": "shop", "found": ""} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			levels := make([]float64, shops)
			past, future := history(t, "shop,when,price,y", steps, ahead, func(n int, r *rand.Rand) (rows string) {
				for shop := range levels {
					levels[shop] += r.NormFloat64()
					price := r.Float64()
					y := float64(10*shop) + levels[shop] - 8*price + 0.5*r.NormFloat64()
					rows += fmt.Sprintf("s%d,%s,%.2f,%.2f\n", shop, day(0, 7*n), price, y)
				}
				return rows
			})
			model := fitDefault(t, past, byTime, func(o *vvlib.Options) { o.Group = group })
			if summary := model.Training().String(); !strings.Contains(summary, `40 series, by "shop"`) {
				t.Error(summary)
			}
			all := predictions(t, model, future)
			vvtest.Near(t, "std one step ahead", math.Sqrt(all[0].Variance()), 1.2, 0.45)
			vvtest.Near(t, "std 16 steps ahead", math.Sqrt(all[len(all)-shops].Variance()), 4.05, 1.2)
			rmse, coverage := scoresOf(t, model, future)
			atMost(t, "RMSE", rmse, 3.6) // A random walk's is 3.
			vvtest.Near(t, "coverage", coverage, 0.9, 0.08)
			stranger := predictions(t, model, read(t, "shop,when,price\nnew,"+day(0, 7*steps)+",0.5\n"))[0]
			vvtest.Near(t, "std of a new shop", math.Sqrt(stranger.Variance()), 115, 25)
		})
	}
}
