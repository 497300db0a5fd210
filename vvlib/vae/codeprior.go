package vae

import (
	"context"
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"

	"github.com/vv/vv/vvlib/images"
	"github.com/vv/vv/vvlib/internal/random"
)

// fitCodePrior moves the prior to the Normal that best fits the codes of a shuffled training set, and so
// gives the best bound. Sharp pixels outweigh the KL to N(0, I), and after short training the decoder may
// never have seen a code from there.
func (m *Model) fitCodePrior(ctx context.Context, set images.Set) error {
	const draws, ridge = 2048, 1e-6
	graph, err := m.compile(set.Values(), blockImages(set.Size)*PredictiveCodes, encoding(m.learner.drawCode))
	if err != nil {
		return err
	}
	rng := random.Stream(m.Training().Seed, "code prior")
	var codes []float64
	for drawn := 0; drawn < draws; drawn += set.Len() { // A small set is drawn from several times.
		pass, err := codesOf(ctx, graph, set.First(draws-drawn), func(int) *rand.Rand { return rng })
		if err != nil {
			return err
		}
		codes = append(codes, pass.RawMatrix().Data...)
	}
	m.description.CodePrior, err = fitNormal(mat.NewDense(draws, m.description.Settings.Latent, codes), ridge)
	return err
}
