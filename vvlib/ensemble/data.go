package ensemble

import (
	"slices"

	"github.com/gomlx/compute/support/xslices"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/vv/vv/vvlib/internal/encode"
	"github.com/vv/vv/vvlib/internal/warp"
	"github.com/vv/vv/vvlib/net"
	"github.com/vv/vv/vvlib/train"
)

// farthest bounds every number that a graph is given. From farther away, a
// wild value would pull no harder, and its square would overflow.
const farthest = 1e6

func bounded(x float64) float64 { return max(-farthest, min(farthest, x)) }

// eachRow visits rows as a fold's members see them, with their features and extras, and each target's
// offset, which is its trend and its baseline.
func (f *fitting) eachRow(fold int, rows []int, visit func(row int, inputs, offsets []float64)) {
	const blockRows = 1024
	d, columns := f.design(f.task.Schema), f.usedColumns(f.task.Schema)
	values := encode.Values(encode.Pick(f.task.Inputs, f.Used))
	offsets := make([]float64, d.targets)
	encoded := mat.NewDense(min(blockRows, len(rows)), d.features+d.extras, nil)
	for block := range slices.Chunk(rows, blockRows) {
		encoded.Zero()
		columns.EncodeInto(encoded, values.Subset(block))
		for i, row := range block {
			inputs := encoded.RawRowView(i)
			features, own := inputs[:d.features], inputs[d.features:]
			for target := range offsets {
				s := &f.starts[fold][target]
				offsets[target] = s.at(f.Factors, features, s.lookUp(row), own)
				offsets[target] += f.trendAt(target, row)
				own = own[extras(f.Factors):]
			}
			visit(row, inputs, offsets)
		}
	}
}

func (f *fitting) trendAt(target, row int) float64 {
	if f.trends == nil {
		return 0
	}
	return f.trends[target][row]
}

// cell is that of a row's outcome, less an offset. One that is narrow
// beside the unit of the networks becomes a point, since float32 could not measure its probability.
func (f *fitting) cell(target, row int, offset, unit float64) warp.Cell {
	const narrow = 0.02
	c := f.Targets[target].Warp.Cell(f.task.Targets[target][row])
	if c.High-c.Low < narrow*unit {
		c.Low = c.Point(0)
		c.High = c.Low
	}
	c.Low, c.High = c.Low-offset, c.High-offset
	return c
}

// data lays rows out for a fold's members.
func (f *fitting) data(o objective, units []float64, fold int, rows []int) train.Data {
	data := train.Data{Values: net.NewArray(len(rows), o.columns())}
	values := data.Values.Values[:0]
	add := func(numbers []float64) {
		for _, x := range numbers {
			values = append(values, float32(bounded(x)))
		}
	}
	lows, highs := make([]float64, o.targets), make([]float64, o.targets)
	f.eachRow(fold, rows, func(row int, inputs, offsets []float64) {
		for target, offset := range offsets {
			c := f.cell(target, row, offset, units[target])
			lows[target], highs[target] = c.Low, c.High
		}
		add(inputs)
		add(offsets)
		add(lows)
		add(highs)
	})
	if f.task.Weights != nil {
		data.Weights = xslices.Map(rows, func(row int) float32 { return float32(f.weight(row)) })
	}
	return data
}

// newObjective measures the targets as the networks will see them, and returns the unit of each.
func (f *fitting) newObjective() (o objective, units []float64) {
	const leastUnit = 1e-4
	o = objective{design: f.design(f.task.Schema)}
	left := make([][]float64, o.targets)
	f.eachRow(0, f.look.rows, func(row int, _, offsets []float64) {
		for target, offset := range offsets {
			left[target] = append(left[target], f.points[target][row]+f.trendAt(target, row)-offset)
		}
	})

	var steps, curvatures []float64
	for target, t := range f.Targets {
		unit := max(leastUnit, encode.RobustScaleOf(left[target], nil).Std)
		var rounded []float64
		for row, y := range f.task.Targets[target] {
			c := f.cell(target, row, 0, unit)
			o.intervals = o.intervals || c.Low < c.High
			o.points = o.points || c.Low == c.High
			if c.Low == c.High && !t.Warp.Discrete() {
				rounded = append(rounded, t.Warp.Cell(y).Low)
			}
		}
		units, steps = append(units, unit), append(steps, repeatStep(rounded))
		curvatures = append(curvatures, t.Warp.Curvature())
	}
	f.weights[surveyScope+"unit"] = arrayOf(units, o.targets, 1)
	f.weights[surveyScope+"step"] = arrayOf(steps, o.targets, 1)
	f.weights[surveyScope+"curvature"] = arrayOf(curvatures, o.targets, 1)
	return o, units
}

// inputGates has the gate of each of a network's inputs. A doubtful input's codes are turned
// down twice over, since a wiggly effect needs more evidence than a straight one.
func (f *fitting) inputGates(member int) []float64 {
	d, owners := f.design(f.task.Schema), f.owners()
	gates := encode.Pick(f.gates[member%f.Settings.Folds], owners)
	for feature := range d.numbers {
		if f.hidden(owners, feature) {
			gates[feature] = 0
		}
	}
	if d.whitened {
		gates = append(gates, slices.Repeat([]float64{floats.Min(gates[:d.numbers])}, d.numbers)...)
	}
	detail := 1.0
	if f.Settings.isSmooth(member) {
		detail = f.Settings.Smooth
	}
	for _, number := range d.codes {
		gates = append(gates, detail*gates[number]*gates[number])
	}
	return append(gates, slices.Repeat([]float64{1}, d.extras)...)
}
