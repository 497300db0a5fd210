package op

import (
	"fmt"
	"slices"

	. "github.com/gomlx/gomlx/core/graph"
)

// Carried lists the variables that a compiled loop carries from one round to the next.
// The loop's body reads and assigns them as ordinary Go variables, and after the
// loop they hold their last values:
//
//	op.Carry(&sum, &term).Repeat(10, func(*Node) { sum = Add(sum, term) })
//
// An operand of arithmetic that the body only reads must be carried too, since
// XLA's builder rejects one from an enclosing function.
type Carried struct{ variables []**Node }

// Carry starts a list. Variables that hold nil are left out.
func Carry(variables ...**Node) Carried { return Carried{}.And(variables...) }

// And adds variables to the list.
func (c Carried) And(variables ...**Node) Carried {
	all := slices.Concat(c.variables, variables)
	return Carried{slices.DeleteFunc(all, func(variable **Node) bool { return *variable == nil })}
}

// AndEach adds every element of the slices to the list.
func (c Carried) AndEach(lists ...[]*Node) Carried { return c.And(Addresses(lists...)...) }

// While repeats body for as long as more is true.
func (c Carried) While(more func() *Node, body func()) {
	initial := c.values()
	closure := func(build func() []*Node) *Function {
		return NewClosure(initial[0].Graph(), func(g *Graph) []*Node {
			prefix := g.UniqueName("state")
			for i, variable := range c.variables {
				*variable = Parameter(g, fmt.Sprint(prefix, "_", i), initial[i].Shape())
			}
			return build()
		})
	}
	condition := closure(func() []*Node { return []*Node{more()} })
	round := closure(func() []*Node {
		body()
		return c.values()
	})
	for i, final := range While(condition, round, initial...) {
		*c.variables[i] = final
	}
}

// Repeat runs body for i from 0 to n−1.
func (c Carried) Repeat(n int, body func(i *Node)) {
	i := Const(c.values()[0].Graph(), int32(0))
	Carry(&i).And(c.variables...).While(func() *Node { return LessThan(i, ConstAs(i, n)) }, func() {
		body(i)
		i = OnePlus(i)
	})
}

func (c Carried) values() []*Node {
	nodes := make([]*Node, len(c.variables))
	for i, variable := range c.variables {
		nodes[i] = *variable
	}
	return nodes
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

// After is x, but cannot be computed before the others are. They must be finite.
func After(x *Node, others []*Node) *Node {
	for _, other := range others {
		first := Slice(other, slices.Repeat([]SliceAxisSpec{AxisElem(0)}, other.Rank())...)
		x = Add(x, Mul(Reshape(first), ScalarZero(x.Graph(), x.DType())))
	}
	return x
}
