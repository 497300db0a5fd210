package vae

import (
	. "github.com/gomlx/gomlx/core/graph"

	"github.com/vv/vv/vvlib/dist"
	"github.com/vv/vv/vvlib/internal/op"
)

// pixels is a Normal or a Student-t for each value of each column, [values, columns].
type pixels struct {
	mean, variance *Node
	degrees        *Node // The Student-t's degrees of freedom ν; nil for a Normal.
	logProb        func(x *Node) *Node
}

func normalPixels(mean, variance *Node) pixels {
	normal := dist.Normal{Mean: mean, Precision: Reciprocal(variance)}
	return pixels{mean: mean, variance: variance, logProb: normal.LogProb}
}

// studentPixels needs a shape above 1.
func studentPixels(mean *Node, precision dist.Gamma) pixels {
	return pixels{
		mean:     mean,
		variance: Div(precision.Rate, MinusOne(precision.Shape)), // β/(α−1)
		degrees:  MulScalar(precision.Shape, 2),
		logProb:  dist.StudentT{Mean: mean, Precision: precision}.LogProb,
	}
}

// logLikelihood is that of each column's whole image, [columns], for x [values, images].
func (p pixels) logLikelihood(x *Node) *Node {
	each := p.logProb(repeated(x, p.mean)) // [values, columns]
	return ReduceSum(each, 0)
}

// logDensity is that of the equal mixture of each image's components, [images].
func (p pixels) logDensity(x *Node) *Node {
	images := x.Shape().Dim(1)
	components := Reshape(p.logLikelihood(x), -1, images) // [draws, images]
	return op.LogMeanExp(components)
}

// moments are those of each image's mixture, [values, images].
func (p pixels) moments(images int) (mean, variance *Node) {
	values := p.mean.Shape().Dim(0)
	means := Reshape(p.mean, values, -1, images)         // [values, draws, images]
	variances := Reshape(p.variance, values, -1, images) // [values, draws, images]
	mean = ReduceMean(means, 1)
	spread := Square(Sub(means, InsertAxes(mean, 1)))
	return mean, ReduceMean(Add(variances, spread), 1)
}

// repeated gives x a column for each of like's.
func repeated(x, like *Node) *Node { return op.Tile(x, like.Shape().Dim(1)/x.Shape().Dim(1)) }

// meanOverDraws maps [n·images] to [images].
func meanOverDraws(values *Node, images int) *Node { return ReduceMean(Reshape(values, -1, images), 0) }
