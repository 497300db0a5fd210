package spatial

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/spatial/vptree"

	"github.com/vv/vv/vvlib/internal/parallel"
)

type point struct {
	index  int32
	values []float64
	// The tree asks for each distance twice in a row.
	last         *point
	lastDistance float64
}

// Distance keeps repeated rows a hair apart. gonum's tree takes the point
// nearest to a vantage point to be that point, and would lose its twin.
func (p *point) Distance(other vptree.Comparable) float64 {
	q := other.(*point) //nolint:forcetypeassert // The tree holds only points.
	if p == q {
		return 0
	}
	if q != p.last {
		p.last, p.lastDistance = q, math.Sqrt(squaredDistance(p.values, q.values))+math.SmallestNonzeroFloat32
	}
	return p.lastDistance
}

// Neighbours lists the k rows nearest to each row: itself first, then by distance.
func Neighbours(ctx context.Context, rows *mat.Dense, k int, rng *rand.Rand) ([][]int32, error) {
	n, _ := rows.Dims()
	points := make([]vptree.Comparable, n)
	for i := range points {
		points[i] = &point{index: int32(i), values: rows.RawRowView(i)}
	}
	build := func() (*vptree.Tree, error) { return vptree.New(slices.Clone(points), 0, rng) }
	tree, err := parallel.UnlessCanceled(ctx, build)
	if err != nil {
		return nil, err
	}
	lists := make([][]int32, n)
	for i, p := range points {
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		nearest := vptree.NewNKeeper(k)
		tree.NearestSet(nearest, p)
		lists[i] = append(make([]int32, 0, k), int32(i))
		for _, found := range nearest.Heap {
			if other, ok := found.Comparable.(*point); ok && other.index != int32(i) && len(lists[i]) < k {
				lists[i] = append(lists[i], other.index)
			}
		}
	}
	return lists, nil
}
