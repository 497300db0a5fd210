package regress

import (
	. "github.com/gomlx/gomlx/core/graph"

	"github.com/vv/vv/vvlib/dist"
	"github.com/vv/vv/vvlib/net"
)

// student fits a Student-t by maximum likelihood.
type student struct{ design }

func (t student) predict(s net.Scope, x *Node) forecast {
	precision, excess := t.precision(s, x)
	return studentForecast{dist.StudentT{Mean: t.function(s, "mean", x), Precision: precision}, excess}
}

// precision is Gamma(α, β) with α = 1 + excess, so that the variance is finite.
func (t student) precision(s net.Scope, x *Node) (q dist.Gamma, excess *Node) {
	excess = net.Positive(t.function(s, "shape", x))
	shape := OnePlus(excess)                       // [targets, rows]
	rate := net.Positive(t.function(s, "rate", x)) // [targets, rows]
	return dist.Gamma{Shape: shape, Rate: rate}, excess
}

func (t student) phases() []phase { return t.likelihood(t) }
