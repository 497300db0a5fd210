// Package train is the training loop that every model shares: Adam, held-out
// checks, early stopping, cancellation and progress.
//
// It knows no method. A Problem says what to compute, and is compiled once for
// any number of models. A Job says which rows each step sees.
package train

import (
	. "github.com/gomlx/gomlx/core/graph"
	"gonum.org/v1/gonum/mat"

	"github.com/vv/vv/vvlib/net"
)

// Problem is the part of training that is compiled.
type Problem struct {
	Columns   int // Values in a row of data.
	BatchRows int // The most rows in a batch.
	Extras    int // Values that the job supplies with each batch, such as a temperature.

	// Loss returns one value for each row of the batch.
	Loss func(s net.Scope, batch *Batch) *Node
	// Score maps held-out rows [Columns, n] to [n]; higher is better. It may be nil.
	Score func(s net.Scope, rows *Node) *Node
	// ScoreRows is how many held-out rows Score sees at a time; 0 means all.
	ScoreRows int

	// Groups names the scopes that have an optimiser each. Nil is one for all weights.
	Groups []string
	// Epsilon is Adam's ε, which damps the steps of weights with next to no gradient.
	// It has no default; 10⁻⁷ is usual.
	Epsilon float64
	// Beta2 is the decay of Adam's mean squared gradient. 0 means 0.999.
	Beta2 float64
	// Nesterov has each step look ahead along the momentum, as Nadam does, which allows a higher rate.
	Nesterov bool
	// Whiten takes the correlation of each dense layer's inputs out of its gradient. A step then
	// costs about a third more, and a deep network needs several times fewer. Layers of more than 600 inputs
	// have a lower rate in place of that. The inputs of a layer must not depend on the Extras.
	Whiten bool
	// Decay shrinks every weight by this share of the learning rate, as AdamW does. 0 is no decay.
	Decay float64
	// Averaging, if not 0, is the share that each step takes in a running average of
	// the weights. Checks then score and keep the average, which has none of the steps' jitter.
	Averaging float64
	// ClipValue limits each element of the gradient, and ClipNorm its length. 0 is no limit.
	ClipValue, ClipNorm float64

	// Identity, if not nil, is a comparable value that only equal problems have. On a GPU, programs
	// of equal problems compile once, and jobs that run on them at the same time share their calls.
	Identity any
}

// Step is one update, for a job to fill in. Its slices arrive zeroed, at the
// lengths that the problem sets.
type Step struct {
	Rows    []int32   // Indices of the batch's rows.
	Weights []float32 // The step minimises Σ Weights·Loss, so a zero leaves a place empty.
	Extras  []float32
	Rates   []float64 // The learning rate of each group; zero skips the group.
	Check   bool      // Score the held-out rows after this step.
}

// Job is the training of one model.
type Job struct {
	// Weights are where training starts. Run leaves them as they are.
	Weights net.Weights
	// Seed starts the noise and, with Inputs, initialises what Weights lacks (see net.Init).
	Seed   uint64
	Inputs *mat.Dense

	Train, HeldOut Data

	// Steps is the budget, and Fill describes steps 0 to Steps−1, in order.
	Steps int
	Fill  func(t int, step *Step)

	// A check improves if it beats the best score by more than MinDelta. Training
	// stops after Patience checks in a row that do not; 0 never stops.
	MinDelta float64
	Patience int

	// Checkpoint, if not empty, names a file that Run writes every minute and when
	// it ends, and resumes from. It must belong to this very job.
	Checkpoint string

	// Progress, if not nil, is called several times a second, and every few seconds for a large model.
	Progress func(Progress)
}

// Progress describes a run under way.
type Progress struct {
	Step, Steps int
	BestScore   float64 // −Inf before the first check.
}
