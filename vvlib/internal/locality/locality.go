// Package locality is the batch sampler of Detlefsen, Jørgensen and Hauberg (2019), for their regression and their VAE.
package locality

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/vv/vv/vvlib/train"
)

// Sampler draws batches of nearby rows, since a variance can only be
// estimated from several rows close together.
type Sampler struct {
	Anchors    int `json:"anchors"`    // Rows drawn uniformly, with replacement.
	Picks      int `json:"picks"`      // Rows taken near each anchor,
	Neighbours int `json:"neighbours"` // from this many nearest.
}

// BatchRows is the most rows in a batch.
func (s Sampler) BatchRows() int { return s.Anchors * s.Picks }

// Neighbourhoods is a sampler on a table.
type Neighbourhoods struct {
	Sampler
	lists        [][]int32
	Inclusion    []float64 // How often each row is expected in a batch.
	StepsToCover int       // Batches until the rarest row is as likely seen as not.
}

// Over takes each row's neighbours, nearest first.
func (s Sampler) Over(nearest [][]int32) *Neighbourhoods {
	s.Neighbours = min(s.Neighbours, len(nearest))
	s.Picks = min(s.Picks, s.Neighbours)
	n := &Neighbourhoods{Sampler: s, Inclusion: make([]float64, len(nearest))}
	share := float64(s.BatchRows()) / float64(s.Neighbours*len(nearest))
	for _, list := range nearest {
		n.lists = append(n.lists, slices.Clone(list[:s.Neighbours]))
		for _, row := range list[:s.Neighbours] {
			n.Inclusion[row] += share
		}
	}
	const leastInclusion, mostInclusion = 0.01, 0.5 // These keep StepsToCover between 1 and 69.
	rarest := min(max(slices.Min(n.Inclusion), leastInclusion), mostInclusion)
	n.StepsToCover = int(math.Ceil(math.Log(0.5) / math.Log(1-rarest)))
	return n
}

// Fill draws a batch, weighs each row by the inverse of its inclusion, and
// returns the number of rows.
func (n *Neighbourhoods) Fill(step *train.Step, data train.Data, rng *rand.Rand) int {
	rows := step.Rows[:0]
	for range n.Anchors {
		list := n.lists[rng.IntN(len(n.lists))]
		rng.Shuffle(len(list), func(i, j int) { list[i], list[j] = list[j], list[i] })
		for _, row := range list[:n.Picks] {
			if !slices.Contains(rows, row) {
				rows = append(rows, row)
			}
		}
	}
	for i, row := range rows {
		step.Weights[i] = data.Weight(int(row)) / float32(n.Inclusion[row]*float64(len(rows)))
	}
	return len(rows)
}
