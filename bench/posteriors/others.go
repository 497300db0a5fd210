package main

import (
	. "github.com/gomlx/gomlx/core/graph"

	"github.com/vv/vv/vvlib/dist"
	"github.com/vv/vv/vvlib/infer"
)

// These models are of other kinds than the six. Their data are R's, in raw units, and run.py exports them.
// Each group effect is written in its centred form, which is the hard one.

// coefficients is Xβ, with β ~ N(0, std).
func coefficients(m *infer.Model, d data, std float64) *Node {
	beta := m.Real("beta", len(d.X[0]))
	m.Add(dist.LogProb(beta).Normal(0, std))
	return m.Linear(d.X, beta)
}

// effects gives each row its group's effect, from N(0, τ) with τ ~ half-Cauchy(scale).
func effects(m *infer.Model, d data, name string, scale float64) *Node {
	tau, effect := m.Positive("tau_"+name), m.Real(name, d.Groups)
	m.Add(dist.LogProb(tau).HalfCauchy(scale), dist.LogProb(effect).Normal(0, tau))
	return m.Pick(effect, d.Group...)
}

// herds is a binomial regression of disease in cattle, with an effect for each of 15 herds.
func herds(m *infer.Model, d data) {
	logit := Add(coefficients(m, d, 5), effects(m, d, "level", 1))
	m.Add(dist.LogProb(d.Y).BinomialLogit(d.Trials, logit))
}

// sleep is reaction time in milliseconds by day, with a level and a slope for each of 18 people.
func sleep(m *infer.Model, d data) {
	var days []float64
	for _, row := range d.X {
		days = append(days, row[1])
	}
	own := Add(effects(m, d, "level", 50), Mul(effects(m, d, "slope", 10), m.Data(days)))
	sigma := m.Positive("sigma")
	m.Add(dist.LogProb(sigma).HalfCauchy(50), dist.LogProb(d.Y).Normal(Add(coefficients(m, d, 500), own), sigma))
}

// stackLoss is a Student-t regression on 21 rows, whose degrees of freedom are unknown.
func stackLoss(m *infer.Model, d data) {
	nu, sigma := m.Positive("nu"), m.Positive("sigma")
	m.Add(dist.LogProb(nu).Gamma(2, 0.1), dist.LogProb(sigma).HalfCauchy(5))
	m.Add(dist.LogProb(d.Y).StudentT(nu, coefficients(m, d, 100), sigma))
}
