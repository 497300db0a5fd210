package net_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/gomlx/gomlx/core/autodiff"
	. "github.com/gomlx/gomlx/core/graph"

	"github.com/vv/vv/vvlib/internal/bind"
	"github.com/vv/vv/vvlib/internal/initial"
	"github.com/vv/vv/vvlib/internal/op"
	"github.com/vv/vv/vvlib/internal/random"
	"github.com/vv/vv/vvlib/internal/vvtest"
	"github.com/vv/vv/vvlib/net"
)

func TestSoftplusOfSmallAndLargeTensors(t *testing.T) {
	for _, n := range []int{101, 20_001} {
		x := net.NewArray(n)
		for i := range n {
			x.Values[i] = 60 * (float32(i)/float32(n-1) - 0.5)
		}
		out := vvtest.Must(CallOnceN(vvtest.Backend(t), func(x *Node) []*Node {
			y := net.Positive(x)
			return []*Node{y, autodiff.Gradient(ReduceAllSum(y), x)[0]}
		}, x.Tensor()))(t)
		values, slopes := bind.ArrayOf(out[0]).Values, bind.ArrayOf(out[1]).Values
		for i := 0; i < n; i += n / 100 {
			e := math.Exp(float64(x.Values[i]))
			vvtest.Near(t, fmt.Sprint("softplus of ", x.Values[i]), float64(values[i])/math.Log1p(e), 1, 1e-5)
			vvtest.Near(t, fmt.Sprint("slope at ", x.Values[i]), float64(slopes[i])*(1+e)/e, 1, 1e-5)
		}
	}
}

func TestLargeLayersHaveTheGradientsOfAPlainProduct(t *testing.T) {
	const in, out, rows = 200, 100, 8
	w, x := net.NewArray(out, in+1), net.NewArray(in, rows)
	initial.StandardNormal(random.Stream(1, "w"), nil, w)
	initial.StandardNormal(random.Stream(1, "x"), nil, x)
	gap := vvtest.Must(CallOnce(vvtest.Backend(t), func(w, x *Node) *Node {
		plain := Add(DotProduct(Slice(w, AxisRange(), AxisRange(0, in)), x), Slice(w, AxisRange(), AxisElem(in)))
		got := autodiff.Gradient(ReduceAllMean(Square(op.TrainedAffine(w, x, nil))), w, x)
		want := autodiff.Gradient(ReduceAllMean(Square(plain)), w, x)
		return Add(ReduceAllMax(Abs(Sub(got[0], want[0]))), ReduceAllMax(Abs(Sub(got[1], want[1]))))
	}, w.Tensor(), x.Tensor()))(t)
	vvtest.Near(t, "the largest gap", float64(bind.ArrayOf(gap).Values[0]), 0, 1e-4)
}

// Whitening multiplies the inputs where the rows are fewer than the outputs, and otherwise the gradient.
func TestAWhitenedLayerHasThePlainGradientTimesItsMatrix(t *testing.T) {
	const in, out = 5, 6
	for _, rows := range []int{3, 9} {
		w, x, root := net.NewArray(out, in+1), net.NewArray(in, rows), net.NewArray(in+1, in+1)
		for name, array := range map[string]net.Array{"w": w, "x": x, "root": root} {
			initial.StandardNormal(random.Stream(1, name), nil, array)
		}
		gap := vvtest.Must(CallOnce(vvtest.Backend(t), func(w, x, root *Node) *Node {
			whitening := Add(root, Transpose(root, 0, 1))
			gradients := func(s net.Scope) []*Node {
				return autodiff.Gradient(ReduceAllMean(Square(net.MLP{}.Apply(s, x, out))), w, x)
			}
			plain := bind.Scope([]bind.Spec{{Name: "output"}}, []*Node{w})
			whitened := plain.Training(map[string]*Node{}).Whitened(func(string, *Node) *Node { return whitening })
			want := gradients(plain)
			want[0] = DotProduct(want[0], whitening)
			total := ScalarZero(w.Graph(), w.DType())
			for _, got := range [][]*Node{gradients(whitened), gradients(whitened.Unfused())} {
				for i := range got {
					total = Add(total, ReduceAllMax(Abs(Sub(got[i], want[i]))))
				}
			}
			return total
		}, w.Tensor(), x.Tensor(), root.Tensor()))(t)
		vvtest.Near(t, fmt.Sprint("the gap with ", rows, " rows"), float64(bind.ArrayOf(gap).Values[0]), 0, 1e-4)
	}
}
