package vae

import (
	"errors"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
)

// normal is a multivariate Normal, as a model stores it.
type normal struct {
	Mean []float64 `json:"mean"`
	// Root is the lower Cholesky factor of the covariance, row by row.
	Root []float64 `json:"root"`
}

// fitNormal takes the moments of the rows, and adds ridge to each variance.
func fitNormal(rows *mat.Dense, ridge float64) (*normal, error) {
	count, dims := rows.Dims()
	covariance := mat.NewSymDense(dims, nil)
	if count > 1 {
		stat.CovarianceMatrix(covariance, rows, nil)
	}
	var n normal
	for j := range dims {
		const rounding = 1e-6 // Keeps the covariance positive definite at any scale.
		n.Mean = append(n.Mean, stat.Mean(mat.Col(nil, j, rows), nil))
		covariance.SetSym(j, j, covariance.At(j, j)*(1+rounding)+ridge)
	}
	var factor mat.Cholesky
	factorized := factor.Factorize(covariance)
	if !factorized {
		return nil, errors.New("the model's outputs are not finite")
	}
	n.Root = mat.DenseCopyOf(factor.RawU().T()).RawMatrix().Data
	return &n, nil
}

func (n *normal) hasDims(dims int) bool { return len(n.Mean) == dims && len(n.Root) == dims*dims }

// rootRow is row i of the Cholesky factor, up to its diagonal.
func (n *normal) rootRow(i int) []float64 {
	return mat.NewDense(len(n.Mean), len(n.Mean), n.Root).RawRowView(i)[:i+1]
}

// draw fills x. A nil Normal is N(0, I).
func (n *normal) draw(x []float32, rng *rand.Rand) {
	var noise []float64
	for i := range x {
		noise = append(noise, rng.NormFloat64())
		value := noise[i]
		if n != nil {
			value = n.Mean[i] + floats.Dot(n.rootRow(i), noise)
		}
		x[i] = float32(value)
	}
}

// distance is the Mahalanobis distance of x from the mean: the length of the noise that draw would need.
func (n *normal) distance(x []float64) float64 {
	var noise []float64
	for i, value := range x {
		row := n.rootRow(i)
		explained := n.Mean[i] + floats.Dot(row[:i], noise)
		noise = append(noise, (value-explained)/row[i])
	}
	return floats.Norm(noise, 2)
}
