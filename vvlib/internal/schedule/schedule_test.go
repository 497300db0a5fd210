package schedule_test

import (
	"slices"
	"testing"

	"github.com/vv/vv/vvlib/internal/random"
	"github.com/vv/vv/vvlib/internal/schedule"
	"github.com/vv/vv/vvlib/train"
)

func TestEpochsDealEachRowOnceWithItsWeight(t *testing.T) {
	data := schedule.DataOf(make([]float32, 5), 1)
	data.Weights = []float32{1, 2, 3, 4, 5}
	epochs := schedule.NewEpochs(data, random.Stream(1, "order"))
	var seen []int32
	for batch, size := range []int{2, 2, 1} {
		step := train.Step{Rows: make([]int32, 2), Weights: make([]float32, 2)}
		n := epochs.Fill(&step)
		if n != size || step.Check != (batch == 2) || step.Weights[0] != data.Weights[step.Rows[0]]/float32(n) {
			t.Errorf("batch %d has %d rows: %+v", batch, n, step)
		}
		seen = append(seen, step.Rows[:size]...)
	}
	slices.Sort(seen)
	if !slices.Equal(seen, []int32{0, 1, 2, 3, 4}) {
		t.Errorf("an epoch saw %v", seen)
	}
}

func TestChecksAreEvenAndEndTheRun(t *testing.T) {
	var after []int
	for step := range 10 {
		if schedule.IsCheck(step, 10, 4) {
			after = append(after, step+1)
		}
	}
	if !slices.Equal(after, []int{3, 5, 8, 10}) {
		t.Errorf("checks after steps %v", after)
	}
}
