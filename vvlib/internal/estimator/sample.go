package estimator

import (
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/vv/vv/vvlib/net"
	"github.com/vv/vv/vvlib/train"
)

// Shape is the size of the training data.
type Shape struct {
	Rows    int `json:"rows"`
	Inputs  int `json:"inputs"`
	Targets int `json:"targets"`
}

// Sample is a set of rows.
type Sample struct {
	X, Y    *mat.Dense // [rows, inputs] and [rows, targets]
	Weights []float64  // Nil weighs rows equally. Their mean should be near 1.
}

// Shape is the size of the sample.
func (s Sample) Shape() Shape {
	if s.X == nil {
		return Shape{}
	}
	rows, inputs := s.X.Dims()
	_, targets := s.Y.Dims()
	return Shape{Rows: rows, Inputs: inputs, Targets: targets}
}

// Subset copies the given rows.
func (s Sample) Subset(rows []int) Sample {
	shape := s.Shape()
	part := Sample{X: mat.NewDense(len(rows), shape.Inputs, nil), Y: mat.NewDense(len(rows), shape.Targets, nil)}
	for i, row := range rows {
		part.X.SetRow(i, s.X.RawRowView(row))
		part.Y.SetRow(i, s.Y.RawRowView(row))
		if s.Weights != nil {
			part.Weights = append(part.Weights, s.Weights[row])
		}
	}
	return part
}

// Append returns the rows of both samples. Those of other count with a weight of 1.
func (s Sample) Append(other Sample) Sample {
	both := Sample{X: &mat.Dense{}, Y: &mat.Dense{}}
	both.X.Stack(s.X, other.X)
	both.Y.Stack(s.Y, other.Y)
	if s.Weights != nil {
		both.Weights = slices.Concat(s.Weights, slices.Repeat([]float64{1}, other.Shape().Rows))
	}
	return both
}

// Data sets each row's inputs and targets side by side.
func (s Sample) Data() train.Data {
	shape := s.Shape()
	data := train.Data{Values: net.NewArray(shape.Rows, shape.Inputs+shape.Targets)}
	values := data.Values.Values[:0]
	for i := range shape.Rows {
		values = appendFloat32(values, s.X.RawRowView(i))
		values = appendFloat32(values, s.Y.RawRowView(i))
	}
	data.Weights = appendFloat32(nil, s.Weights)
	return data
}

func appendFloat32(to []float32, values []float64) []float32 {
	for _, v := range values {
		to = append(to, float32(v))
	}
	return to
}
