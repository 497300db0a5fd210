package train

import "math"

// Budget is how long each model may train.
type Budget string

// The budgets. Each kind of model says what they mean for it.
const (
	Quick  Budget = "quick"
	Laptop Budget = "laptop"
	Long   Budget = "long"
	Paper  Budget = "paper"
)

// Annealed is the share of the learning rate to use at step t. It rises over the
// first twentieth of the steps, and falls along a cosine to nearly nothing.
func Annealed(t, steps int) float64 {
	done := (float64(t) + 0.5) / float64(steps)
	return min(1, 20*done) * (1 + math.Cos(math.Pi*done)) / 2
}
