package train

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/shapes"
	. "github.com/gomlx/gomlx/core/graph"

	"github.com/vv/vv/vvlib/internal/bind"
	"github.com/vv/vv/vvlib/net"
)

// phase is one problem on a backend.
type phase struct {
	problem        Problem
	trained, fixed []bind.Spec
	groupOf        []int // For each trained weight.
	size           int   // Trained values in all.
	draws          []draw
	exec           *Exec
}

// newPhase finds the problem's weights.
func newPhase(backend compute.Backend, problem Problem) (*phase, error) {
	problem.Extras = max(problem.Extras, 1) // Backends differ on empty tensors.
	if problem.Groups == nil {
		problem.Groups = []string{""}
	}
	var batch *Batch
	specs, err := bind.Declare(backend, func(g *Graph, s net.Scope) {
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

	p := &phase{problem: problem, draws: batch.draws}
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
	if p.exec, err = NewExec(backend, p.chunkGraph); err != nil {
		return nil, err
	}
	return p, nil
}
