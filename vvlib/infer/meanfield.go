package infer

import (
	"cmp"
	"math"

	"github.com/vv/vv/vvlib/internal/variational"
	"github.com/vv/vv/vvlib/net"
)

// startingStd is how wide a family's Normals begin. Starting narrow keeps the first gradients calm.
const startingStd = 0.3

// MeanField is a Normal with independent coordinates.
type MeanField struct {
	Std float64 // The standard deviation that training starts from, in whitened coordinates; 0 means 0.3.
}

// Draw implements Family.
func (f MeanField) Draw(s Site) Draw {
	z, logQ := f.gaussian(s).Draw(s.Normal(s.Dims))
	return Draw{Z: z, LogQ: logQ}
}

func (f MeanField) gaussian(s Site) variational.Gaussian {
	return variational.Gaussian{
		Mean:   s.Local("mean", s.Dims, net.Constant(0)),
		LogStd: s.Local("log-std", s.Dims, logOf(f.std())),
	}
}

func (f MeanField) std() float64 { return cmp.Or(f.Std, startingStd) }

// logOf starts weights that hold a logarithm.
func logOf(x float64) net.Init { return net.Constant(math.Log(x)) }
