package op

import (
	"math"

	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/support/exceptions"
)

// Numbers lists a number, or a slice of numbers or of booleans. It panics, as building a graph does,
// on any other type and on a value that is missing. what names the data in the message.
func Numbers(what string, data any) []float64 {
	var numbers []float64
	switch data := data.(type) {
	case float64:
		numbers = []float64{data}
	case int:
		numbers = []float64{float64(data)}
	case []float64:
		numbers = data
	case []float32:
		numbers = widened(data)
	case []int:
		numbers = widened(data)
	case []bool:
		numbers = make([]float64, len(data))
		for i, yes := range data {
			if yes {
				numbers[i] = 1
			}
		}
	default:
		exceptions.Panicf("%s must be a number, or a slice of numbers or of booleans, not %T", what, data)
	}
	if len(numbers) == 0 {
		exceptions.Panicf("%s has no values", what)
	}
	for i, x := range numbers {
		if math.IsNaN(x) || math.IsInf(x, 0) {
			exceptions.Panicf("%s is %g at index %d; drop or fill in what is missing", what, x, i)
		}
	}
	return numbers
}

func widened[T int | float32](data []T) []float64 {
	numbers := make([]float64, len(data))
	for i, x := range data {
		numbers[i] = float64(x)
	}
	return numbers
}

// Column is a constant [n, 1] in the graph and type of like.
func Column(like *Node, numbers []float64) *Node {
	return ConvertDType(Reshape(Const(like.Graph(), numbers), -1, 1), like.DType())
}
