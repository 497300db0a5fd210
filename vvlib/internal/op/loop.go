package op

import (
	"fmt"

	. "github.com/gomlx/gomlx/core/graph"
)

// Loop repeats body while more is true. state points at the variables that
// body changes; more and body read and assign them as ordinary Go variables.
// Any other operand of arithmetic in the loop belongs in state too, since XLA's
// builder rejects one from an enclosing function.
func Loop(state []**Node, more func() *Node, body func()) {
	values := func() []*Node {
		nodes := make([]*Node, len(state))
		for i, variable := range state {
			nodes[i] = *variable
		}
		return nodes
	}
	initial := values()
	closure := func(build func() []*Node) *Function {
		return NewClosure(initial[0].Graph(), func(g *Graph) []*Node {
			prefix := g.UniqueName("state")
			for i, variable := range state {
				*variable = Parameter(g, fmt.Sprint(prefix, "_", i), initial[i].Shape())
			}
			return build()
		})
	}
	condition := closure(func() []*Node { return []*Node{more()} })
	step := closure(func() []*Node {
		body()
		return values()
	})
	for i, final := range While(condition, step, initial...) {
		*state[i] = final
	}
}

// Repeat is a Loop that counts i from 0 to n−1.
func Repeat(n int, state []**Node, body func(i *Node)) {
	i := Const((*state[0]).Graph(), int32(0))
	Loop(append([]**Node{&i}, state...), func() *Node { return LessThan(i, ConstAs(i, n)) }, func() {
		body(i)
		i = OnePlus(i)
	})
}

// Addresses returns a pointer to each element of the lists.
func Addresses[T any](lists ...[]T) []*T {
	var pointers []*T
	for _, list := range lists {
		for i := range list {
			pointers = append(pointers, &list[i])
		}
	}
	return pointers
}

// Pick is x[i] for an index that is only known when the graph runs. The Go
// backend has no DynamicSlice.
func Pick(x, i *Node) *Node { return Gather(x, Reshape(i, 1)) }

// Put is x with x[i] replaced by value.
func Put(x, i, value *Node) *Node {
	starts := []*Node{i}
	for len(starts) < x.Rank() {
		starts = append(starts, ZerosLike(i))
	}
	return DynamicUpdateSlice(x, InsertAxes(value, 0), starts)
}
