package ensemble

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/vv/vv/vvlib/predictive"
)

// calibration says how the members' opinions are put together.
type calibration struct {
	// Shares weighs each member against the others.
	Shares []float64 `json:"shares"`
	// Stretches widens each member's mixture about its own centre.
	Stretches []float64 `json:"stretches"`
	// Disagreement scales the distance of each member's centre from that of all.
	Disagreement float64 `json:"disagreement"`
	// TailStretch widens the first component alone, and TailOdds multiplies its odds.
	// They set the tails against the peak, so that wide and narrow intervals can both hold.
	TailStretch float64 `json:"tail_stretch"`
	TailOdds    float64 `json:"tail_odds"`
}

func uncalibrated(members int) calibration {
	return calibration{slices.Repeat([]float64{1}, members), slices.Repeat([]float64{1}, members), 1, 1, 1}
}

func (c calibration) valid(members int) bool {
	if len(c.Shares) != members || len(c.Stretches) != members {
		return false
	}
	return min(slices.Min(c.Shares), slices.Min(c.Stretches), c.TailStretch, c.TailOdds) > 0 && c.Disagreement >= 0
}

// stretched widens each member's own mixture by a factor.
func (c calibration) stretched(factor float64) calibration {
	c.Stretches = floats.ScaleTo(make([]float64, len(c.Stretches)), factor, c.Stretches)
	return c
}

// combine mixes opinions.
func (c *calibration) combine(opinions []opinion, freedom []float64) predictive.Ensemble {
	return c.combineInto(make([]predictive.Component, 0, len(opinions)*len(freedom)), opinions, freedom)
}

// combineInto is combine, and keeps the components in a buffer.
func (c *calibration) combineInto(
	buffer []predictive.Component, opinions []opinion, freedom []float64,
) predictive.Ensemble {
	var shares, overall float64
	for i := range opinions {
		o := &opinions[i]
		shares += c.Shares[o.member]
		overall += c.Shares[o.member] * (o.offset + o.centre)
	}
	overall /= shares
	e := predictive.Ensemble{Components: buffer[:0]}
	for i := range opinions {
		o := &opinions[i]
		share := c.Shares[o.member] / shares
		apart := c.Disagreement * (o.offset + o.centre - overall)
		e.ModelVariance += share * apart * apart
		stretch := c.Stretches[o.member]
		total := floats.Sum(o.weights) + (c.TailOdds-1)*o.weights[0]
		for j, nu := range freedom {
			part := predictive.Component{Weight: share * o.weights[j] / total}
			part.Nu, part.Loc, part.Scale = nu, overall+apart+stretch*(o.locs[j]-o.centre), stretch*o.scales[j]
			if j == 0 {
				part.Weight *= c.TailOdds
				part.Scale *= c.TailStretch
			}
			e.Components = append(e.Components, part)
		}
	}
	return e
}
