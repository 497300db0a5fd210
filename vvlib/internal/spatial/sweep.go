package spatial

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/gomlx/compute/support/xslices"
	"gonum.org/v1/gonum/mat"
)

// SweptNeighbours is Neighbours for principal components. It sorts the rows by
// the first, and looks outward from each until that alone is too far. On a dozen
// such columns the tree prunes almost nothing, and is several times slower.
func SweptNeighbours(ctx context.Context, rows *mat.Dense, k int) ([][]int32, error) {
	n, width := rows.Dims()
	order, sorted := xslices.Iota(int32(0), n), make([]float64, 0, n*width)
	slices.SortStableFunc(order, func(a, b int32) int { return cmp.Compare(rows.At(int(a), 0), rows.At(int(b), 0)) })
	for _, row := range order {
		sorted = append(sorted, rows.RawRowView(int(row))...)
	}
	type candidate struct {
		distance float64
		row      int32
	}
	var found []candidate
	keepNearest := func() {
		slices.SortFunc(found, func(a, b candidate) int { return cmp.Compare(a.distance, b.distance) })
		found = found[:min(k, len(found))]
	}
	lists := make([][]int32, n)
	for i := 0; i < n && ctx.Err() == nil; i++ {
		here, reach := sorted[i*width:][:width], math.Inf(1)
		found = append(found[:0], candidate{-1, order[i]})
		for _, direction := range []int{1, -1} {
			for j := i + direction; 0 <= j && j < n; j += direction {
				there := sorted[j*width:][:width]
				if gap := there[0] - here[0]; gap*gap >= reach {
					break
				}
				d := 0.0
				for c, x := range here {
					d += (x - there[c]) * (x - there[c])
				}
				if d >= reach {
					continue
				}
				found = append(found, candidate{d, order[j]})
				if len(found) > 2*k {
					keepNearest()
					reach = found[k-1].distance
				}
			}
		}
		keepNearest()
		lists[order[i]] = xslices.Map(found, func(c candidate) int32 { return c.row })
	}
	return lists, context.Cause(ctx)
}
