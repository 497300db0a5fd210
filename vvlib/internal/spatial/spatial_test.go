package spatial

import (
	"context"
	"reflect"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/vv/vv/vvlib/internal/random"
	"github.com/vv/vv/vvlib/internal/vvtest"
)

// withRepeats has 300 rows, of which the last 100 repeat earlier ones.
func withRepeats() *mat.Dense {
	rng, rows := random.Stream(1, "rows"), mat.NewDense(300, 3, nil)
	rows.Apply(func(int, int, float64) float64 { return rng.NormFloat64() }, rows)
	for i := 200; i < 300; i++ {
		rows.SetRow(i, rows.RawRowView(i%40))
	}
	return rows
}

func distancesTo(row []float64, others *mat.Dense) []float64 {
	distances := make([]float64, others.RawMatrix().Rows)
	for j := range distances {
		distances[j] = floats.Distance(row, others.RawRowView(j), 2)
	}
	return distances
}

func TestNeighboursMatchBruteForce(t *testing.T) {
	const k = 10
	rows := withRepeats()
	for i, list := range vvtest.Must(Neighbours(t.Context(), rows, k, random.Stream(1, "tree")))(t) {
		if list[0] != int32(i) || len(slices.Compact(slices.Sorted(slices.Values(list)))) != k {
			t.Fatalf("row %d has neighbours %v", i, list)
		}
		distances := distancesTo(rows.RawRowView(i), rows)
		for rank, want := range slices.Sorted(slices.Values(distances))[:k] {
			vvtest.Near(t, "distance", distances[list[rank]], want, 1e-12)
		}
	}
}

func TestTheSearchForNeighboursCanBeCanceled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := Neighbours(ctx, withRepeats(), 10, random.Stream(1, "tree"))
	vvtest.Fails(t, err, "canceled")
}

// At Lloyd's fixed point, each centre is the mean of the rows nearest to it.
func TestKMeansReachesAFixedPoint(t *testing.T) {
	const k = 25
	rows := withRepeats()
	centres := KMeans(rows, k, 3, random.Stream(1, "centres"))
	offsets := mat.NewDense(k, 3, nil)
	for i := range 300 {
		j := floats.MinIdx(distancesTo(rows.RawRowView(i), centres))
		floats.Add(offsets.RawRowView(j), rows.RawRowView(i))
		floats.Sub(offsets.RawRowView(j), centres.RawRowView(j))
	}
	vvtest.Near(t, "offset of the centres", mat.Norm(offsets, 1), 0, 1e-10)
}

func TestKMeansWithMoreCentresThanDistinctRows(t *testing.T) {
	rows := withRepeats()
	centres := KMeans(rows, 300, 1, random.Stream(1, "centres"))
	for i := range 300 {
		vvtest.Near(t, "distance to a centre", floats.Min(distancesTo(rows.RawRowView(i), centres)), 0, 1e-12)
	}
}

func TestTheSweepFindsTheSameNeighboursAsTheTree(t *testing.T) {
	rng, rows := random.Stream(1, "sweep"), mat.NewDense(300, 4, nil)
	rows.Apply(func(int, int, float64) float64 { return rng.NormFloat64() }, rows)
	for _, k := range []int{1, 7, 400} {
		swept := vvtest.Must(SweptNeighbours(t.Context(), rows, k))(t)
		if !reflect.DeepEqual(swept, vvtest.Must(Neighbours(t.Context(), rows, k, rng))(t)) {
			t.Errorf("the %d nearest differ", k)
		}
	}
}
