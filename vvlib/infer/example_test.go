package infer_test

import (
	"context"
	"fmt"
	"log"

	. "github.com/gomlx/gomlx/core/graph"

	"github.com/vv/vv/vvlib/dist"
	"github.com/vv/vv/vvlib/infer"
)

// The effects of coaching in eight schools, and their standard errors (Rubin, 1981).
var (
	effects        = []float64{28, 8, -3, 7, -1, 1, 18, 12}
	standardErrors = []float64{15, 10, 16, 11, 9, 11, 10, 18}
)

func schools(m *infer.Model) {
	mu, tau, theta := m.Real("mu"), m.Positive("tau"), m.Real("theta", 8)
	m.Add(dist.LogProb(mu).Normal(0, 5))
	m.Add(dist.LogProb(tau).HalfCauchy(5))
	m.Add(dist.LogProb(theta).Normal(mu, tau))
	m.Add(dist.LogProb(effects).Normal(theta, standardErrors))
}

func ExampleFitModel() {
	ctx := context.Background()
	posterior, err := infer.FitModel(ctx, schools, infer.Options{})
	if err != nil {
		log.Fatal(err)
	}
	draws, err := posterior.Draws(ctx, 40_000, 1)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("trusted:", posterior.Verdict().Trusted())
	for _, s := range draws.Summary()[:2] {
		fmt.Printf("%s is %.0f ± %.0f\n", s.Name, s.Mean, s.Std)
	}
	// Output:
	// trusted: true
	// mu is 4 ± 3
	// tau is 4 ± 3
}

func ExampleFit() {
	// log p(x, z) for z ~ N(0, 1) and one observation x = 2 ~ N(z, 1). Draws are the last axis.
	target := infer.Target{Dims: 1, LogJoint: func(z *Node) *Node {
		return Add(infer.StandardLogProb(z), infer.StandardLogProb(AddScalar(z, -2)))
	}}
	posterior, err := infer.Fit(context.Background(), target, infer.Options{Family: infer.VGP{}, Steps: 500})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.1f\n", posterior.Verdict().Estimate) // log N(2 | 0, 2) is −2.27.
	// Output: -2.3
}
