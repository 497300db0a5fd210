package additive

import (
	"cmp"
	"math"
	"slices"
)

// Factor parts rows into levels by the value of one input, or by the values of two.
type Factor struct {
	// Inputs are the indices of the two inputs, which are the same for a factor of one.
	Inputs [2]int `json:"inputs"`
	// Keys are the values at each level, in order. They are nil for a category, whose values are its levels.
	Keys [][2]float64 `json:"keys,omitempty"`
	// Count is the number of levels.
	Count int `json:"count"`
}

// CategoryFactor is the factor of an input whose values are levels already.
func CategoryFactor(input, levels int) Factor {
	return Factor{Inputs: [2]int{input, input}, Count: levels}
}

// NewFactor finds the levels of one or two inputs among values, [input][row].
func NewFactor(values [][]float64, first, second int) Factor {
	f := Factor{Inputs: [2]int{first, second}, Keys: [][2]float64{}}
	seen := map[[2]float64]bool{}
	for row := range values[first] {
		if key, complete := f.key(values, row); complete && !seen[key] {
			seen[key] = true
			f.Keys = append(f.Keys, key)
		}
	}
	slices.SortFunc(f.Keys, compareKeys)
	f.Count = len(f.Keys)
	return f
}

func compareKeys(a, b [2]float64) int {
	return cmp.Or(cmp.Compare(a[0], b[0]), cmp.Compare(a[1], b[1]))
}

func (f *Factor) key(values [][]float64, row int) (key [2]float64, complete bool) {
	key = [2]float64{values[f.Inputs[0]][row], values[f.Inputs[1]][row]}
	return key, !math.IsNaN(key[0]) && !math.IsNaN(key[1])
}

// Level is that of one row, or NoLevel.
func (f *Factor) Level(values [][]float64, row int) int32 {
	key, found := f.key(values, row)
	level := int(key[0])
	if found && f.Keys != nil {
		level, found = slices.BinarySearchFunc(f.Keys, key, compareKeys)
	}
	if !found || level < 0 || level >= f.Count {
		return NoLevel
	}
	return int32(level)
}

// Levels has the level of every row.
func (f *Factor) Levels(values [][]float64) []int32 {
	levels := make([]int32, len(values[0]))
	for row := range levels {
		levels[row] = f.Level(values, row)
	}
	return levels
}

// Valid checks a factor from a file against the number of inputs.
func (f *Factor) Valid(inputs int) bool {
	return min(f.Inputs[0], f.Inputs[1], f.Count) >= 0 && max(f.Inputs[0], f.Inputs[1]) < inputs
}
