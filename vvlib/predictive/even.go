package predictive

import "math"

// MaxEvenNu is the most degrees of freedom that a Component may have.
const MaxEvenNu = 32

// evenTerms[j] is C(2j, j)/4ʲ.
var evenTerms = func() (terms [MaxEvenNu/2 + 1]float64) {
	terms[0] = 1
	for j := 1; j < len(terms); j++ {
		terms[j] = terms[j-1] * float64(2*j-1) / float64(2*j)
	}
	return terms
}()

// evenStudent is the CDF and density of a Student-t whose ν is even. They are
// algebraic, and some fifty times as fast as the incomplete beta function:
// with u = ν/(ν + z²), the CDF is ½ + z/(2√(ν + z²))·Σ evenTerms[j]·uʲ over j < ν/2.
func evenStudent(nu, z float64) (cdf, density float64) {
	z = max(-1e150, min(1e150, z))
	r := 1 / math.Sqrt(nu+z*z)
	u, half := nu*r*r, int(nu)/2
	sum, power := 0.0, 1.0
	for _, term := range evenTerms[:half] {
		sum, power = sum+term*power, power*u
	}
	return 0.5 + 0.5*z*r*sum, float64(half) * evenTerms[half] * power * r
}
