package frame

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// Mixture has a Normal for each mode, from the best down, each weighted by the exponential of its bound.
type Mixture []Mode

// Weights sum to 1.
func (m Mixture) Weights() []float64 {
	weights := make([]float64, len(m))
	for c, mode := range m {
		weights[c] = math.Exp(mode.Bound - m[0].Bound)
	}
	floats.Scale(1/floats.Sum(weights), weights)
	return weights
}

// bound is about the mixture's ELBO.
func (m Mixture) bound() float64 {
	if len(m) == 0 {
		return math.Inf(-1)
	}
	return m[0].Bound - math.Log(m.Weights()[0])
}

// LogProb is the mixture's log density at the points z, which are u in the frame of mode own.
func (m Mixture) LogProb(own int, u, z *mat.Dense) []float64 {
	logProbs := m[own].LogProb(u)
	if len(m) == 1 {
		return logProbs
	}
	joint := mat.NewDense(len(m), len(logProbs), nil)
	for c, weight := range m.Weights() {
		if c == own {
			joint.SetRow(c, logProbs)
		} else {
			joint.SetRow(c, m[c].LogProb(m[c].Whiten(z)))
		}
		floats.AddConst(math.Log(weight), joint.RawRowView(c))
	}
	terms := make([]float64, len(m))
	for j := range logProbs {
		logProbs[j] = floats.LogSumExp(mat.Col(terms, j, joint))
	}
	return logProbs
}

// Widened has each standard deviation multiplied by a factor.
func (m Mixture) Widened(factor float64) Mixture {
	widened := slices.Clone(m)
	for c, mode := range m {
		widened[c].Scales = floats.ScaleTo(make([]float64, len(mode.Scales)), factor, mode.Scales)
		widened[c].LogVolume += float64(len(mode.Scales)) * math.Log(factor)
	}
	return widened
}

// Near keeps the modes that are close enough to the best for one smooth family to span them.
func (m Mixture) Near() Mixture {
	const farthest = 12 // In standard deviations of the best mode.
	var near Mixture
	for _, mode := range m {
		if m[0].distance(mode.Centre) < farthest {
			near = append(near, mode)
		}
	}
	return near
}

// Cover is a frame about the mixture's mean, in which a family can start among all of the modes.
// Its covariance counts their offsets at half their size, which leaves them about two units out, and not too narrow.
func (m Mixture) Cover() Frame {
	if len(m) == 1 || m[0].Factor == nil {
		return m[0].Frame
	}
	dims, weights := len(m[0].Centre), m.Weights()
	centre := make([]float64, dims)
	for c, mode := range m {
		floats.AddScaled(centre, weights[c], mode.Centre)
	}
	// Each mode gives the root of the covariance its own factor, and its offset from the centre.
	root := mat.NewDense(dims, len(m)*(dims+1), nil)
	for c, mode := range m {
		part := Span(root, c*(dims+1), (c+1)*(dims+1))
		part.Copy(mode.offsets(identity(dims)))
		offset := floats.SubTo(make([]float64, dims), mode.Centre, centre)
		floats.Scale(0.5, offset)
		part.SetCol(dims, offset)
		part.Scale(math.Sqrt(weights[c]), part)
	}
	return triangular(centre, root)
}
