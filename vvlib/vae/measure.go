package vae

import (
	"math"

	"github.com/gomlx/compute/support/xslices"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/vv/vv/vvlib/images"
)

// measure is one way in which an image may be odd. Models store their distribution,
// so a change to this table needs a new format of model.
type measure struct {
	high, low string // What an unusual value says of the image.
	of        func(inspection) float64
}

// measures were chosen on damaged copies of training images of Fashion-MNIST. In their formulas
// r = x − μ is a value's residual, and t = r/σ is that in predictive standard deviations.
var measures = []measure{
	{"large error", "small error", func(i inspection) float64 { return meanOf(i.residuals, square) }},
	{"noisy", "clean", func(i inspection) float64 { // The mean of log(1 + t²), which a few values cannot rule.
		return meanOf(i.standardised, func(t float64) float64 { return math.Log1p(t * t) })
	}},
	{"rough", "smooth", func(i inspection) float64 { return roughness(i.residuals) }},
	{"odd patch", "plain", func(i inspection) float64 { return worstPatch(i.standardised, square) }},
	// Errors of one sign add up here, and those on either side of an edge cancel.
	{"bright or dark patch", "plain", func(i inspection) float64 { return worstPatch(i.standardised, math.Asinh) }},
	{"rare code", "central code", func(i inspection) float64 { return square(i.codeDistance) }},
}

// inspection is an image against its reconstruction from the mean code.
type inspection struct {
	residuals, standardised []*mat.Dense // r and t, [height, width] for each channel.
	codeDistance            float64      // From the prior's mean, in its standard deviations.
}

func inspect(size images.Size, image []float32, p summary[[]float32], code []float32, prior *normal) inspection {
	i := inspection{codeDistance: prior.distance(xslices.Map(code, func(z float32) float64 { return float64(z) }))}
	for channel := range size.Channels {
		var r, t []float64
		for j := channel; j < len(image); j += size.Channels {
			residual := float64(image[j] - p.mean[j])
			r = append(r, residual)
			t = append(t, residual/math.Sqrt(float64(p.variance[j])))
		}
		i.residuals = append(i.residuals, mat.NewDense(size.Height, size.Width, r))
		i.standardised = append(i.standardised, mat.NewDense(size.Height, size.Width, t))
	}
	return i
}

// measured gives the logarithm of each measure, which is nearer to Normal.
func (i inspection) measured() []float64 {
	const least = 1e-6 // About the variance of rounding to 256 levels.
	return xslices.Map(measures, func(m measure) float64 { return math.Log(m.of(i) + least) })
}

func square(x float64) float64 { return x * x }

func meanOf(planes []*mat.Dense, f func(float64) float64) float64 {
	sum, count := 0.0, 0
	for _, plane := range planes {
		for _, x := range plane.RawMatrix().Data {
			sum += f(x)
			count++
		}
	}
	return sum / float64(count)
}

// roughness is the mean, over values, of the squared steps to the neighbours above and on the left.
func roughness(planes []*mat.Dense) float64 {
	height, width := planes[0].Dims()
	sum := 0.0
	for _, plane := range planes {
		for y := range height {
			row, above := plane.RawRowView(y), plane.RawRowView(max(0, y-1))
			for x, value := range row {
				sum += square(value-above[x]) + square(value-row[max(0, x-1)])
			}
		}
	}
	return sum / float64(len(planes)*height*width)
}

// worstPatch is the largest size of the mean of f over a square of 4×4 pixels in one channel.
func worstPatch(planes []*mat.Dense, f func(float64) float64) float64 {
	const side = 4
	height, width := planes[0].Dims()
	down, across := min(side, height), min(side, width)
	worst := 0.0
	for _, plane := range planes {
		mapped := mat.NewDense(height, width, xslices.Map(plane.RawMatrix().Data, f))
		for top := range height - down + 1 {
			columnSums := make([]float64, width)
			for y := top; y < top+down; y++ {
				floats.Add(columnSums, mapped.RawRowView(y))
			}
			for left := range width - across + 1 {
				worst = max(worst, math.Abs(floats.Sum(columnSums[left:left+across])))
			}
		}
	}
	return worst / float64(down*across)
}
