package vae

import (
	"fmt"
	"slices"
	"strings"
)

// Method is a way to give pixels a variance.
type Method struct {
	Name  string
	Label string // As the paper prints it.

	new       func(design) learner
	paper     published
	batchNorm bool // Between each hidden layer's affine map and its ELU.
	fanInInit bool // Weights start as in PyTorch, and not as in Keras.

	variance float64 // Of every pixel, where it is fixed.
	prior    precisionPrior
}

// precisionPrior is a V3AE's prior over precisions. Other methods have the zero value.
type precisionPrior struct {
	kind       string  // Its name in prior.Kinds.
	components int     // K, of a mixture.
	leastRate  float64 // Added to the rate β of q(λ|z).
	// drawn says that the components are q at the codes of pseudo-images, and so are random.
	drawn bool
	// trained says that the components are weights of their own.
	trained bool
}

// published is how the authors trained a method.
type published struct {
	batch, epochs, patience int
	rate, clip, minDelta    float64
	// keepsBest says that the best weights are restored even when the epochs run out.
	keepsBest bool
}

// The authors' schedules.
var (
	usualSchedule     = published{batch: 250, epochs: 1000, patience: 50, rate: 5e-5, minDelta: 0.5}
	mixtureSchedule   = published{batch: 125, epochs: 500, patience: 25, rate: 5e-5, minDelta: 0.5, clip: 5}
	detlefsenSchedule = published{batch: 250, epochs: 100, rate: 1e-4, keepsBest: true}
)

// pseudoImages is the number of components of the VAMP priors.
const pseudoImages = 100

// Methods lists the paper's seventeen methods, in its order.
func Methods() []Method {
	plain := func(name, label, kind string) Method {
		return Method{Name: name, Label: label, new: newV3AE, paper: usualSchedule, prior: precisionPrior{kind: kind}}
	}
	mixture := func(name, label string, p precisionPrior) Method {
		p.leastRate = 1e-3
		return Method{Name: name, Label: label, new: newV3AE, paper: mixtureSchedule, prior: p}
	}
	vamp := func(kind string) precisionPrior {
		return precisionPrior{kind: kind, components: pseudoImages, drawn: true}
	}
	return []Method{
		{Name: "fixed-1", Label: "Fixed-Var. VAE (1.0)", new: newFixed, paper: usualSchedule, variance: 1},
		{Name: "fixed-0.001", Label: "Fixed-Var. VAE (0.001)", new: newFixed, paper: usualSchedule, variance: 0.001},
		{Name: "vae", Label: "VAE", new: newJoint, paper: usualSchedule},
		{Name: "vae-bn", Label: "VAE + BN", new: newJoint, paper: usualSchedule, batchNorm: true},
		{Name: "vae-split", Label: "VAE-Split", new: newSplit, paper: usualSchedule},
		{Name: "vae-split-bn", Label: "VAE-Split + BN", new: newSplit, paper: usualSchedule, batchNorm: true},
		{Name: "detlefsen", Label: "Detlefsen", new: newDetlefsen, paper: detlefsenSchedule, fanInInit: true},
		{Name: "map", Label: "MAP-VAE", new: newMAP, paper: usualSchedule},
		{Name: "student", Label: "Student-VAE", new: newStudent, paper: usualSchedule},
		plain("v3ae-vap", "V3AE-VAP", "vap"),
		plain("v3ae-gamma", "V3AE-Gamma", "standard"),
		mixture("v3ae-vamp", "V3AE-VAMP", vamp("vamp")),
		mixture("v3ae-vamp-star", "V3AE-VAMP*", vamp("vamp-star")),
		mixture("v3ae-xvamp", "V3AE-xVAMP", vamp("xvamp")),
		mixture("v3ae-xvamp-star", "V3AE-xVAMP*", vamp("xvamp-star")),
		mixture("v3ae-vbem", "V3AE-VBEM", precisionPrior{kind: "vbem", components: pseudoImages}), // Its grid sets K.
		mixture("v3ae-vbem-star", "V3AE-VBEM*", precisionPrior{kind: "vbem-star", components: 10, trained: true}),
	}
}

// String is the method's name.
func (m Method) String() string { return m.Name }

// Posteriors lists the families that may replace the method's Normal q(z|x). Only a V3AE has any.
func (m Method) Posteriors() []string {
	if !m.isV3AE() {
		return nil
	}
	return posteriorNames()
}

func (m Method) isV3AE() bool { return m.prior.kind != "" }

// methodNamed finds a method, in any letter case.
func methodNamed(name string) (Method, error) {
	methods := Methods()
	i := slices.IndexFunc(methods, func(m Method) bool { return strings.EqualFold(m.Name, name) })
	if i < 0 {
		return Method{}, fmt.Errorf("unknown method %q; the methods are %s", name, listed(methods))
	}
	return methods[i], nil
}

// listed writes the names of a table's rows for a message.
func listed[Row fmt.Stringer](rows []Row) string {
	var names []string
	for _, row := range rows {
		names = append(names, row.String())
	}
	return strings.Join(names, ", ")
}
