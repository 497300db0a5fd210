package regress

import (
	"context"
	"fmt"
	"strings"

	. "github.com/gomlx/gomlx/core/graph"

	"github.com/vv/vv/vvlib/internal/estimator"
	"github.com/vv/vv/vvlib/net"
	"github.com/vv/vv/vvlib/prior"
	"github.com/vv/vv/vvlib/train"
)

// Method is a way to learn a predictive distribution.
type Method struct {
	Name  string
	Label string // As the paper prints it.

	adjust func(*Settings) // Departures from the common defaults; may be nil.
	new    func(design) learner
}

// Methods lists the paper's eleven methods, in its order.
func Methods() []Method {
	methods := []Method{
		{Name: "detlefsen", Label: "Detlefsen", adjust: detlefsenDefaults, new: newDetlefsen},
		{Name: "normal", Label: "Normal", new: func(d design) learner { return normal{d} }},
		{Name: "student", Label: "Student", new: func(d design) learner { return student{d} }},
	}
	for _, kind := range prior.Kinds() {
		methods = append(methods, Method{Name: kind.Name, Label: kind.Label, new: func(d design) learner {
			return newGammaNormal(d, kind)
		}})
	}
	return methods
}

// methodNamed finds a method, in any letter case.
func methodNamed(name string) (Method, error) {
	var names []string
	for _, m := range append(Methods(), LaterMethods()...) {
		if strings.EqualFold(m.Name, name) {
			return m, nil
		}
		names = append(names, m.Name)
	}
	return Method{}, fmt.Errorf("unknown method %q; the methods are %s", name, strings.Join(names, ", "))
}

// learner is a method at a given size.
type learner interface {
	// predict builds the predictive distribution at x [inputs, rows].
	predict(s net.Scope, x *Node) forecast
	// phases are trained in order, each from the state that the last one left.
	phases() []phase
}

// phase is one problem, and how a run walks through it.
type phase struct {
	problem train.Problem
	course  func(ctx context.Context, run Run, data train.Data) (course, error)
}

// course is the steps of one phase of one run.
type course struct {
	steps int
	fill  func(t int, step *train.Step)
}

func (c course) plan(job *train.Job) error {
	job.Steps, job.Fill = c.steps, c.fill
	return nil
}

// design is what every learner is built from.
type design struct {
	Settings
	estimator.Shape
}

func newLearner(settings Settings, shape estimator.Shape) (learner, error) {
	method, err := methodNamed(settings.Method)
	if err != nil {
		return nil, err
	}
	l := method.new(design{settings, shape})
	if _, takesPrior := l.(gammaNormal); settings.Prior != nil && !takesPrior {
		return nil, fmt.Errorf("method %s has no prior to replace", method.Name)
	}
	return l, nil
}

// function is the named network's output at x, [targets, rows].
func (d design) function(s net.Scope, name string, x *Node) *Node {
	return d.network().Apply(s.In(name), x, d.Targets)
}

// split parts rows [inputs+targets, n] into inputs and targets.
func (d design) split(rows *Node) (x, y *Node) {
	return Slice(rows, AxisRange(0, d.Inputs)), Slice(rows, AxisRangeToEnd(d.Inputs))
}
