package frame

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
)

const (
	// leastBend is the bend from which a coordinate may drive a warp. A Normal makes that one about 5% too narrow.
	leastBend = 0.1
	// Once one does, those from slightBend on are kept apart too, since they may bend more after that warp.
	slightBend = 0.03
	// mostDrivers limits the warps, and mostCandidates the coordinates that are tried for each.
	mostDrivers, mostCandidates = 6, 4
)

// bendsOf measures how far the gradient in each coordinate is from linear, from its values at opposite pairs
// of draws: the variance of its even part, over that of its odd part. The log scale of a funnel has a bend near 1.
func bendsOf(gradients *mat.Dense) []float64 {
	dims, draws := gradients.Dims()
	bends := make([]float64, dims)
	even, odd := make([]float64, draws/2), make([]float64, draws/2)
	for i := range dims {
		row := gradients.RawRowView(i)
		floats.AddTo(even, row[:draws/2], row[draws/2:])
		floats.SubTo(odd, row[:draws/2], row[draws/2:])
		bends[i] = stat.Variance(even, nil) / stat.Variance(odd, nil)
	}
	return bends
}

// drivers are the coordinates which, held still, leave the others nearly Normal. The most telling comes first.
// A funnel also bends the coordinates that it scales, but only for as long as its driver moves.
//
// u is Normal noise in opposite pairs, with a covariance of exactly I.
func (d *Density) drivers(ctx context.Context, mode Mode, u *mat.Dense) (held []int, err error) {
	bends := mode.bends
	for len(held) < min(mostDrivers, d.Dims-1) {
		best := remainder{nonlinearity: math.Inf(1)}
		for _, candidate := range mostBent(bends, held) {
			r, err := d.remainder(ctx, mode.Frame, append(slices.Clone(held), candidate), u)
			if err != nil {
				return nil, err
			}
			if r.nonlinearity < best.nonlinearity {
				best = r
			}
		}
		if best.held == nil {
			break
		}
		held, bends = best.held, best.bends
	}
	return held, nil
}

func mostBent(bends []float64, but []int) []int {
	var bent []int
	for i, bend := range bends {
		if bend > slightBend && !slices.Contains(but, i) {
			bent = append(bent, i)
		}
	}
	slices.SortStableFunc(bent, func(a, b int) int { return cmp.Compare(bends[b], bends[a]) })
	return bent[:min(len(bent), mostCandidates)]
}

// remainder is how far from Normal a posterior is, with some coordinates held at their centres.
type remainder struct {
	held  []int
	bends []float64
	// nonlinearity is the variance of the whitened gradients that no linear function of u explains.
	nonlinearity float64
}

func (d *Density) remainder(ctx context.Context, f Frame, held []int, u *mat.Dense) (remainder, error) {
	f = f.holding(held)
	u = mat.DenseCopyOf(u)
	rows(u, 0, len(held)).Zero()
	_, gradients, err := d.WithGradient(ctx, f.Place(u))
	r := remainder{held: held, bends: bendsOf(gradients)}

	free := rows(f.Pull(gradients), len(held), d.Dims)
	for i := range d.Dims - len(held) {
		r.nonlinearity += stat.PopVariance(free.RawRowView(i), nil)
	}
	linear := mat.Norm(product(free, u.T()), 2) / float64(Columns(u))
	r.nonlinearity -= linear * linear
	return r, err
}
