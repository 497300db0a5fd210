package train

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/shapes"
	. "github.com/gomlx/gomlx/core/graph"

	"github.com/vv/vv/vvlib/backend"
	"github.com/vv/vv/vvlib/internal/bind"
	"github.com/vv/vv/vvlib/net"
)

// phase is one problem on a backend.
type phase struct {
	problem Problem
	device  compute.Backend
	// onGPU has the device draw the noise, and jobs that run at the same time share their calls.
	onGPU bool

	trained, fixed []bind.Spec
	groupOf        []int // For each trained weight.
	size           int   // Trained values in all.
	draws          []draw
	whitened       []bind.Spec // Those of the trained weights whose gradients are whitened.
	isWide         []bool      // For each trained weight: whether it is a layer too wide to whiten.
	exec, whitener *Exec

	// These are guarded by the lock of open.
	users   int                // Programs, and runs that have not ended.
	convoys map[string]*convoy // By the shapes of their jobs' data.
}

// isGPU is a variable so that tests can take a GPU's path on a CPU.
var isGPU = func(device compute.Backend) bool { return backend.Name(device) == "xla:cuda" }

// open lists the phases that programs share: those on a GPU whose problem has an Identity.
var open struct {
	sync.Mutex
	phases []*phase
}

// openPhase returns a phase for the problem, which the caller must release.
func openPhase(device compute.Backend, problem Problem) (*phase, error) {
	if problem.Identity == nil || !isGPU(device) {
		return newPhase(device, problem)
	}
	open.Lock()
	defer open.Unlock()
	for _, p := range open.phases {
		if p.device == device && p.problem.Identity == problem.Identity {
			p.users++
			return p, nil
		}
	}
	p, err := newPhase(device, problem)
	if err == nil {
		open.phases = append(open.phases, p)
	}
	return p, err
}

// release frees the compiled graphs once their last user has gone.
func (p *phase) release() {
	open.Lock()
	defer open.Unlock()
	p.users--
	if p.users == 0 {
		open.phases = slices.DeleteFunc(open.phases, func(other *phase) bool { return other == p })
		p.exec.Finalize()
		p.whitener.Finalize()
	}
}

// newPhase traces the problem to find its weights and its draws.
func newPhase(device compute.Backend, problem Problem) (*phase, error) {
	problem.Extras = max(problem.Extras, 1) // Backends differ on empty tensors.
	if problem.Groups == nil {
		problem.Groups = []string{""}
	}
	var batch Batch
	layers := map[string]bool{}
	noteLayer := func(name string, _ *Node) { layers[name] = true }
	specs, err := bind.Declare(device, func(g *Graph, s net.Scope) {
		input := func(name string, dims ...int) *Node { return Parameter(g, name, shapes.Make(dtypes.Float32, dims...)) }
		batch.Rows, batch.Extras = input("rows", problem.Columns, problem.BatchRows), input("extras", problem.Extras)
		problem.Loss(watched(s, noteLayer), &batch)
		if problem.Score != nil {
			problem.Score(s, input("held-out", problem.Columns, cmp.Or(problem.ScoreRows, problem.BatchRows)))
		}
	})
	if err != nil {
		return nil, fmt.Errorf("building the model: %w", err)
	}

	p := &phase{problem: problem, device: device, onGPU: isGPU(device), draws: batch.draws}
	p.users, p.convoys = 1, map[string]*convoy{}
	for _, spec := range specs {
		if spec.Fixed {
			p.fixed = append(p.fixed, spec)
			continue
		}
		holdsSpec := func(group string) bool { return group == "" || strings.HasPrefix(spec.Name, group+"/") }
		group := slices.IndexFunc(problem.Groups, holdsSpec)
		if group < 0 {
			return nil, fmt.Errorf("weights %q belong to none of the groups %q", spec.Name, problem.Groups)
		}
		p.trained, p.groupOf = append(p.trained, spec), append(p.groupOf, group)
		p.size += spec.Size()
	}
	if len(p.trained) == 0 {
		return nil, errors.New("the model has no weights to train")
	}
	p.planWhitening(layers)
	if p.whitener, err = NewExec(device, p.whiteningGraph); err != nil {
		return nil, err
	}
	p.exec, err = NewExec(device, p.chunkGraph)
	return p, err
}
