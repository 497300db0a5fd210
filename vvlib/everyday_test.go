package vvlib_test

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/gomlx/compute/support/xslices"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/vv/vv/vvlib"
	"github.com/vv/vv/vvlib/internal/random"
	"github.com/vv/vv/vvlib/internal/vvtest"
	"github.com/vv/vv/vvlib/predictive"
	"github.com/vv/vv/vvlib/table"
)

// These tests use the default settings, since it is the defaults that must be right.

type targetFunc = func(x []float64, r *rand.Rand) float64

func fitDefault(t *testing.T, data *table.Table, change ...func(*vvlib.Options)) *vvlib.Model {
	t.Helper()
	options := vvlib.Options{Targets: []string{"y"}}
	for _, apply := range change {
		apply(&options)
	}
	return vvtest.Must(vvlib.Fit(t.Context(), data, options))(t)
}

func outcomes(data *table.Table) []float64 { return data.Columns[len(data.Columns)-1].Numbers }

func predictions(t *testing.T, m *vvlib.Model, data *table.Table) []predictive.Distribution {
	t.Helper()
	first := func(row []predictive.Distribution) predictive.Distribution { return row[0] }
	return xslices.Map(vvtest.Must(m.Predict(data))(t), first)
}

func scoresOf(t *testing.T, m *vvlib.Model, data *table.Table) (rmse, coverage90 float64) {
	t.Helper()
	scores := vvtest.Must(m.Check(data))(t)
	return scores.MeanRMSE, scores.Coverage90
}

func atMost(t *testing.T, what string, got, most float64) {
	t.Helper()
	if !(got <= most) {
		t.Errorf("%s is %.4g, and should be at most %.4g", what, got, most)
	}
}

func wavy(x []float64, r *rand.Rand) float64 { return math.Sin(4*x[0]) + x[1] + 0.2*r.NormFloat64() }

func chance(p float64, r *rand.Rand) float64 { return distuv.Bernoulli{P: p, Src: r}.Rand() }

func TestTheMeanIsTheMean(t *testing.T) {
	skewed := func(x []float64, r *rand.Rand) float64 { return math.Exp(x[0] + 1.5*r.NormFloat64()) }
	skewedMean := func(x []float64) float64 { return math.Exp(x[0] + 1.125) }
	for name, c := range map[string]struct {
		target targetFunc
		mean   func(x []float64) float64
	}{
		"skewed": {skewed, skewedMean},
		"skewed to the left": {
			func(x []float64, r *rand.Rand) float64 { return 5 - skewed(x, r) },
			func(x []float64) float64 { return 5 - skewedMean(x) },
		},
		"claims": {
			func(_ []float64, r *rand.Rand) float64 { return chance(0.1, r) * math.Exp(7+r.NormFloat64()) },
			func([]float64) float64 { return 0.1 * math.Exp(7.5) },
		},
		"rare large values": {
			func(x []float64, r *rand.Rand) float64 { return 3*x[0] + r.NormFloat64() + 200*chance(0.02, r) },
			func(x []float64) float64 { return 3*x[0] + 4 },
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			data := generated(t, 1500, 2, 1, c.target)
			var means, variances, squaredErrors []float64
			for row, d := range predictions(t, fitDefault(t, data), data) {
				truth := c.mean([]float64{data.Columns[0].Numbers[row]})
				means, variances = append(means, d.Mean()), append(variances, d.Variance())
				squaredErrors = append(squaredErrors, math.Pow(d.Mean()-truth, 2))
			}
			average, variance := stat.MeanVariance(outcomes(data), nil)
			vvtest.Near(t, "average mean", stat.Mean(means, nil), average, 0.5*math.Sqrt(variance/1500))
			vvtest.Near(t, "log ratio of the variances", math.Log(stat.Mean(variances, nil)/variance), 0, 0.7)
			// The RMSE is then within 2% of the true mean's.
			atMost(t, "squared error of the mean, over the variance", stat.Mean(squaredErrors, nil)/variance, 0.04)
		})
	}
}

func TestTheDistributionLivesWhereTheTargetDoes(t *testing.T) {
	whole := func(y float64) bool { return y >= 0 && y == math.Round(y) }
	for kind, c := range map[string]struct {
		target   targetFunc
		possible func(y float64) bool
		// The true quantiles at x = 0, and how far off they may be.
		quantiles map[float64][2]float64
	}{
		"positive amounts": {
			func(x []float64, r *rand.Rand) float64 { return math.Exp(7*x[0] + 0.3*r.NormFloat64()) },
			func(y float64) bool { return y > 0 },
			map[float64][2]float64{0.05: {0.61, 0.1}, 0.95: {1.64, 0.25}},
		},
		"counts": {
			func(x []float64, r *rand.Rand) float64 {
				return distuv.Poisson{Lambda: 0.3 * math.Exp(4*x[0]), Src: r}.Rand()
			},
			whole, map[float64][2]float64{0.6: {0, 0}, 0.85: {1, 0}},
		},
		"whole numbers from 1 to 5": {
			func(x []float64, r *rand.Rand) float64 { return max(1, min(5, math.Round(3+x[0]+r.NormFloat64()))) },
			func(y float64) bool { return whole(y) && 1 <= y && y <= 5 },
			map[float64][2]float64{0.01: {1, 0}, 0.5: {3, 0}, 0.8: {4, 0}},
		},
		"3 grades from 0.5 to 10": {
			func(x []float64, r *rand.Rand) float64 {
				return []float64{0.5, 2, 10}[r.IntN(2)+int(chance((1+x[0])/2, r))]
			},
			func(y float64) bool { return y == 0.5 || y == 2 || y == 10 },
			map[float64][2]float64{0.1: {0.5, 0}, 0.5: {2, 0}, 0.9: {10, 0}},
		},
		"positive amounts, with a heap at 0": {
			func(_ []float64, r *rand.Rand) float64 { return chance(0.2, r) * 20 * r.ExpFloat64() },
			func(y float64) bool { return y >= 0 },
			map[float64][2]float64{0.05: {0, 0}, 0.7: {0, 0}, 0.95: {27.7, 8}},
		},
		"numbers up to 0.5, with a heap at 0.5": {
			func(x []float64, r *rand.Rand) float64 { return min(0.5, x[0]+r.NormFloat64()) },
			func(y float64) bool { return y <= 0.5 },
			map[float64][2]float64{0.05: {-1.64, 0.25}, 0.8: {0.5, 0}},
		},
		"real numbers, with a heap at 0": {
			func(x []float64, r *rand.Rand) float64 { return chance(0.5, r) * (x[0] + r.NormFloat64()) },
			func(float64) bool { return true },
			map[float64][2]float64{0.05: {-1.28, 0.4}, 0.35: {0, 0}, 0.65: {0, 0}},
		},
		"numbers from 0 to 1": {
			func(x []float64, r *rand.Rand) float64 { return 1 / (1 + math.Exp(-3*x[0]-r.NormFloat64())) },
			func(y float64) bool { return 0 < y && y < 1 },
			map[float64][2]float64{0.05: {0.162, 0.05}, 0.95: {0.838, 0.05}},
		},
	} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			model := fitDefault(t, generated(t, 800, 1, 1, c.target))
			if got := model.Training().Targets[0].Kind; got != kind {
				t.Errorf("the target is taken as %s", got)
			}
			model = vvtest.Must(vvlib.Load(bytes.NewReader(saved(t, model))))(t)
			for p, want := range c.quantiles {
				vvtest.Near(t, fmt.Sprint("quantile ", p), at(t, model, 0).Quantile(p), want[0], want[1])
			}
			rng := random.Stream(1, kind)
			for _, x := range []float64{-5, -1, 0, 1, 5} {
				d := at(t, model, x)
				for range 500 {
					if y := d.Sample(rng); !c.possible(y) {
						t.Fatalf("a draw at x = %g is %g", x, y)
					}
				}
			}
			scores := vvtest.Must(model.Check(generated(t, 3000, 1, 2, c.target)))(t)
			vvtest.Near(t, "randomised 50% coverage", scores.Coverage(5), 0.5, 0.08) // 2.5 standard errors of 240 held-out rows.
			vvtest.Near(t, "randomised 90% coverage", scores.Coverage(1), 0.9, 0.04)
		})
	}
}

func TestTheUserMayNameTheKind(t *testing.T) {
	data := csvOf(t, "x,y", "{i},{i²}")
	fit := func(kinds ...string) (*vvlib.Model, error) {
		return vvlib.Fit(t.Context(), data, vvlib.Options{Targets: []string{"y"}, Steps: 5, Kinds: kinds})
	}
	for kind, want := range map[string]string{"": "counts", "Real": "real numbers", "-1..2e3": "numbers from -1 to 2000"} {
		if got := vvtest.Must(fit(kind))(t).Training().Targets[0].Kind; got != want {
			t.Errorf("the kind %q gives %s", kind, got)
		}
	}
	_, err := fit("share")
	vvtest.Fails(t, err, `in.csv, row 4, column "y"`, "4 cannot be")
	_, err = fit("normal")
	vvtest.Fails(t, err, "unknown kind", "0..100")
	_, err = fit("real", "count")
	vvtest.Fails(t, err, "2 kinds", "1 targets")
}

func TestIntervalsHoldAtEveryLevelUnderHeavyTails(t *testing.T) {
	t.Parallel()
	target := func(x []float64, r *rand.Rand) float64 {
		return 3*x[0] + 0.3*distuv.StudentsT{Sigma: 1, Nu: 2.5, Src: r}.Rand()
	}
	model, fresh := fitDefault(t, generated(t, 3000, 2, 1, target)), generated(t, 5000, 2, 2, target)
	all := predictions(t, model, fresh)
	for _, level := range []float64{0.5, 0.8, 0.95, 0.99} {
		inside := 0.0
		for row, d := range all {
			if p := d.CDF(outcomes(fresh)[row]); math.Abs(p-0.5) <= level/2 {
				inside++
			}
		}
		vvtest.Near(t, fmt.Sprint("coverage at ", level), inside/5000, level, 2.5*math.Sqrt(level*(1-level)/900))
	}
}

func TestCopiesOfARowDoNotFlatterTheFit(t *testing.T) {
	t.Parallel()
	once := generated(t, 200, 3, 1, wavy)
	thrice := once.Subset(slices.Repeat(xslices.Iota(0, 200), 3))
	thrice.Columns = slices.Insert(thrice.Columns, 0, table.Column{Name: "id", Numbers: xslices.Iota(0.0, 600)})
	_, coverage := scoresOf(t, fitDefault(t, thrice), generated(t, 2000, 3, 2, wavy))
	vvtest.Near(t, "coverage", coverage, 0.9, 0.06)

	_, err := vvlib.Fit(t.Context(), once.Subset(slices.Repeat(xslices.Iota(0, 15), 2)), short())
	vvtest.Fails(t, err, "15 distinct held-out rows", "at least 20")
	options := short()
	options.HeldOut = once.Subset([]int{1, 2, 3})
	_, err = vvlib.Fit(t.Context(), once, options)
	vvtest.Fails(t, err, "3 distinct held-out rows", "at least 20")
}

func TestUselessColumnsCostLittle(t *testing.T) {
	t.Parallel()
	for _, size := range [][2]int{{100, 50}, {200, 300}} {
		model := fitDefault(t, generated(t, size[0], size[1], 1, wavy))
		rmse, coverage := scoresOf(t, model, generated(t, 500, size[1], 2, wavy))
		atMost(t, fmt.Sprint("RMSE at ", size), rmse, 0.3) // The noise is 0.2, and a constant has 0.9.
		vvtest.Near(t, "coverage", coverage, 0.9, 0.08)
	}
}

func TestARareFlagWithALargeEffectIsLearnt(t *testing.T) {
	t.Parallel()
	data := generated(t, 1000, 3, 1, wavy)
	flags := data.Columns[2].Numbers
	clear(flags)
	for row := range 5 {
		flags[row] = 1
		outcomes(data)[row] += 100
	}
	model := fitDefault(t, data)
	vvtest.Near(t, "mean with the flag", at(t, model, 0, 0, 1).Mean(), 100, 2)
	vvtest.Near(t, "mean without", at(t, model, 0, 0, 0).Mean(), 0, 0.15)
}

func TestAbsurdCellsAreNamedAndDoNoHarm(t *testing.T) {
	t.Parallel()
	data := generated(t, 200, 2, 1, wavy)
	for _, row := range []int{5, 60, 110, 170} {
		data.Columns[0].Numbers[row], data.Columns[1].Numbers[row+1] = -3.4028235e38, -999
	}
	outcomes(data)[9] = 1e30
	model := fitDefault(t, data)
	rmse, _ := scoresOf(t, model, generated(t, 1000, 2, 2, wavy))
	atMost(t, "RMSE", rmse, 0.27)
	summary := fmt.Sprint(model.Readings(), model.Training())
	for _, part := range []string{"4 absurd values (-3.4028235e+38 in row 6,", "-999 in row 62", "1e+30 in row 10"} {
		if !strings.Contains(summary, part) {
			t.Errorf("%q is not in %s", part, summary)
		}
	}
}

func TestEachOfManyCategoriesGetsItsEffect(t *testing.T) {
	const shops = 1500
	effects := generated(t, shops, 1, 1, func(_ []float64, r *rand.Rand) float64 { return r.NormFloat64() })
	visits := func(rows int, seed uint64, name string) *table.Table {
		rng := random.Stream(seed, "visits")
		var text strings.Builder
		for range rows {
			shop := rng.IntN(shops)
			fmt.Fprintf(&text, name+",%.3f\n", 10000+7*shop, outcomes(effects)[shop]+0.5*rng.NormFloat64())
		}
		return read(t, "shop,y\n"+text.String())
	}
	for name, c := range map[string]struct {
		spelling   string
		categories []string
	}{"text": {"s%d", nil}, "codes": {"%d", []string{"shop"}}, "codes, unasked": {"%d", nil}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			model := fitDefault(t, visits(5*shops, 1, c.spelling), func(o *vvlib.Options) { o.Categories = c.categories })
			rmse, coverage := scoresOf(t, model, visits(2000, 2, c.spelling))
			atMost(t, "RMSE", rmse, 0.6) // The best possible is about 0.56.
			vvtest.Near(t, "coverage", coverage, 0.9, 0.03)
			unseen := predictions(t, model, read(t, "shop\n"+fmt.Sprintf(c.spelling, 15_000)+"\n"))[0]
			vvtest.Near(t, "std of a new shop", math.Sqrt(unseen.Variance()), math.Hypot(1, 0.5), 0.3)
		})
	}
}

func TestIntervalsWidenOnlyBeyondAnInputThatMatters(t *testing.T) {
	t.Parallel()
	target := func(x []float64, r *rand.Rand) float64 { return math.Exp(1.25*(x[0]+1)) + 0.2*r.NormFloat64() }
	model := fitDefault(t, generated(t, 600, 7, 1, target))
	beyond := generated(t, 300, 7, 2, func(x []float64, r *rand.Rand) float64 {
		x[0] = 1.4 + 0.2*x[0]
		return target(x, r)
	})
	if _, coverage := scoresOf(t, model, beyond); coverage < 0.7 {
		t.Errorf("intervals beyond the data cover %.2f", coverage)
	}
	notes := vvtest.Must(model.Surprises(beyond))(t)
	if len(notes) != 1 || notes[0].Column != "x1" || notes[0].Rows != 300 {
		t.Errorf("the notes are %v", notes)
	}
	usual, idle := at(t, model, 0, 0, 0, 0, 0, 0, 0), at(t, model, 0, 1.5, 0, 0, 0, 0, 0)
	atMost(t, "widening beyond an idle input", math.Sqrt(idle.Variance()/usual.Variance()), 1.5)
}
