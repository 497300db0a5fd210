// Package op holds graph operations that GoMLX lacks or runs slowly.
//
// Their gradients are closed forms that cannot be differentiated again.
package op

import . "github.com/gomlx/gomlx/core/graph"

// WithGradient returns value, whose gradient reaches inputs through vjp and by
// no other path. vjp maps the cotangent of value to one cotangent per input.
//
// Whatever only value needs is dead code in a training step, which uses the
// gradient of the loss and never the loss itself.
func WithGradient(value *Node, inputs []*Node, vjp func(v *Node) []*Node) *Node {
	// GoMLX's custom gradients take one input. So each input gets a tap of its
	// own, tied to the output by a choice that never picks it. The reverse sweep
	// meets the output first, and leaves the cotangents for the taps.
	var cotangents []*Node
	always := Const(value.Graph(), true)
	out := StopGradient(value)
	for i, input := range inputs {
		tap := IdentityWithCustomGradient(input, func(_, _ *Node) *Node { return cotangents[i] })
		if !tap.Shape().Equal(out.Shape()) {
			tap = Reshape(Slice(Reshape(tap, -1), AxisElem(0)))
		}
		out = Where(always, out, tap)
	}
	return IdentityWithCustomGradient(out, func(_, v *Node) *Node {
		cotangents = vjp(v)
		return v
	})
}

// WithSlope returns value as an elementwise function of x with the given derivative.
func WithSlope(value, x *Node, slope func() *Node) *Node {
	return WithGradient(value, []*Node{x}, func(v *Node) []*Node {
		return []*Node{Mul(v, slope())}
	})
}
