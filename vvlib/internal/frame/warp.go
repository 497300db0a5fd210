package frame

import (
	"context"
	"math"
	"slices"

	. "github.com/gomlx/gomlx/core/graph"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// warp straightens a funnel or a bend. One coordinate, the driver, sets the location and the scale of the rest:
//
//	z = frame(h, m(driver) + exp(ℓ(driver)) ⊙ x)
//
// The new coordinates are h, which holds the driver and others of its kind, and then x. The functions m and ℓ
// are piecewise linear. For effects θ ~ N(μ, τ), the driver is log τ and x is θ in its best non-centred form.
type warp struct {
	frame Frame
	held  int    // The size of h, whose first coordinate is the driver.
	knots []knot // By rising driver.
	// quantiles give the driver from its new coordinate, which is about N(0, 1).
	quantiles quantiles
}

// knot is the best Normal over the rest, with m as its Centre and exp ℓ as its Scales, at one value of the driver.
type knot struct {
	driver float64
	Mode
}

func (k knot) logScales() []float64 {
	logs := make([]float64, len(k.Scales))
	for i, scale := range k.Scales {
		logs[i] = math.Log(scale)
	}
	return logs
}

// apply maps y [dims, points] to z, and gives the log of the Jacobian determinant, [points].
func (w warp) apply(y *Node) (z, logJacobian *Node) {
	drivers, logSlopes := w.quantiles.apply(Slice(y, AxisElem(0))) // [1, points]
	h, x := drivers, Slice(y, AxisRangeToEnd(w.held))
	if w.held > 1 {
		h = Concatenate([]*Node{drivers, Slice(y, AxisRange(1, w.held))}, 0)
	}
	shares := w.shares(drivers) // [knots, points]
	interpolate := func(of func(knot) []float64) *Node {
		table := mat.NewDense(x.Shape().Dim(0), len(w.knots), nil)
		for j, k := range w.knots {
			table.SetCol(j, of(k))
		}
		return DotProduct(constant(y, table), shares)
	}
	location := interpolate(func(k knot) []float64 { return k.Centre })
	logScale := interpolate(knot.logScales)
	rest := Add(location, Mul(Exp(logScale), x))
	logJacobian = Add(ReduceSum(logScale, 0), ReduceSum(logSlopes, 0))
	return w.frame.PlaceNode(Concatenate([]*Node{h, rest}, 0)), AddScalar(logJacobian, w.frame.LogVolume)
}

// shares are the weights of the knots in a linear interpolation at drivers [1, points].
// Past the last knots, the lines go on.
func (w warp) shares(drivers *Node) *Node {
	n := len(w.knots) - 1
	starts, widths := make([]float64, n), make([]float64, n)
	for i := range n {
		starts[i], widths[i] = w.knots[i].driver, w.knots[i+1].driver-w.knots[i].driver
	}
	least, most := make([]float64, n), slices.Repeat([]float64{1}, n)
	least[0], most[n-1] = -math.MaxFloat64, math.MaxFloat64
	perPiece := func(values []float64) *Node { return constant(drivers, column(values)) }

	// How far each piece has been passed, [pieces, points]. A knot's share is the piece before it less the one after.
	passed := Div(Sub(drivers, perPiece(starts)), perPiece(widths))
	limit := func(values []float64) *Node { return BroadcastToShape(perPiece(values), passed.Shape()) }
	passed = Min(Max(passed, limit(least)), limit(most))
	before := Concatenate([]*Node{OnesLike(drivers), passed}, 0)
	after := Concatenate([]*Node{passed, ZerosLike(drivers)}, 0)
	return Sub(before, after)
}

func (w warp) isEmpty() bool { return w.quantiles == nil }

// top is the point z on the warp's way that has the most mass about it.
func (w warp) top() []float64 {
	k := highest(w.knots)
	h := make([]float64, w.held)
	h[0] = k.driver
	return w.frame.Place(column(slices.Concat(h, k.Centre))).RawMatrix().Data
}

// near is about where a point z lies in the new coordinates.
func (w warp) near(z []float64) []float64 {
	offset := floats.SubTo(make([]float64, len(z)), z, w.frame.Centre)
	floats.Div(offset, w.frame.Scales)
	var solved mat.VecDense
	_ = solved.SolveVec(w.frame.Factor, mat.NewVecDense(len(z), offset)) // As in Axes, it cannot fail.
	y := solved.RawVector().Data
	next := slices.IndexFunc(w.knots, func(k knot) bool { return k.driver >= y[0] })
	if next < 0 {
		next = len(w.knots) - 1
	}
	copy(y[w.held:], w.knots[next].Whiten(column(y[w.held:])).RawMatrix().Data)
	y[0] = w.quantiles.score(y[0])
	return y
}

// given is the log density of x and its gradient, with the driver at a value and the rest of h at its centre.
func (w warp) given(d *Density, driver float64) slopes {
	return func(ctx context.Context, x *mat.Dense) ([]float64, *mat.Dense, error) {
		h := mat.NewDense(w.held, Columns(x), nil)
		floats.AddConst(driver, h.RawRowView(0))
		var y mat.Dense
		y.Stack(h, x)
		values, gradients, err := d.WithGradient(ctx, w.frame.Place(&y))
		return values, rows(w.frame.Pull(gradients), w.held, d.Dims), err
	}
}
