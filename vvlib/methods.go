package vvlib

import (
	"fmt"
	"strings"

	"github.com/gomlx/compute/support/xslices"

	"github.com/vv/vv/vvlib/ensemble"
	"github.com/vv/vv/vvlib/internal/estimator"
	"github.com/vv/vv/vvlib/regress"
)

// DefaultMethod is the calibrated ensemble.
const DefaultMethod = "ensemble"

// method is a row of the table of methods.
type method struct {
	name       string
	takesParts bool // Whether the user may bring a prior or a network.
	takesKinds bool // Whether its distributions can have bounds, heaps and whole values.
	estimator  func(Options) estimator.Estimator
}

func methods() []method {
	all := []method{{name: DefaultMethod, takesKinds: true, estimator: func(o Options) estimator.Estimator {
		return ensemble.Estimator{Steps: o.Steps, Rate: o.Rate, Adjust: o.Adjust, Kinds: o.Kinds}
	}}}
	for _, m := range append(regress.Methods(), regress.LaterMethods()...) {
		all = append(all, method{name: m.Name, takesParts: true, estimator: func(o Options) estimator.Estimator {
			return regress.Estimator{Method: m.Name, Steps: o.Steps, Rate: o.Rate, Prior: o.Prior, Network: o.Network}
		}})
	}
	return all
}

// estimatorFor returns the method that the options ask for, with its settings.
func estimatorFor(o Options) (name string, e estimator.Estimator, err error) {
	m, err := methodNamed(o.method())
	if err != nil {
		return "", nil, err
	}
	if !m.takesParts && (o.Prior != nil || o.Network != nil) {
		return "", nil, fmt.Errorf("the %s has no prior or network to replace; name a method such as vbem-star", m.name)
	}
	if !m.takesKinds && o.Kinds != nil {
		return "", nil, fmt.Errorf("method %s predicts real numbers, whatever the target's kind; use the ensemble", m.name)
	}
	return m.name, m.estimator(o), nil
}

// Methods lists the names that Options.Method takes.
func Methods() []string {
	return xslices.Map(methods(), func(m method) string { return m.name })
}

// methodNamed finds a method, in any letter case.
func methodNamed(name string) (method, error) {
	for _, m := range methods() {
		if strings.EqualFold(m.name, name) {
			return m, nil
		}
	}
	return method{}, fmt.Errorf("unknown method %q; the methods are %s", name, strings.Join(Methods(), ", "))
}
