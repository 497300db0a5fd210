package vae

import (
	. "github.com/gomlx/gomlx/core/graph"

	"github.com/vv/vv/vvlib/dist"
	"github.com/vv/vv/vvlib/internal/op"
)

// pixels is a Normal or a Student-t for each value of each column, [values, columns].
type pixels struct {
	mean, variance *Node
	freedom        *Node // The Student-t's ν; nil for a Normal.
	logProb        func(x *Node) *Node
}

func normalPixels(mean, variance *Node) pixels {
	return pixels{mean: mean, variance: variance, logProb: dist.Normal{Mean: mean, Precision: Reciprocal(variance)}.LogProb}
}

// studentPixels needs a shape above 1.
func studentPixels(mean *Node, precision dist.Gamma) pixels {
	return pixels{
		mean: mean, variance: Div(precision.Rate, MinusOne(precision.Shape)), freedom: MulScalar(precision.Shape, 2),
		logProb: dist.StudentT{Mean: mean, Precision: precision}.LogProb,
	}
}

// logLikelihood is that of each column's whole image, [columns], for x [values, images].
func (p pixels) logLikelihood(x *Node) *Node { return ReduceSum(p.logProb(repeated(x, p.mean)), 0) }

// logDensity is that of the equal mixture of each image's components, [images].
func (p pixels) logDensity(x *Node) *Node {
	return op.LogMeanExp(Reshape(p.logLikelihood(x), -1, x.Shape().Dim(1)))
}

// moments are those of each image's mixture, [values, images].
func (p pixels) moments(images int) (mean, variance *Node) {
	byDraw := func(x *Node) *Node { return Reshape(x, x.Shape().Dim(0), -1, images) }
	mean = ReduceMean(byDraw(p.mean), 1)
	return mean, ReduceMean(Add(byDraw(p.variance), Square(Sub(byDraw(p.mean), InsertAxes(mean, 1)))), 1)
}

// repeated gives x a column for each of like's.
func repeated(x, like *Node) *Node { return op.Tile(x, like.Shape().Dim(1)/x.Shape().Dim(1)) }

// meanOverDraws maps [n·images] to [images].
func meanOverDraws(values *Node, images int) *Node { return ReduceMean(Reshape(values, -1, images), 0) }
