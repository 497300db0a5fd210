package predictive

import (
	"math"

	"gonum.org/v1/gonum/integrate/quad"
)

// solveIncreasing finds the root of f between low and high by the Illinois
// form of false position.
func solveIncreasing(f func(float64) float64, low, high float64) float64 {
	if low == high {
		return low
	}
	fLow, fHigh := f(low), f(high)
	root, side := low, 0
	for range 100 {
		root = low - fLow*(high-low)/(fHigh-fLow)
		if !(low < root && root < high) { // The bracket is as tight as float64 allows.
			if -fLow < fHigh {
				return low
			}
			return high
		}
		value := f(root)
		switch {
		case math.Abs(value) < 1e-14:
			return root
		case value < 0:
			if side < 0 {
				fHigh /= 2
			}
			low, fLow, side = root, value, -1
		default:
			if side > 0 {
				fLow /= 2
			}
			high, fHigh, side = root, value, 1
		}
	}
	return root
}

// integrateCRPS scores a distribution that has no closed form.
//
// It integrates over u, with t = median + width·sinh u, so that the same few
// nodes resolve both the peak and tails a million times as wide.
func integrateCRPS(d Distribution, y float64) float64 {
	const reach, nodes = 14, 32
	lower, upper := Interval(d, 0.5)
	centre, width := d.Quantile(0.5), (upper-lower)/2
	at := math.Asinh((y - centre) / width)
	piece := func(from, to, step float64) float64 {
		return quad.Fixed(func(u float64) float64 {
			gap := d.CDF(centre+width*math.Sinh(u)) - step
			return gap * gap * width * math.Cosh(u)
		}, from, to, nodes, quad.Legendre{}, 0)
	}
	if at < 0 {
		return piece(at-reach, at, 0) + piece(at, 0, 1) + piece(0, reach, 1)
	}
	return piece(-reach, 0, 0) + piece(0, at, 0) + piece(at, at+reach, 1)
}
