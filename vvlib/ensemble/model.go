package ensemble

import (
	"fmt"

	. "github.com/gomlx/gomlx/core/graph"

	"github.com/vv/vv/vvlib/internal/op"
	"github.com/vv/vv/vvlib/net"
	"github.com/vv/vv/vvlib/predictive"
)

// Calibration says how members are put together.
type Calibration struct {
	// Stretches widens each member's prediction about its own mean.
	Stretches []float64 `json:"stretches"`
	// Disagreement scales the distance of each member's mean from that of all.
	Disagreement float64 `json:"disagreement"`
}

func memberScope(k int) string { return fmt.Sprint("member", k) }

// parameters gives the remoteness, then each member's weights, locations and scales: [n, targets, rows].
func (d design) parameters(s net.Scope, x *Node) *Node {
	f, rows := d.front(s, x), x.Shape().Dim(1)
	outputs := make([]*Node, d.Members)
	for k := range outputs {
		outputs[k] = d.network(s.In(memberScope(k)), f)
	}
	// Members stand side by side as further rows, since one row's time goes to the number of operations.
	f.plane = op.Tile(f.plane, d.Members)
	m := d.mixtureOf(Concatenate(outputs, 1), f)
	all := Concatenate([]*Node{Exp(m.logWeights), m.locs, m.scales}, 0)
	parts := []*Node{BroadcastToDims(InsertAxes(d.remoteness(s, x), 0), 1, d.Targets, rows)}
	for k := range d.Members {
		parts = append(parts, Slice(all, AxisRange(), AxisRange(), AxisRange(k*rows, (k+1)*rows)))
	}
	return Concatenate(parts, 0)
}

// combine mixes the given members equally, from one row's parameters.
func (s Settings) combine(parameters []float64, members []int, c Calibration) predictive.Ensemble {
	n, share := len(s.Freedom), 1/float64(len(members))
	e := predictive.Ensemble{Components: make([]predictive.Component, 0, n*len(members))}
	means, overall := make([]float64, len(members)), 0.0
	for i, k := range members {
		own := parameters[1+3*n*k:]
		total := 0.0
		for j := range n {
			total += own[j]
		}
		for j, nu := range s.Freedom {
			means[i] += own[j] / total * own[n+j]
			e.Components = append(e.Components, predictive.Component{Weight: share * own[j] / total, StudentT: predictive.StudentT{Nu: nu, Loc: own[n+j], Scale: own[2*n+j]}})
		}
		overall += share * means[i]
	}
	for i, k := range members {
		apart := c.Disagreement * (means[i] - overall)
		e.ModelVariance += share * apart * apart
		for j := range n {
			part := &e.Components[i*n+j]
			part.Loc, part.Scale = overall+apart+c.Stretches[k]*(part.Loc-means[i]), c.Stretches[k]*part.Scale
		}
	}
	return e.Widen(parameters[0])
}

// membersOf lists those that hold out one of that many folds.
func (s Settings) membersOf(fold, folds int) (members []int) {
	for k := fold; k < s.Members; k += folds {
		members = append(members, k)
	}
	return members
}
