package regress

import (
	"math"

	. "github.com/gomlx/gomlx/core/graph"

	"github.com/vv/vv/vvlib/dist"
	"github.com/vv/vv/vvlib/internal/op"
	"github.com/vv/vv/vvlib/predictive"
)

// forecast is a predictive distribution inside a graph.
type forecast interface {
	// LogProb maps y [targets, rows] to the same shape.
	LogProb(y *Node) *Node
	// parameters is [n, targets, rows].
	parameters() *Node
	// value turns the n parameters of one target and row into a distribution.
	// It reads nothing of the graph.
	value(parameters []float64) predictive.Distribution
}

type normalForecast struct{ dist.Normal }

func (f normalForecast) parameters() *Node { return Stack([]*Node{f.Mean, f.Precision}, 0) }

func (normalForecast) value(p []float64) predictive.Distribution {
	mean, precision := p[0], positive(p[1])
	return predictive.Normal{Loc: mean, Scale: 1 / math.Sqrt(precision)}
}

// studentForecast has α = 1 + excess. The two are kept apart because float32
// rounds a small excess away, and the variance is β/excess.
type studentForecast struct {
	dist.StudentT
	excess *Node
}

func (f studentForecast) parameters() *Node {
	return Stack([]*Node{f.Mean, f.excess, f.Precision.Rate}, 0)
}

func (studentForecast) value(p []float64) predictive.Distribution {
	const leastExcess = 1e-15 // Keeps α above 1 in float64.
	mean, excess, beta := p[0], p[1], positive(p[2])
	alpha := 1 + max(excess, leastExcess)
	return predictive.StudentT{Nu: 2 * alpha, Loc: mean, Scale: math.Sqrt(beta / alpha)}
}

// positive restores a softplus that underflowed, as it may far from the data.
func positive(x float64) float64 { return max(x, math.SmallestNonzeroFloat32) }

// scaleMixture is an equal mixture of Normals with one mean.
type scaleMixture struct {
	mean      *Node // [targets, rows]
	variances *Node // [n, targets, rows]
}

// componentLogProbs is [n, targets, rows].
func (f scaleMixture) componentLogProbs(y *Node) *Node {
	return dist.Normal{Mean: InsertAxes(f.mean, 0), Precision: Reciprocal(f.variances)}.LogProb(InsertAxes(y, 0))
}

func (f scaleMixture) LogProb(y *Node) *Node { return op.LogMeanExp(f.componentLogProbs(y)) }

func (f scaleMixture) parameters() *Node {
	return Concatenate([]*Node{InsertAxes(f.mean, 0), f.variances}, 0)
}

func (scaleMixture) value(p []float64) predictive.Distribution {
	mean, variances := p[0], p[1:]
	mixture := make(predictive.Mixture[predictive.Normal], len(variances))
	for i, variance := range variances {
		mixture[i] = predictive.Normal{Loc: mean, Scale: math.Sqrt(variance)}
	}
	return mixture
}
