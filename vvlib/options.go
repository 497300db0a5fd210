package vvlib

import (
	"cmp"

	"github.com/vv/vv/vvlib/net"
	"github.com/vv/vv/vvlib/prior"
	"github.com/vv/vv/vvlib/regress"
	"github.com/vv/vv/vvlib/train"
)

// DefaultMethod has the most log-likelihood wins in the paper.
const DefaultMethod = "vbem-star"

// Options configure a fit. Only Targets is required.
type Options struct {
	// Targets are the columns to predict. Every other column is an input, but for
	// those in Ignore, the Weight column, and any with an empty header cell.
	Targets []string
	Ignore  []string
	// Weight names a column of row weights, which must not be negative.
	Weight string

	// Method is one of Methods; empty means DefaultMethod.
	Method string
	// Seed decides the held-out rows, the initial weights and all later noise.
	Seed uint64
	// Steps is the training budget and Rate the learning rate; 0 means the paper's.
	Steps int
	Rate  float64

	// Prior replaces the prior of a Gamma-Normal method, such as the default.
	Prior prior.Prior
	// Network replaces the paper's network of 50 hidden units. A model that has a
	// type of your own here is loaded with LoadWithNetwork.
	Network net.Network

	// Progress, if not nil, is called a few times a second.
	Progress func(train.Progress)
}

// Methods lists the names that Options.Method takes.
func Methods() []string {
	var names []string
	for _, m := range regress.Methods() {
		names = append(names, m.Name)
	}
	return names
}

func (o Options) settings(rows int) (regress.Settings, error) {
	s, err := regress.Defaults(cmp.Or(o.Method, DefaultMethod), rows)
	if err != nil {
		return s, err
	}
	s.Steps, s.Rate, s.Prior = cmp.Or(o.Steps, s.Steps), cmp.Or(o.Rate, s.Rate), o.Prior
	if mlp, ok := o.Network.(net.MLP); ok {
		s.MLP = mlp
	} else {
		s.Network = o.Network
	}
	// The paper waits 50 epochs. On a small table that is so few steps that
	// training often ends on its first plateau.
	const leastPatientSteps = 1000
	s.Patience = max(s.Patience, leastPatientSteps/train.BatchesPerEpoch(rows, s.Batch))
	return s, nil
}
