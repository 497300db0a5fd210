// Package student has the standard Student-t whose degrees of freedom ν are even.
//
// Its CDF is algebraic, and some fifty times as fast as the incomplete beta function. With u = ν/(ν + t²),
//
//	CDF(t) = ½ + t/(2√(ν + t²)) · Σ cⱼuʲ over j < ν/2, where cⱼ = C(2j, j)/4ʲ.
package student

import "math"

// MaxNu is the most degrees of freedom.
const MaxNu = 32

var terms = func() (c [MaxNu/2 + 1]float64) {
	c[0] = 1
	for j := 1; j < len(c); j++ {
		c[j] = c[j-1] * float64(2*j-1) / float64(2*j)
	}
	return c
}()

// Terms lists the cⱼ of the CDF's sum. Do not change them.
func Terms(nu float64) []float64 { return terms[:int(nu)/2] }

// At returns the CDF and the density at t.
func At(nu, t float64) (cdf, density float64) {
	const largest = 1e150 // Its square is finite.
	t = max(-largest, min(largest, t))
	root := 1 / math.Sqrt(nu+t*t)
	u, half := nu*root*root, int(nu)/2
	sum, power := 0.0, 1.0
	for _, term := range terms[:half] {
		sum += term * power
		power *= u
	}
	return 0.5 + 0.5*t*root*sum, float64(half) * terms[half] * power * root
}

// Rule is a quadrature rule: E f(T) ≈ Σ Weights[i]·f(Nodes[i]), for an f that grows no faster than t².
type Rule struct{ Nodes, Weights []float64 }

// MostNodes bounds the size of every rule.
const MostNodes = 96

// RuleFor returns the rule for ν degrees of freedom. Its nodes rise.
func RuleFor(nu float64) Rule { return rules[int(nu)/2] }

// rules are trapezoid rules in s, where t = width·sinh s. Their nodes are close in the
// middle, where a warp has its kinks, and still reach the end of the heaviest tail.
var rules = func() (all [MaxNu/2 + 1]Rule) {
	const width, step = 1.5, 0.14
	const negligible = 2e-5 // Of a node's part in the variance.
	for half := 2; half < len(all); half++ {
		r, total := &all[half], 0.0
		for i := range MostNodes {
			s := step * (float64(i) - (MostNodes-1)/2.0)
			t := width * math.Sinh(s)
			_, density := At(float64(2*half), t)
			weight := density * width * math.Cosh(s) * step
			if weight*(1+t*t) > negligible {
				r.Nodes, r.Weights = append(r.Nodes, t), append(r.Weights, weight)
				total += weight
			}
		}
		for i := range r.Weights {
			r.Weights[i] /= total
		}
	}
	return all
}()
