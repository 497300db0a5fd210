package dist

import (
	"math"
	"sync"

	. "github.com/gomlx/gomlx/core/graph"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/mathext"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/vv/vv/vvlib/internal/op"
)

// The quantile g of Gamma(α, 1) at probability Φ(z) is smooth in z and in
// s = 1/√α, all the way from α = 1 to infinity:
//
//	log g = log α + s·P(z, s)
//
// So a polynomial P gives draws without rejection, and its derivative in α is
// the implicit gradient of the draw, since z holds the probability fixed.
const (
	scoreLimit = 5.5 // Normal noise is clipped here, once in 26 million draws.
	scoreTerms = 16  // Powers of z in P.
	shapeTerms = 8   // Powers of s in P.
)

// Scores are n standard Normal values for each element of a Gamma of shape [D, rows].
type Scores struct {
	coefficients []*Node // Of each power of s in P: [n, D, rows] or broadcast to that.
}

// ScoresOf takes z of shape [n, D, rows].
func ScoresOf(z *Node) Scores {
	t := ClipScalar(DivScalar(Reshape(z, 1, -1), scoreLimit), -1, 1)
	powers := []*Node{OnesLike(t), t}
	for len(powers) < scoreTerms {
		powers = append(powers, Mul(powers[len(powers)-1], t))
	}
	table := Reshape(ConstAs(z, quantileTable().RawMatrix().Data), shapeTerms, scoreTerms)
	all := DotProduct(table, Concatenate(powers, 0)) // [shapeTerms, size of z]
	var scores Scores
	for j := range shapeTerms {
		scores.coefficients = append(scores.coefficients, ReshapeWithShape(Slice(all, AxisElem(j)), z.Shape()))
	}
	return scores
}

// SharedScores gives the same z [n, dims] to every row, in the graph and type of like.
// It works outside the graph, where the Go backend fails to fold the constants.
func SharedScores(like *Node, z []float64, dims int) Scores {
	t := floats.ScaleTo(make([]float64, len(z)), 1/scoreLimit, z)
	var all mat.Dense // [shapeTerms, size of z]
	all.Mul(quantileTable(), vandermonde(t, scoreTerms).T())
	var scores Scores
	for j := range shapeTerms {
		scores.coefficients = append(scores.coefficients, Reshape(ConstAs(like, all.RawRowView(j)), -1, dims, 1))
	}
	return scores
}

// LogQuantile is the log of q's quantile at probability Φ(z), for Shape ≥ 1, and
// has shape [n, D, rows]. Random scores make it a reparameterised draw of log λ.
func (q Gamma) LogQuantile(z Scores) *Node {
	coefficients := z.coefficients
	s := InsertAxes(Rsqrt(q.Shape), 0) // [1, D, rows]

	// Horner's rule for s·P and for its derivative in s.
	value := coefficients[shapeTerms-1]
	slope := MulScalar(value, shapeTerms)
	for j := shapeTerms - 2; j >= 0; j-- {
		value = Add(Mul(value, s), coefficients[j])
		slope = Add(Mul(slope, s), MulScalar(coefficients[j], j+1))
	}
	offset := op.WithGradient(Mul(value, s), []*Node{s}, func(v *Node) []*Node {
		return []*Node{ReduceAndKeep(Mul(v, slope), ReduceSum, 0)}
	})
	return Add(offset, InsertAxes(Log(q.Mean()), 0))
}

// LogDraw is a reparameterised draw of log λ for any positive Shape, from
// scores z and standard exponential e of the same shape.
// It uses Gamma(α) = Gamma(α+1)·U^(1/α), with log U = −e.
func (q Gamma) LogDraw(z Scores, e *Node) *Node {
	raised := Gamma{Shape: OnePlus(q.Shape), Rate: q.Rate}
	return Sub(raised.LogQuantile(z), Div(e, InsertAxes(q.Shape, 0)))
}

// quantileTable interpolates P at Chebyshev points. Entry (j, i)
// multiplies sʲ·(z/scoreLimit)ⁱ.
var quantileTable = sync.OnceValue(func() *mat.Dense {
	ss, ts := chebyshevPoints(shapeTerms, 0, 1), chebyshevPoints(scoreTerms, -1, 1)
	exact := mat.NewDense(shapeTerms, scoreTerms, nil)
	for j, s := range ss {
		for i, t := range ts {
			alpha := 1 / (s * s)
			g := mathext.GammaIncRegInv(alpha, distuv.UnitNormal.CDF(t*scoreLimit))
			exact.Set(j, i, math.Log(g/alpha)/s)
		}
	}
	var inS, inBoth mat.Dense
	if err := inS.Solve(vandermonde(ss, shapeTerms), exact); err != nil {
		panic(err)
	}
	if err := inBoth.Solve(vandermonde(ts, scoreTerms), inS.T()); err != nil {
		panic(err)
	}
	return mat.DenseCopyOf(inBoth.T())
})

func chebyshevPoints(n int, low, high float64) []float64 {
	points := make([]float64, n)
	for i := range points {
		angle := math.Pi * (float64(i) + 0.5) / float64(n)
		points[i] = low + (high-low)*(1-math.Cos(angle))/2
	}
	return points
}

// vandermonde has a row of powers for each point.
func vandermonde(points []float64, powers int) *mat.Dense {
	m := mat.NewDense(len(points), powers, nil)
	m.Apply(func(i, k int, _ float64) float64 { return math.Pow(points[i], float64(k)) }, m)
	return m
}
