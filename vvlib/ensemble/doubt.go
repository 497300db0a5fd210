package ensemble

import (
	"math"
	"slices"

	. "github.com/gomlx/gomlx/core/graph"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/vv/vv/vvlib/internal/encode"
	"github.com/vv/vv/vvlib/internal/estimator"
	"github.com/vv/vv/vvlib/internal/gate"
	"github.com/vv/vv/vvlib/internal/random"
	"github.com/vv/vv/vvlib/internal/spatial"
	"github.com/vv/vv/vvlib/internal/trend"
	"github.com/vv/vv/vvlib/net"
	"github.com/vv/vv/vvlib/predictive"
)

// Members agree too well where they have seen no rows: they all draw the same straight line.
// So a row unlike the training rows gets more variance, by how much its unlike inputs matter.
// These amounts are assumptions, which no held-out row can test.

// doubt is the variance of z that one input adds.
type doubt struct {
	Input int `json:"input"`
	// Lacking is added where a row has no value, if the networks never learnt to do without one.
	Lacking float64 `json:"lacking"`
	// Leaving is multiplied by log²(1 + e), where a value lies e times the training range beyond it.
	Leaving float64 `json:"leaving"`
}

func (d doubt) at(c *encode.Column, value float64) float64 {
	if math.IsNaN(value) {
		return d.Lacking
	}
	if beyond := c.Beyond(value); beyond > 0 {
		distance := math.Log1p(min(beyond, farthest))
		return d.Leaving * distance * distance
	}
	return 0
}

func (t *target) doubtAt(columns encode.Columns, inputs encode.Values, row int) (variance float64) {
	for _, d := range t.Doubts {
		variance += d.at(&columns[d.Input], inputs[d.Input][row])
	}
	return variance
}

// horizonDoubt is the variance that a forecast gains beyond training. The trend measures
// it over all rows, and a row that is noisier than usual is taken to drift the more.
func (t *target) horizonDoubt(f trend.Forecast, z predictive.Ensemble) float64 {
	const mostRatio = 4
	if f.Growth == 0 {
		return f.Unknown
	}
	return f.Unknown + f.Growth*max(1.0/mostRatio, min(mostRatio, z.Variance()/t.UsualVariance))
}

// Widens implements estimator.Extrapolator.
func (p *predictor) Widens(input int, value float64) bool {
	const noticeable = 0.05 // Of the variance of z.
	if p.Forecast != nil && p.Forecast.Time == input {
		return true
	}
	matters := func(d doubt) bool { return d.Input == input && d.at(&p.columns[input], value) > noticeable }
	return slices.ContainsFunc(p.Targets, func(t target) bool { return slices.ContainsFunc(t.Doubts, matters) })
}

// remoteness is the variance, [1, rows], of a row that lies in a gap or off to the side of the training rows.
// It is the square of the distance to the nearest centre, beyond the reach of nearly all of those.
func (d design) remoteness(s net.Scope, features *Node) *Node {
	softness := surveyed(s, "softness", 1, 1)
	squashed := Mul(features, Rsqrt(OnePlus(Square(Mul(features, softness)))))
	places := Mul(squashed, surveyed(s, "metric", d.features, 1))
	distance := Sqrt(gate.SquaredDistance(surveyed(s, "centres", d.Centres, d.features), places))
	return Square(MaxScalar(Sub(distance, surveyed(s, "reach", 1, 1)), 0))
}

// setRemoteness stores the weights of remoteness. centres is [centres, features].
func setRemoteness(weights net.Weights, softness float64, metric []float64, centres *mat.Dense, reach float64) {
	count, features := centres.Dims()
	weights[surveyScope+"softness"] = arrayOf([]float64{softness}, 1, 1)
	weights[surveyScope+"metric"] = arrayOf(metric, features, 1)
	weights[surveyScope+"centres"] = arrayOf(centres.RawMatrix().Data, count, features)
	weights[surveyScope+"reach"] = arrayOf([]float64{reach}, 1, 1)
}

// withoutRemoteness sets it to 0 everywhere, until the members can tell which inputs matter.
func (f *fitting) withoutRemoteness() {
	features := f.design(f.task.Schema).features
	setRemoteness(f.weights, 0, make([]float64, features), mat.NewDense(f.Settings.Centres, features, nil), 0)
}

// latentPredictor predicts z from the used inputs alone.
type latentPredictor struct{ *predictor }

func (p latentPredictor) Predict(used encode.Values) ([][]predictive.Distribution, error) {
	inputs := slices.Repeat(used[:1], len(p.columns)) // The others are never read.
	for i, input := range p.Used {
		inputs[input] = used[i]
	}
	return p.distributions(inputs, func(v view) predictive.Distribution { return p.latent(v) })
}

// measureDoubts measures the variance of z that each input explains, and sets the doubts and the remoteness by it.
func (f *fitting) measureDoubts(p *predictor) error {
	const predictions = 4000
	// An even input spans √12 of its stds. Beyond its range, z may move this many times as fast as it did inside.
	const rangeInStds, pace = 3.46, 4
	const paceInGaps = 2 // The same between the training rows, where z is tied down on both sides.
	unit := slices.Repeat([]encode.Scale{{Std: 1}}, len(f.Targets))
	effects, err := estimator.Effects(latentPredictor{p}, unit, encode.Pick(f.look.values, f.Used), predictions)
	if err != nil {
		return err
	}

	relevance := make([]float64, len(f.task.Inputs)) // How far z may move for a std of each input.
	for i, input := range f.Used {
		learntToLack := f.learntToLack(input)
		for target, effect := range effects[i] {
			d := doubt{Input: input}
			if !learntToLack {
				d.Lacking = effect.Mean
			}
			if !f.Forecast.drifts(input) {
				d.Leaving = effect.Mean * (rangeInStds * pace) * (rangeInStds * pace)
				relevance[input] = max(relevance[input], paceInGaps*math.Sqrt(effect.Mean))
			}
			f.Targets[target].Doubts = append(f.Targets[target].Doubts, d)
		}
	}
	f.measureRemoteness(relevance)
	return nil
}

// learntToLack reports whether training showed what to do with a row that has no value of an input.
func (f *fitting) learntToLack(input int) bool {
	const leastAlone = 20
	c := &f.task.Schema.Inputs[input]
	if f.Forecast.namesSeries(input) {
		return true // The trend has a variance for a new series.
	}
	if c.Kind != encode.Category {
		return c.Flagged
	}
	// A category of one row was as good as unseen when that row was trained on.
	rows := make([]int, len(c.Levels))
	for _, level := range f.task.Inputs[input][:f.task.TableRows] {
		rows[int(level)]++
	}
	alone := slices.DeleteFunc(rows, func(n int) bool { return n != 1 })
	return c.Flagged && len(alone) >= leastAlone
}

// measureRemoteness scales each number by its relevance, so that useless ones cannot hide a distance in the others.
func (f *fitting) measureRemoteness(relevance []float64) {
	const mostClustered, mostMeasured = 1500, 5000
	const nearlyAll, margin = 0.997, 1.25
	d := f.design(f.task.Schema)
	metric := encode.Pick(relevance, f.owners())
	clear(metric[d.numbers:])
	if d.numbers == 0 {
		return
	}

	rows := min(len(f.look.rows), mostMeasured)
	places := mat.NewDense(rows, d.numbers, nil)
	place := 0
	f.eachRow(0, f.look.rows[:rows], func(_ int, inputs, _ []float64) {
		for number, x := range inputs[:d.numbers] {
			places.Set(place, number, metric[number]*x/math.Hypot(1, x/softLimit))
		}
		place++
	})
	clustered := mat.DenseCopyOf(places.Slice(0, min(rows, mostClustered), 0, d.numbers))
	centres := spatial.KMeans(clustered, f.Settings.Centres, 1, random.Stream(f.task.Seed, "centres"))
	distances := spatial.Distances(centres, places)
	slices.Sort(distances)

	padded := mat.NewDense(f.Settings.Centres, d.features, nil)
	padded.Copy(centres)
	reach := margin * stat.Quantile(nearlyAll, stat.Empirical, distances, nil)
	setRemoteness(f.weights, 1.0/softLimit, metric, padded, reach)
}
