package vae

import (
	"math"
	"math/rand/v2"

	. "github.com/gomlx/gomlx/core/graph"

	"github.com/vv/vv/vvlib/predictive"
)

// summary is what a graph reports of an image's predictive mixture. T is a
// node [values, images] in the graph, and one image's values outside it.
type summary[T any] struct {
	mean, variance T // Of the mixture.
	// Of its first component, which is as random as any. A Normal has 0 degrees of freedom here.
	firstMean, firstVariance, firstDegrees T
}

// fields are in the order of the graph's outputs.
func (s *summary[T]) fields() []*T {
	return []*T{&s.mean, &s.variance, &s.firstMean, &s.firstVariance, &s.firstDegrees}
}

// summaryOutputs are a graph's outputs for that many images.
func (p pixels) summaryOutputs(images int) []*Node {
	first := func(x *Node) *Node { return Slice(x, AxisRange(), AxisRange(0, images)) }
	var s summary[*Node]
	s.mean, s.variance = p.moments(images)
	s.firstMean, s.firstVariance, s.firstDegrees = first(p.mean), first(p.variance), ZerosLike(s.mean)
	if p.degrees != nil {
		s.firstDegrees = first(p.degrees)
	}
	var outputs []*Node
	for _, field := range s.fields() {
		outputs = append(outputs, *field)
	}
	return outputs
}

// summaryOf names one image's part of summaryOutputs, and returns any outputs that follow them.
func summaryOf(outputs [][]float32) (s summary[[]float32], rest [][]float32) {
	for i, field := range s.fields() {
		*field = outputs[i]
	}
	return s, outputs[len(s.fields()):]
}

// set fills in image i.
func (p Prediction) set(i int, s summary[[]float32], rng *rand.Rand) {
	copy(p.Mean.At(i), s.mean)
	std, sample := p.Std.At(i), p.Sample.At(i)
	for j, variance := range s.variance {
		std[j] = float32(math.Sqrt(float64(variance)))
		sample[j] = float32(drawPixel(float64(s.firstMean[j]), float64(s.firstVariance[j]), float64(s.firstDegrees[j]), rng))
	}
}

func drawPixel(mean, variance, degrees float64, rng *rand.Rand) float64 {
	if degrees == 0 {
		return predictive.Normal{Loc: mean, Scale: math.Sqrt(variance)}.Sample(rng)
	}
	scale := math.Sqrt(variance * (degrees - 2) / degrees)
	return predictive.StudentT{Nu: degrees, Loc: mean, Scale: scale}.Sample(rng)
}
