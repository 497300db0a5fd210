// Package frame finds where a posterior lies and what shape it has, from its log density alone.
//
// A Frame is a Normal that fits the posterior, and so also a set of coordinates in which the posterior is
// near N(0, I). All of it is in float64, and a matrix of points is [dims, points].
package frame

import (
	"math"
	"slices"

	. "github.com/gomlx/gomlx/core/graph"
	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack/lapack64"
	"gonum.org/v1/gonum/mat"
)

// Frame maps whitened coordinates u to the model's: z = Centre + Scales ⊙ (Factor·u).
type Frame struct {
	Centre, Scales []float64
	// Factor holds the correlations. It is nil where there are none, and lower triangular once a search has ended.
	Factor *mat.Dense
	// LogVolume is the log of the map's determinant.
	LogVolume float64
}

// unit is the frame that leaves z as it is.
func unit(dims int) Frame { return diagonal(make([]float64, dims), 1, 0) }

// diagonal is a frame whose scales are absolute + relative·|centre|.
func diagonal(centre []float64, absolute, relative float64) Frame {
	f := Frame{Centre: centre, Scales: make([]float64, len(centre))}
	for i, value := range centre {
		f.Scales[i] = absolute + relative*math.Abs(value)
		f.LogVolume += math.Log(f.Scales[i])
	}
	return f
}

// triangular is the frame whose covariance is root·rootᵀ, for a root [dims, n ≥ dims] that it overwrites.
// An LQ decomposition keeps the digits that forming the covariance would lose.
func triangular(centre []float64, root *mat.Dense) Frame {
	dims := len(centre)
	lapack64.Gelqf(root.RawMatrix(), make([]float64, dims), make([]float64, dims), dims)
	f := Frame{Centre: centre, Scales: make([]float64, dims), Factor: mat.NewDense(dims, dims, nil)}
	for i := range dims {
		row := root.RawRowView(i)[:i+1]
		f.Scales[i] = floats.Norm(row, 2)
		f.LogVolume += math.Log(math.Abs(row[i]))
		for j, value := range row {
			f.Factor.Set(i, j, value/math.Copysign(f.Scales[i], root.At(j, j)))
		}
	}
	return f
}

// offsets is z − Centre, for each column of u.
func (f Frame) offsets(u mat.Matrix) *mat.Dense {
	var z *mat.Dense
	if f.Factor == nil {
		z = mat.DenseCopyOf(u)
	} else {
		z = product(f.Factor, u)
	}
	for i, scale := range f.Scales {
		floats.Scale(scale, z.RawRowView(i))
	}
	return z
}

// Place maps u to z.
func (f Frame) Place(u *mat.Dense) *mat.Dense {
	z := f.offsets(u)
	for i, centre := range f.Centre {
		floats.AddConst(centre, z.RawRowView(i))
	}
	return z
}

// PlaceNode is Place in a graph, where u must be in float64.
func (f Frame) PlaceNode(u *Node) *Node {
	if f.Factor != nil {
		u = DotProduct(constant(u, f.Factor), u)
	}
	return Add(constant(u, column(f.Centre)), Mul(constant(u, column(f.Scales)), u))
}

// constant is a matrix in the graph of like.
func constant(like *Node, m *mat.Dense) *Node {
	raw := m.RawMatrix()
	return Reshape(Const(like.Graph(), raw.Data), raw.Rows, raw.Cols)
}

// Whiten maps z to u.
func (f Frame) Whiten(z *mat.Dense) *mat.Dense {
	u := mat.DenseCopyOf(z)
	for i, centre := range f.Centre {
		floats.AddConst(-centre, u.RawRowView(i))
		floats.Scale(1/f.Scales[i], u.RawRowView(i))
	}
	if f.Factor != nil {
		lower := mat.NewTriDense(len(f.Centre), mat.Lower, f.Factor.RawMatrix().Data)
		blas64.Trsm(blas.Left, blas.NoTrans, 1, lower.RawTriangular(), u.RawMatrix())
	}
	return u
}

// Pull turns gradients in z, which it overwrites, into gradients in u.
func (f Frame) Pull(gradients *mat.Dense) *mat.Dense {
	for i, scale := range f.Scales {
		floats.Scale(scale, gradients.RawRowView(i))
	}
	if f.Factor == nil {
		return gradients
	}
	return product(f.Factor.T(), gradients)
}

// LogProb is the log density of the frame's Normal at the z that each column of u stands for.
func (f Frame) LogProb(u *mat.Dense) []float64 {
	logProbs := HalfSquares(u)
	floats.Scale(-1, logProbs)
	floats.AddConst(-f.LogVolume-float64(len(f.Centre))*math.Log(2*math.Pi)/2, logProbs)
	return logProbs
}

// distance is that of a point from the centre, in standard deviations.
func (f Frame) distance(point []float64) float64 { return mat.Norm(f.Whiten(column(point)), 2) }

// Axes is the frame without correlations that is nearest to f in KL.
// Each scale is the standard deviation of one coordinate given all the others.
func (f Frame) Axes() Frame {
	if f.Factor == nil {
		return f
	}
	dims := len(f.Centre)
	var inverse mat.TriDense
	// A frame's factor is never singular, and a warning of its condition number is no failure.
	_ = inverse.InverseTri(mat.NewTriDense(dims, mat.Lower, f.Factor.RawMatrix().Data))
	axes := Frame{Centre: f.Centre, Scales: slices.Clone(f.Scales)}
	for i := range dims {
		axes.Scales[i] /= floats.Norm(mat.Col(nil, i, &inverse), 2)
		axes.LogVolume += math.Log(axes.Scales[i])
	}
	return axes
}

func identity(dims int) *mat.Dense {
	return mat.DenseCopyOf(mat.NewDiagDense(dims, slices.Repeat([]float64{1}, dims)))
}
