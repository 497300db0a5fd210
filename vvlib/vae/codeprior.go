package vae

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"

	"github.com/gomlx/compute"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/vv/vv/vvlib/images"
	"github.com/vv/vv/vvlib/internal/random"
)

// codePrior is the Normal that best fits the training images' codes, and so gives the
// best bound. Sharp pixels outweigh the KL to N(0, I), and after short training the
// decoder may never have seen a code from there.
type codePrior struct {
	Mean []float64 `json:"mean"`
	// Root is the lower Cholesky factor of the covariance, row by row.
	Root []float64 `json:"root"`
}

func (m *Model) fitCodePrior(ctx context.Context, device compute.Backend, set images.Set) error {
	const draws, ridge = 2048, 1e-6
	settings := m.description.Settings
	l, err := newLearner(settings, set.Values())
	if err != nil {
		return err
	}
	rng := random.Stream(m.Training().Seed, "code prior")
	order := slices.Repeat(rng.Perm(set.Len()), 1+draws/set.Len())[:draws]
	codes, err := encoder{settings.Latent, 64, l.drawCode}.apply(ctx, device, m.weights, set.Subset(order), rng)
	if err != nil {
		return err
	}
	var p codePrior
	var covariance mat.SymDense
	stat.CovarianceMatrix(&covariance, codes, nil)
	for j := range settings.Latent {
		p.Mean = append(p.Mean, stat.Mean(mat.Col(nil, j, codes), nil))
		covariance.SetSym(j, j, covariance.At(j, j)*(1+ridge)+ridge)
	}
	var factor mat.Cholesky
	if !factor.Factorize(&covariance) {
		return errors.New("the model's codes are not finite")
	}
	p.Root = mat.DenseCopyOf(factor.RawU().T()).RawMatrix().Data
	m.description.CodePrior = &p
	return nil
}

func (p *codePrior) fits(latent int) bool {
	return p == nil || len(p.Mean) == latent && len(p.Root) == latent*latent
}

// draw fills a code. A nil prior is N(0, I).
func (p *codePrior) draw(code []float32, rng *rand.Rand) {
	noise := make([]float64, len(code))
	for i := range code {
		noise[i] = rng.NormFloat64()
		value := noise[i]
		if p != nil {
			value = p.Mean[i] + floats.Dot(p.Root[i*len(code):][:i+1], noise[:i+1])
		}
		code[i] = float32(value)
	}
}
