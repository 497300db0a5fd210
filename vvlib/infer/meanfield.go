package infer

import (
	"cmp"
	"math"

	"github.com/vv/vv/vvlib/net"
)

// MeanField is a Normal with independent coordinates.
type MeanField struct {
	Std float64 // At the start; 0 means 0.3.
}

func (f MeanField) gaussian(s Site) Gaussian {
	return Gaussian{s.Local("mean", s.Dims, net.Constant(0)), s.Local("log-std", s.Dims, net.Constant(math.Log(cmp.Or(f.Std, 0.3))))}
}

// Draw implements Family.
func (f MeanField) Draw(s Site) Draw { return f.gaussian(s).draw(s.Normal(s.Dims)) }
