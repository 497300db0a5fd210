package vae

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"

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

func (m *Model) fitCodePrior(ctx context.Context, set images.Set) error {
	const (
		draws = 2048
		ridge = 1e-6 // Keeps the covariance positive definite.
	)
	latent, rng := m.description.Settings.Latent, random.Stream(m.Training().Seed, "code prior")
	order := slices.Repeat(rng.Perm(set.Len()), 1+draws/set.Len())[:draws]
	drawing := encoder{latent: latent, block: 64, code: m.learner.drawCode}
	codes, err := drawing.apply(ctx, m.device, m.weights, set.Subset(order), rng) // [draws, latent]
	if err != nil {
		return err
	}
	var p codePrior
	var covariance mat.SymDense
	stat.CovarianceMatrix(&covariance, codes, nil)
	for j := range latent {
		p.Mean = append(p.Mean, stat.Mean(mat.Col(nil, j, codes), nil))
		covariance.SetSym(j, j, covariance.At(j, j)*(1+ridge)+ridge)
	}
	var factor mat.Cholesky
	factorized := factor.Factorize(&covariance)
	if !factorized {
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
			row := mat.NewDense(len(code), len(code), p.Root).RawRowView(i)
			value = p.Mean[i] + floats.Dot(row[:i+1], noise[:i+1])
		}
		code[i] = float32(value)
	}
}
