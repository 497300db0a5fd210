package train

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/shapes"
	. "github.com/gomlx/gomlx/core/graph"

	"github.com/vv/vv/vvlib/net"
)

// Program is a problem on a backend. It compiles once for each size of data,
// and any number of goroutines may run jobs on it at once.
type Program struct {
	problem        Problem
	trained, fixed []net.Spec
	groupOf        []int // For each trained weight.
	size           int   // Trained values in all.
	draws          []draw
	exec           *Exec
}

// NewProgram finds the problem's weights. Close releases what it compiles.
func NewProgram(backend compute.Backend, problem Problem) (*Program, error) {
	problem.Extras = max(problem.Extras, 1) // Backends differ on empty tensors.
	if problem.Groups == nil {
		problem.Groups = []string{""}
	}
	var batch *Batch
	specs, err := net.Declare(backend, func(g *Graph, s net.Scope) {
		rows := Parameter(g, "rows", shapes.Make(dtypes.Float32, problem.Columns, problem.BatchRows))
		batch = &Batch{Rows: rows, Extras: Parameter(g, "extras", shapes.Make(dtypes.Float32, problem.Extras))}
		problem.Loss(s.Training(map[string]*Node{}), batch)
		if problem.ScoreRows > 0 {
			rows = Parameter(g, "held-out", shapes.Make(dtypes.Float32, problem.Columns, problem.ScoreRows))
		}
		if problem.Score != nil {
			problem.Score(s, rows)
		}
	})
	if err != nil {
		return nil, fmt.Errorf("building the model: %w", err)
	}

	p := &Program{problem: problem, draws: batch.draws}
	for _, spec := range specs {
		if spec.Fixed {
			p.fixed = append(p.fixed, spec)
			continue
		}
		group := slices.IndexFunc(problem.Groups, func(g string) bool { return g == "" || strings.HasPrefix(spec.Name, g+"/") })
		if group < 0 {
			return nil, fmt.Errorf("weights %q belong to none of the groups %q", spec.Name, problem.Groups)
		}
		p.trained, p.groupOf = append(p.trained, spec), append(p.groupOf, group)
		p.size += spec.Size()
	}
	if p.exec, err = NewExec(backend, p.chunkGraph); err != nil {
		return nil, err
	}
	return p, nil
}

// Close releases the compiled graphs.
func (p *Program) Close() { p.exec.Finalize() }

// Programs are those of a model that trains in phases.
type Programs []*Program

// NewPrograms is NewProgram for each problem.
func NewPrograms(backend compute.Backend, problems []Problem) (Programs, error) {
	var programs Programs
	for _, problem := range problems {
		program, err := NewProgram(backend, problem)
		if err != nil {
			programs.Close()
			return nil, err
		}
		programs = append(programs, program)
	}
	return programs, nil
}

// Close releases the compiled graphs.
func (all Programs) Close() {
	for _, p := range all {
		p.Close()
	}
}
