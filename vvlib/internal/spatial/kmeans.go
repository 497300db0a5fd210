// Package spatial clusters rows and finds their neighbours.
package spatial

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"sort"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// KMeans returns k centres of the rows: the best of several runs of Lloyd's
// algorithm, each from a k-means++ start.
func KMeans(rows *mat.Dense, k, starts int, rng *rand.Rand) *mat.Dense {
	const mostRounds = 300 // As in scikit-learn.
	var best *clustering
	for range starts {
		c := seed(rows, k, rng)
		for range mostRounds {
			c.recentre()
			changed := c.reassign()
			if !changed {
				break
			}
		}
		if best == nil || floats.Sum(c.distance) < floats.Sum(best.distance) {
			best = c
		}
	}
	return best.centres
}

// clustering relies on the triangle inequality: a row at distance d from its
// centre cannot be nearer to a centre that is 2d or more from that one.
// Distances are squared throughout, so the factor is 4.
type clustering struct {
	rows, centres *mat.Dense
	owner         []int
	distance      []float64
	moved         []bool // For each centre, in the last round.
}

func seed(rows *mat.Dense, k int, rng *rand.Rand) *clustering {
	n, width := rows.Dims()
	c := &clustering{
		rows: rows, centres: mat.NewDense(k, width, nil), moved: make([]bool, k),
		owner: make([]int, n), distance: slices.Repeat([]float64{math.MaxFloat64 / float64(2*n)}, n),
	}
	cumulative, apart := make([]float64, n), make([]float64, k)
	for j := range k {
		floats.CumSum(cumulative, c.distance)
		// A row is drawn in proportion to its squared distance from the centres so far.
		drawn := sort.SearchFloat64s(cumulative, rng.Float64()*cumulative[n-1])
		centre := rows.RawRowView(drawn)
		c.centres.SetRow(j, centre)
		for earlier := range j {
			apart[earlier] = squaredDistance(centre, c.centres.RawRowView(earlier))
		}
		for i := range n {
			if apart[c.owner[i]] < 4*c.distance[i] {
				c.consider(i, j)
			}
		}
	}
	return c
}

func (c *clustering) consider(row, centre int) {
	d := squaredDistanceBelow(c.distance[row], c.rows.RawRowView(row), c.centres.RawRowView(centre))
	if d < c.distance[row] {
		c.owner[row], c.distance[row] = centre, d
	}
}

// recentre moves each centre to the mean of its rows. One with no rows stays.
func (c *clustering) recentre() {
	k, width := c.centres.Dims()
	sums, counts := mat.NewDense(k, width, nil), make([]float64, k)
	for i, j := range c.owner {
		floats.Add(sums.RawRowView(j), c.rows.RawRowView(i))
		counts[j]++
	}
	for j, count := range counts {
		mean := sums.RawRowView(j)
		floats.Scale(1/count, mean)
		c.moved[j] = count > 0 && !floats.Equal(mean, c.centres.RawRowView(j))
		if c.moved[j] {
			c.centres.SetRow(j, mean)
		}
	}
}

// reassign gives each row its nearest centre, and reports whether any changed.
func (c *clustering) reassign() (changed bool) {
	members := make([][]int, len(c.moved))
	for i, j := range c.owner {
		members[j] = append(members[j], i)
	}
	for j, rows := range members {
		radius := 0.0
		for _, i := range rows {
			if c.moved[j] {
				c.distance[i] = squaredDistance(c.rows.RawRowView(i), c.centres.RawRowView(j))
			}
			radius = max(radius, c.distance[i])
		}
		rivals := c.rivals(j, 4*radius)
		for _, i := range rows {
			reach := 4 * c.distance[i]
			for _, rival := range rivals {
				if rival.distance >= reach {
					break
				}
				c.consider(i, rival.index)
			}
			changed = changed || c.owner[i] != j
		}
	}
	return changed
}

// rivals lists, nearest first, the centres within reach of centre j that could
// take a row from it. Between two centres that both stood still, none can.
func (c *clustering) rivals(j int, reach float64) []neighbour {
	var near []neighbour
	for other := range c.moved {
		if other != j && (c.moved[j] || c.moved[other]) {
			if d := squaredDistanceBelow(reach, c.centres.RawRowView(j), c.centres.RawRowView(other)); d < reach {
				near = append(near, neighbour{other, d})
			}
		}
	}
	slices.SortFunc(near, func(a, b neighbour) int { return cmp.Compare(a.distance, b.distance) })
	return near
}

type neighbour struct {
	index    int
	distance float64
}

func squaredDistance(a, b []float64) float64 { return squaredDistanceBelow(math.Inf(1), a, b) }

// squaredDistanceBelow gives up, with a value of at least limit, once the
// distance cannot be below it. It keeps two sums, so that the additions overlap.
// gonum's Distance guards against overflow with a division for every element.
func squaredDistanceBelow(limit float64, a, b []float64) float64 {
	var even, odd float64
	for ; len(a) >= 2 && len(b) >= 2 && even+odd < limit; a, b = a[2:], b[2:] {
		d, e := a[0]-b[0], a[1]-b[1]
		even, odd = even+d*d, odd+e*e
	}
	if len(a) == 1 {
		even += (a[0] - b[0]) * (a[0] - b[0])
	}
	return even + odd
}

// Distances gives that from each row to its nearest centre.
func Distances(centres, rows *mat.Dense) []float64 {
	n, _ := rows.Dims()
	k, _ := centres.Dims()
	distances := make([]float64, n)
	for i := range distances {
		nearest := math.Inf(1)
		for j := range k {
			nearest = min(nearest, squaredDistanceBelow(nearest, rows.RawRowView(i), centres.RawRowView(j)))
		}
		distances[i] = math.Sqrt(nearest)
	}
	return distances
}
