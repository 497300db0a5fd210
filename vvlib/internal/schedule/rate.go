package schedule

import "math"

// Annealed is the share of the learning rate to use at step t. It rises over the
// first twentieth of the steps, and falls along a cosine to nearly nothing.
func Annealed(t, steps int) float64 {
	const warmUps = 20 // The rise takes 1/warmUps of the steps.
	done := (float64(t) + 0.5) / float64(steps)
	return min(1, warmUps*done) * (1 + math.Cos(math.Pi*done)) / 2
}

// CooledDown is the share of the learning rate to use at step t. It rises over the first
// thirtieth of the steps, holds, and falls in a straight line over the last cooldown of them.
func CooledDown(t, steps int, cooldown float64) float64 {
	const warmUps = 30 // The rise takes 1/warmUps of the steps.
	done := (float64(t) + 0.5) / float64(steps)
	return min(1, warmUps*done, (1-done)/cooldown)
}

// IsCheck spreads that many checks evenly over the steps, and reports whether one follows step t.
// The last step has one.
func IsCheck(t, steps, checks int) bool { return (t+1)*checks/steps > t*checks/steps }
