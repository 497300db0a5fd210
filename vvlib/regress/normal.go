package regress

import (
	. "github.com/gomlx/gomlx/core/graph"

	"github.com/vv/vv/vvlib/dist"
	"github.com/vv/vv/vvlib/net"
)

// normal fits a mean and a precision by maximum likelihood.
type normal struct{ design }

func (n normal) distribution(s net.Scope, x *Node) dist.Normal {
	return dist.Normal{Mean: n.function(s, "mean", x), Precision: net.Positive(n.function(s, "precision", x))}
}

func (n normal) predict(s net.Scope, x *Node) forecast { return normalForecast{n.distribution(s, x)} }

func (n normal) phases() []phase { return n.likelihood(n) }
