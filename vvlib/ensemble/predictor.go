package ensemble

import (
	"errors"

	. "github.com/gomlx/gomlx/core/graph"
	"gonum.org/v1/gonum/mat"

	"github.com/vv/vv/vvlib/backend"
	"github.com/vv/vv/vvlib/internal/encode"
	"github.com/vv/vv/vvlib/internal/estimator"
	"github.com/vv/vv/vvlib/internal/trend"
	"github.com/vv/vv/vvlib/net"
	"github.com/vv/vv/vvlib/predictive"
)

// parameters is the graph of prediction. x has the features and then each fold's extras, as [·, rows].
// The result is [·, targets, rows]: the remoteness, and then what opinion.read takes for each member.
func (d design) parameters(s net.Scope, x *Node) *Node {
	rows := x.Shape().Dim(1)
	features := Slice(x, AxisRange(0, d.features))
	shared := Concatenate(d.front(s, features), 0)
	outputs := make([]*Node, d.Members)
	for fold := range d.Folds {
		input := shared
		if first := d.features + fold*d.extras; d.extras > 0 {
			input = Concatenate([]*Node{shared, Slice(x, AxisRange(first, first+d.extras))}, 0)
		}
		for _, member := range d.dealt(fold, d.Folds) {
			outputs[member] = d.network(s.In(memberScope(member)), input)
		}
	}

	// Members stand side by side as further rows, since one row's time goes to the number of operations.
	m := d.mixtureOf(s, d.headOf(Concatenate(outputs, 1)))
	all := Concatenate([]*Node{m.centre, Exp(m.logWeights), m.locs, m.scales}, 0) // [·, targets, members·rows]
	parts := []*Node{BroadcastToDims(InsertAxes(d.remoteness(s, features), 0), 1, d.targets, rows)}
	for member := range d.Members {
		parts = append(parts, Slice(all, AxisRange(), AxisRange(), AxisRange(member*rows, (member+1)*rows)))
	}
	return Concatenate(parts, 0)
}

// opinion is one member's prediction of one z.
type opinion struct {
	member int
	// centre and locs are measured from offset, which is the trend and the member's baseline.
	offset, centre        float64
	weights, locs, scales []float64 // One for each component.
}

// read takes a member's parameters from the front of a list, and returns the rest. It keeps the list.
func (o *opinion) read(parameters []float64, components int) (rest []float64) {
	next := func(count int) (part []float64) {
		part, parameters = parameters[:count], parameters[count:]
		return part
	}
	o.centre = next(1)[0]
	o.weights, o.locs, o.scales = next(components), next(components), next(components)
	return parameters
}

// predictor evaluates a description and its weights.
type predictor struct {
	*description
	design   design
	columns  encode.Columns // All inputs.
	used     encode.Columns
	networks *estimator.Evaluator
}

func newPredictor(schema encode.Schema, d *description, weights net.Weights) (*predictor, error) {
	p := &predictor{description: d, design: d.design(schema), columns: schema.Inputs, used: d.usedColumns(schema)}
	device, err := backend.ForPrediction()
	if err != nil {
		return nil, err
	}
	shape := estimator.Shape{Inputs: p.width(), Targets: len(d.Targets)}
	p.networks, err = estimator.NewEvaluator(device, shape, weights, p.design.parameters)
	return p, err
}

// width is the length of a row as the graph takes it.
func (p *predictor) width() int { return p.design.features + p.Settings.Folds*p.design.extras }

// Decomposes implements estimator.Decomposer.
func (*predictor) Decomposes() {}

// view is what the members make of one target of one row.
type view struct {
	row, target int
	opinions    []opinion
	remoteness  float64 // The variance that the row's distance from the training rows adds.
	trend       trend.Forecast
}

// Predict implements estimator.Predictor.
func (p *predictor) Predict(inputs encode.Values) ([][]predictive.Distribution, error) {
	return p.distributions(inputs, func(v view) predictive.Distribution {
		t, z := &p.Targets[v.target], p.latent(v)
		doubt := v.remoteness + t.doubtAt(p.columns, inputs, v.row) + t.horizonDoubt(v.trend, z)
		return z.Widen(doubt).Through(t.Warp)
	})
}

// latent is the calibrated distribution of z, before any doubt is added.
func (p *predictor) latent(v view) predictive.Ensemble {
	return p.Targets[v.target].Calibration.combine(v.opinions, p.Settings.Freedom)
}

// distributions collects what f makes of each row and target.
func (p *predictor) distributions(
	inputs encode.Values, f func(view) predictive.Distribution,
) ([][]predictive.Distribution, error) {
	predictions := make([][]predictive.Distribution, inputs.Len())
	err := p.each(inputs, func(v view) { predictions[v.row] = append(predictions[v.row], f(v)) })
	return predictions, err
}

// each visits every row and target in order. It reuses the opinions.
func (p *predictor) each(inputs encode.Values, visit func(view)) error {
	const blockRows = 256
	opinions := make([]opinion, p.Settings.Members)
	for first := 0; first < inputs.Len(); first += blockRows {
		x, offsets := p.encode(inputs, first, min(first+blockRows, inputs.Len()))
		err := p.networks.Each(x, func(i, target int, parameters []float64) {
			v := view{row: first + i, target: target, opinions: opinions, remoteness: parameters[0]}
			v.trend = p.Forecast.at(p.Targets[target].Trend, p.columns, inputs, v.row)
			rest := parameters[1:]
			for member := range opinions {
				o := &opinions[member]
				o.member, o.offset = member, v.trend.Mean+offsets[member%p.Settings.Folds].At(i, target)
				rest = o.read(rest, len(p.Settings.Freedom))
			}
			visit(v)
		})
		if failure, ok := errors.AsType[*estimator.OutOfRangeError](err); ok {
			failure.Row += first
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// encode lays rows out for the graph. It also returns each fold's baselines, as [rows, targets].
func (p *predictor) encode(inputs encode.Values, first, end int) (x *mat.Dense, offsets []*mat.Dense) {
	x = mat.NewDense(end-first, p.width(), nil)
	p.used.EncodeInto(x, encode.Values(encode.Pick(inputs, p.Used)).Slice(first, end))
	for range p.Settings.Folds {
		offsets = append(offsets, mat.NewDense(end-first, len(p.Targets), nil))
	}
	levels := make([]int32, len(p.Factors))
	for i := range end - first {
		features, own := x.RawRowView(i)[:p.design.features], x.RawRowView(i)[p.design.features:]
		for number, value := range features[:p.design.numbers] {
			features[number] = bounded(value)
		}
		for factor := range levels {
			levels[factor] = p.Factors[factor].Level(inputs, first+i)
		}
		for fold := range offsets {
			for target := range p.Targets {
				b := &p.Targets[target].Baselines[fold]
				lookUp := func(factor int) (effect, trust float32) { return b.effectOf(factor, levels[factor]) }
				offsets[fold].Set(i, target, b.at(p.Factors, features, lookUp, own))
				own = own[p.design.extras/len(p.Targets):]
			}
		}
	}
	return x, offsets
}
