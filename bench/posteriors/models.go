package main

import (
	"math"

	"github.com/gomlx/compute/support/xslices"
	. "github.com/gomlx/gomlx/core/graph"

	"github.com/vv/vv/vvlib/dist"
	"github.com/vv/vv/vvlib/infer"
)

// data holds the fields of every model's file.
type data struct {
	X        [][]float64
	Y, Sigma []float64
	KidScore []float64 `json:"kid_score"`
	MomIQ    []float64 `json:"mom_iq"`

	Earn, Height, Male []float64

	Group  []int
	Groups int
	Trials []float64
}

// posterior is a model, with the name of its data and of its reference summaries.
type posterior struct {
	name, source string
	define       func(m *infer.Model, d data)
}

// posteriors are six models of posteriordb, and eight schools again in its centred form.
// Those after it are in others.go.
var posteriors = []posterior{
	{"eight-schools", "eight-schools", eightSchools},
	{"kid-iq", "kid-iq", kidIQ},
	{"earnings", "earnings", earnings},
	{"collinear", "collinear", collinear},
	{"autoregression", "autoregression", autoregression},
	{"two-normals", "two-normals", twoNormals},
	{"centred-schools", "eight-schools", centredSchools},
	{"herds", "herds", herds},
	{"sleep", "sleep", sleep},
	{"stack-loss", "stack-loss", stackLoss},
}

func eightSchools(m *infer.Model, d data) {
	mu, tau, eta := m.Real("mu"), m.Positive("tau"), m.Real("eta", len(d.Y))
	theta := m.Derived("theta", Add(mu, Mul(tau, eta)))
	m.Add(dist.LogProb(mu).Normal(0, 5), dist.LogProb(tau).HalfCauchy(5))
	m.Add(dist.LogProb(eta).Normal(0, 1), dist.LogProb(d.Y).Normal(theta, d.Sigma))
}

func centredSchools(m *infer.Model, d data) {
	mu, tau, theta := m.Real("mu"), m.Positive("tau"), m.Real("theta", len(d.Y))
	m.Add(dist.LogProb(mu).Normal(0, 5), dist.LogProb(tau).HalfCauchy(5))
	m.Add(dist.LogProb(theta).Normal(mu, tau), dist.LogProb(d.Y).Normal(theta, d.Sigma))
}

// regression adds y ~ N(Xβ, σ), and returns the parameters for their priors.
func regression(m *infer.Model, x [][]float64, y []float64) (beta, sigma *Node) {
	beta, sigma = m.Real("beta", len(x[0])), m.Positive("sigma")
	m.Add(dist.LogProb(y).Normal(m.Linear(x, beta), sigma))
	return beta, sigma
}

func kidIQ(m *infer.Model, d data) {
	x := xslices.Map(d.MomIQ, func(iq float64) []float64 { return []float64{1, iq} })
	_, sigma := regression(m, x, d.KidScore)
	m.Add(dist.LogProb(sigma).HalfCauchy(2.5))
}

func earnings(m *infer.Model, d data) {
	var x [][]float64
	for i, height := range d.Height {
		x = append(x, []float64{1, height, d.Male[i], height * d.Male[i]})
	}
	regression(m, x, xslices.Map(d.Earn, math.Log))
}

func collinear(m *infer.Model, d data) {
	beta, sigma := regression(m, d.X, d.Y)
	m.Add(dist.LogProb(beta).Normal(0, 10), dist.LogProb(sigma).HalfNormal(10))
}

func autoregression(m *infer.Model, d data) {
	const order = 5
	lags := make([][]float64, len(d.Y)-order)
	for i := range lags {
		for lag := 1; lag <= order; lag++ {
			lags[i] = append(lags[i], d.Y[i+order-lag])
		}
	}
	alpha, beta, sigma := m.Real("alpha"), m.Real("beta", order), m.Positive("sigma")
	m.Add(dist.LogProb(alpha).Normal(0, 10), dist.LogProb(beta).Normal(0, 10), dist.LogProb(sigma).HalfCauchy(2.5))
	m.Add(dist.LogProb(d.Y[order:]).Normal(Add(alpha, m.Linear(lags, beta)), sigma))
}

func twoNormals(m *infer.Model, d data) {
	mu, sigma, theta := m.Ordered("mu", 2), m.Positive("sigma", 2), m.Bounded("theta", 0, 1)
	m.Add(dist.LogProb(mu).Normal(0, 2), dist.LogProb(sigma).HalfNormal(2), dist.LogProb(theta).Beta(5, 5))
	weights := Concatenate([]*Node{theta, OneMinus(theta)}, 0)
	m.Add(dist.LogProb(d.Y).NormalMixture(weights, mu, sigma))
}
