package profile_test

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gomlx/compute/support/xslices"
	"gonum.org/v1/gonum/stat"

	"github.com/vv/vv/vvlib/internal/profile"
	"github.com/vv/vv/vvlib/internal/random"
	"github.com/vv/vv/vvlib/internal/vvtest"
)

// The inputs that generate makes.
const (
	normal = iota
	correlated
	skewed
	category
	gappy
	inputCount
)

func generate(rows int, seed uint64) (inputs, targets [][]float64) {
	rng := random.Stream(seed, "rows")
	inputs, targets = make([][]float64, inputCount), make([][]float64, 1)
	for range rows {
		x := rng.NormFloat64()
		row := []float64{x, x + 0.2*rng.NormFloat64(), rng.ExpFloat64(), float64(rng.IntN(4)), rng.Float64()}
		if rng.Float64() < 0.25 {
			row[gappy] = math.NaN()
		}
		for i, cell := range row {
			inputs[i] = append(inputs[i], cell)
		}
		targets[0] = append(targets[0], x+rng.NormFloat64())
	}
	return inputs, targets
}

// stored makes a profile, and passes it through JSON as a model file does.
func stored(t *testing.T, inputs, targets [][]float64) *profile.Profile {
	t.Helper()
	var p profile.Profile
	vvtest.OK(t, json.Unmarshal(vvtest.Must(json.Marshal(profile.New(inputs, targets, 1)))(t), &p))
	vvtest.OK(t, p.Validate(len(inputs), len(targets)))
	return &p
}

func TestTheBackgroundResemblesTheRowsAndHoldsNone(t *testing.T) {
	inputs, targets := generate(100, 1) // So few that every cell is a cut, and could be given away.
	background := stored(t, inputs, targets).Backgrounds(1, 16)[0]
	column := func(input int) []float64 {
		return xslices.Map(background, func(row []float64) float64 { return row[input] })
	}
	for _, input := range []int{normal, skewed, category} {
		vvtest.Near(t, "mean", stat.Mean(column(input), nil), stat.Mean(inputs[input], nil), 0.05)
	}
	if r := stat.Correlation(column(normal), column(correlated), nil); r < 0.7 {
		t.Errorf("the correlation of 0.98 became %.2f", r)
	}
	vvtest.Near(t, "cells present", float64(len(slices.DeleteFunc(column(gappy), math.IsNaN))), 12, 1)
	for _, made := range background {
		row := slices.Index(inputs[normal], made[normal])
		if made[correlated] == inputs[correlated][row] && made[skewed] == inputs[skewed][row] {
			t.Errorf("the background gives away row %d", row)
		}
	}
}

func TestFreshRowsDoNotDrift(t *testing.T) {
	const trials, falseAlarm = 200, 0.05
	inputs, targets := generate(3000, 1)
	p, alarms := stored(t, inputs, targets), 0
	for trial := range trials {
		fresh, _ := generate(100, uint64(2+trial))
		for _, s := range []profile.Shift{
			p.Inputs[gappy].ShiftOfNumbers(fresh[gappy], falseAlarm),
			p.Inputs[category].ShiftOfCategories(fresh[category], falseAlarm),
		} {
			if s.Distance > s.Chance {
				alarms++
			}
		}
	}
	if alarms > 2*trials*falseAlarm {
		t.Errorf("%d false alarms in %d", alarms, 2*trials)
	}
}

func TestAShiftIsMeasuredAndNamed(t *testing.T) {
	inputs, targets := generate(20_000, 1)
	p := stored(t, inputs, targets)
	fresh, _ := generate(20_000, 2)

	moved := p.Inputs[normal].ShiftOfNumbers(xslices.Map(fresh[normal], func(x float64) float64 { return x + 1 }), 0.01)
	vvtest.Near(t, "distance of N(1, 1) from N(0, 1)", moved.Distance, math.Erf(0.5/math.Sqrt2), 0.02)
	vvtest.Near(t, "place of the widest gap", moved.Cut, 0.5, 0.25)

	gaps := p.Inputs[normal].ShiftOfNumbers([]float64{math.NaN(), 0}, 0.01)
	if gaps.Cells != profile.Missing || gaps.Before != 0 || gaps.After != 0.5 {
		t.Errorf("missing cells gave %+v", gaps)
	}

	onlyTwo := p.Inputs[category].ShiftOfCategories(slices.Repeat([]float64{2}, 100), 0.01)
	vvtest.Near(t, "total variation", onlyTwo.Distance, 0.75, 0.01)
	if onlyTwo.Cells != profile.Equal || onlyTwo.Cut != 2 || onlyTwo.Distance < onlyTwo.Chance {
		t.Errorf("one category gave %+v", onlyTwo)
	}

	constant := stored(t, [][]float64{{5, 5, 5}}, nil).Inputs[0]
	vvtest.Near(t, "distance of a lower constant", constant.ShiftOfNumbers([]float64{3}, 0.01).Distance, 1, 0)
}

func TestOverlapRecognisesTrainingRows(t *testing.T) {
	part := func(columns [][]float64, first, end int) [][]float64 {
		return xslices.Map(columns, func(c []float64) []float64 { return c[first:end] })
	}
	for _, rows := range []int{1000, 140_000} { // In the larger, only some rows set a bit.
		inputs, targets := generate(rows+1000, 1)
		p := stored(t, part(inputs, 0, rows), part(targets, 0, rows))
		overlap := func(first, end int) float64 { return p.Overlap(part(inputs, first, end), part(targets, first, end)) }
		vvtest.Near(t, "overlap of the table", overlap(0, rows), 1, 0)
		vvtest.Near(t, "overlap of its first rows", overlap(0, 60), 1, 1e-9)
		vvtest.Near(t, "overlap of a half", overlap(rows-1000, rows+1000), 0.5, 0.1)
		vvtest.Near(t, "overlap of fresh rows", overlap(rows, rows+1000), 0, 0)
	}
}

func TestRowsThatRepeatByNatureAreNoOverlap(t *testing.T) {
	grades := func(seed uint64) (inputs, targets [][]float64) {
		inputs, targets = generate(2000, seed)
		return inputs[category:gappy], [][]float64{xslices.Map(targets[0], math.Round)}
	}
	inputs, targets := grades(1)
	p := stored(t, inputs, targets)
	vvtest.Near(t, "overlap of fresh rows", p.Overlap(grades(2)), 0, 0)
	vvtest.Near(t, "overlap of the table", p.Overlap(grades(1)), 1, 0)
}

func TestADamagedProfileIsRefused(t *testing.T) {
	inputs, targets := generate(30, 1)
	for _, damage := range []func(*profile.Profile){
		func(p *profile.Profile) { p.Inputs[0].Cuts = nil },
		func(p *profile.Profile) { p.Blends[3] = nil },
		func(p *profile.Profile) { p.Fingerprint.Stride = 0 },
		func(p *profile.Profile) { p.TargetMeans = nil },
	} {
		p := stored(t, inputs, targets)
		damage(p)
		vvtest.Fails(t, p.Validate(inputCount, 1), "damaged")
	}
}

func TestNewCategoriesAreNoDriftWhereManyAreRare(t *testing.T) {
	zipf, indices := rand.NewZipf(random.Stream(1, "codes"), 1.1, 1, 1e6), map[uint64]float64{}
	var training, fresh []float64
	for range 10_000 {
		code := zipf.Uint64()
		if _, known := indices[code]; !known {
			indices[code] = float64(len(indices))
		}
		training = append(training, indices[code])
	}
	for range 10_000 {
		index, known := indices[zipf.Uint64()]
		if !known {
			index = math.NaN()
		}
		fresh = append(fresh, index)
	}
	h := stored(t, [][]float64{training}, nil).Inputs[0]
	if s := h.ShiftOfCategories(fresh, 0.01); s.Distance > s.Chance {
		t.Errorf("fresh rows gave %+v", s)
	}
	allNew := h.ShiftOfCategories(slices.Repeat([]float64{math.NaN()}, 1000), 0.01)
	vvtest.Near(t, "distance of new categories alone", allNew.Distance, 0.7, 0.02)
}
