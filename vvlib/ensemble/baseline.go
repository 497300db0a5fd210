package ensemble

import (
	"context"
	"slices"

	"github.com/gomlx/compute/support/xslices"
	"gonum.org/v1/gonum/floats"

	"github.com/vv/vv/vvlib/internal/additive"
	"github.com/vv/vv/vvlib/internal/encode"
	"github.com/vv/vv/vvlib/internal/parallel"
	"github.com/vv/vv/vvlib/internal/random"
)

// baseline is the simple part of one target's prediction, fitted on one fold's training rows.
type baseline struct {
	// Plane, if not nil, has a slope for each feature and then an intercept. It takes the place of the effects.
	Plane []float64 `json:"plane,omitempty"`
	// Effects has, for each factor, the effect of each level. Trust has the share of that level's own rows in it.
	// Both are empty for a factor of no effect.
	Effects [][]float32 `json:"effects"`
	Trust   [][]float32 `json:"trust"`
}

func (b *baseline) valid(factors []factor, features int) bool {
	if (b.Plane != nil && len(b.Plane) != features+1) || len(b.Effects) != len(factors) || len(b.Trust) != len(factors) {
		return false
	}
	for i, f := range factors {
		if n := len(b.Effects[i]); n != len(b.Trust[i]) || (n != 0 && n != f.Count) {
			return false
		}
	}
	return true
}

// extrasOfFactor is the number of inputs that a shown factor gives the networks: its effect and its trust.
const extrasOfFactor = 2

// extras is the number of inputs that one target's baseline gives the networks.
func extras(factors []factor) (n int) {
	for _, f := range factors {
		if f.Shown {
			n += extrasOfFactor
		}
	}
	return n
}

// effectAt looks a row's level up, and gives its effect and trust.
type effectAt func(factor int) (effect, trust float32)

func (b *baseline) effectOf(factor int, level int32) (effect, trust float32) {
	if level == additive.NoLevel || len(b.Effects[factor]) == 0 {
		return 0, 0
	}
	return b.Effects[factor][level], b.Trust[factor][level]
}

// at returns the baseline of one row, and writes the row's extras.
func (b *baseline) at(factors []factor, features []float64, lookUp effectAt, extras []float64) (offset float64) {
	const gain = 3 // Effects are a fraction of z's std, and inputs should have a std near 1.
	for i := range factors {
		effect, trust := lookUp(i)
		if factors[i].Added {
			offset += float64(effect)
		}
		if factors[i].Shown {
			extras[0], extras[1] = gain*float64(effect), float64(trust)
			extras = extras[extrasOfFactor:]
		}
	}
	if b.Plane != nil {
		slopes, intercept := b.Plane[:len(features)], b.Plane[len(features)]
		return intercept + floats.Dot(slopes, features)
	}
	return offset
}

// start is a baseline as its fold's members see it in training.
type start struct {
	*baseline
	levels [][]int32 // [factors][rows]
	// A small level's effect is mostly its own rows' noise. So each training row gets that effect from
	// one of these baselines, which were each fitted without a part of the rows, and partOf says which.
	withoutPart []baseline
	partOf      []uint8
	large       [][]bool // [factors][levels]
}

func (s *start) lookUp(row int) effectAt {
	return func(factor int) (effect, trust float32) {
		level, from := s.levels[factor][row], s.baseline
		if part := s.partOf[row]; level != additive.NoLevel && part != noPart && !s.large[factor][level] {
			from = &s.withoutPart[part]
		}
		return from.effectOf(factor, level)
	}
}

const parts, noPart = 5, 255

// fitBaselines fits one for each fold and target.
func (f *fitting) fitBaselines(ctx context.Context) error {
	levels := xslices.Map(f.Factors, func(factor factor) []int32 { return factor.Levels(f.task.Inputs) })
	f.starts = make([][]start, len(f.task.Folds))
	for i := range f.Targets {
		f.Targets[i].Baselines = make([]baseline, len(f.task.Folds))
	}
	return parallel.Chunks(len(f.task.Folds), 1, func(fold, _ int) error {
		weights := f.weightsWithout(xslices.Iota(0, f.task.Len()), f.task.Folds[fold])
		for i := range f.Targets {
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
			s := start{baseline: &f.Targets[i].Baselines[fold], levels: levels}
			f.fitEffects(&s, f.points[i], weights, f.gates[fold])
			s.Plane = f.closePlane(f.points[i], weights)
			f.starts[fold] = append(f.starts[fold], s)
		}
		return nil
	})
}

// fitEffects fits the factors' effects beside curves of the numbers, so that a level is not
// credited with what its rows' numbers explain.
func (f *fitting) fitEffects(s *start, z, weights, gates []float64) {
	const largeLevel = 50 // Rows. One of them hardly moves the effect.
	if len(f.Factors) == 0 {
		return
	}
	effects := f.newEffects(s.levels)
	var terms []additive.Term
	for _, input := range f.Used {
		c := &f.task.Schema.Inputs[input]
		if c.Kind != encode.Category && gates[input] == 1 && !f.isAdded(input) && !f.Forecast.drifts(input) {
			terms = append(terms, termOf(c, f.task.Inputs[input]))
		}
	}
	left := slices.Clone(z)
	additive.Fit(append(terms, asTerms(effects)...), additive.Residuals{Values: left, Weights: weights})
	*s.baseline = baselineOf(effects)
	for i, e := range effects {
		e.Restore(left)
		rows := make([]int, len(e.Means))
		for row, level := range s.levels[i] {
			if level != additive.NoLevel && weights[row] > 0 {
				rows[level]++
			}
		}
		s.large = append(s.large, xslices.Map(rows, func(n int) bool { return n >= largeLevel }))
	}

	s.partOf = f.dealParts(weights)
	for part := range uint8(parts) {
		others := slices.Clone(weights)
		for row := range others {
			if s.partOf[row] == part {
				others[row] = 0
			}
		}
		effects := f.newEffects(s.levels)
		additive.Fit(asTerms(effects), additive.Residuals{Values: slices.Clone(left), Weights: others})
		s.withoutPart = append(s.withoutPart, baselineOf(effects))
	}
}

func (f *fitting) isAdded(input int) bool {
	return slices.ContainsFunc(f.Factors, func(factor factor) bool { return factor.Added && factor.Inputs[0] == input })
}

func (f *fitting) newEffects(levels [][]int32) (effects []*additive.Effects) {
	for i, factor := range f.Factors {
		effects = append(effects, additive.NewEffects(levels[i], factor.Count))
	}
	return effects
}

func asTerms(effects []*additive.Effects) []additive.Term {
	return xslices.Map(effects, func(e *additive.Effects) additive.Term { return e })
}

func baselineOf(effects []*additive.Effects) (b baseline) {
	for _, e := range effects {
		if slices.Max(e.Trust) == 0 {
			b.Effects, b.Trust = append(b.Effects, nil), append(b.Trust, nil)
		} else {
			b.Effects, b.Trust = append(b.Effects, e.Means), append(b.Trust, e.Trust)
		}
	}
	return b
}

// dealParts deals the training rows to the parts at random, each with its copies or its group.
func (f *fitting) dealParts(weights []float64) []uint8 {
	rng := random.Stream(f.task.Seed, "parts")
	partOf := make([]uint8, len(weights))
	for row := range partOf {
		switch {
		case weights[row] == 0:
			partOf[row] = noPart
		case f.task.Units != nil && f.task.Units[row] < row:
			partOf[row] = partOf[f.task.Units[row]]
		default:
			partOf[row] = uint8(rng.IntN(parts))
		}
	}
	return partOf
}
