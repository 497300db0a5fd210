package vvlib

import (
	"context"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/vv/vv/vvlib/check"
	"github.com/vv/vv/vvlib/internal/estimator"
	"github.com/vv/vv/vvlib/table"
)

// Check scores the model on the rows of a table that have every target, pooled over targets.
// The scores are only fair on rows that the model was not fitted to. Judge says what they mean.
func (m *Model) Check(t *table.Table) (check.Scores, error) { return m.check(context.Background(), t) }

func (m *Model) check(ctx context.Context, t *table.Table) (check.Scores, error) {
	t, rows, err := m.labelledRows(t)
	if err != nil {
		return check.Scores{}, err
	}
	tally, err := m.tally(ctx, t, rows)
	if err != nil {
		return check.Scores{}, err
	}
	return tally.Scores(), nil
}

// Judge says whether the model holds up on a table, each target apart. On a table
// without targets it says whether the inputs have drifted from those of training.
func (m *Model) Judge(ctx context.Context, t *table.Table) (*Judgement, error) {
	if t.Len() == 0 {
		return nil, fmt.Errorf("%s has no rows to check", t.Source)
	}
	if !m.findsTargets(t) {
		return m.judgeInputs(t)
	}
	t, rows, err := m.labelledRows(t)
	if err != nil {
		return nil, err
	}
	tally, err := m.tally(ctx, t, rows)
	if err != nil {
		return nil, err
	}
	j := &Judgement{
		Source: t.Source, Rows: t.Len(), Scores: tally.Scores(),
		Findings:  slices.Concat(m.overlap(rows), fewRows(t.Len())),
		Drift:     m.drift(rows.Inputs, check.Warn), // The outcomes show whether it has done harm.
		Surprises: m.surprises(t, rows.Inputs),
		model:     m, table: t, values: rows,
	}
	for target, name := range m.Targets() {
		findings := tally.Findings(target, len(rows.Targets))
		j.Targets = append(j.Targets, Diagnosis{Target: name, Scores: tally.ScoresOf(target), Findings: findings})
	}
	return j, nil
}

func (m *Model) judgeInputs(t *table.Table) (*Judgement, error) {
	inputs, err := m.description.Schema.InputValues(t)
	if err != nil {
		return nil, err
	}
	if m.description.Profile == nil {
		return nil, fmt.Errorf("%s has no values of %q to score, and %w; fit it again to measure drift",
			t.Source, m.Targets(), errNoProfile)
	}
	return &Judgement{
		Source: t.Source, Rows: t.Len(), Findings: fewRows(t.Len()),
		Drift: m.drift(inputs, check.Fail), Surprises: m.surprises(t, inputs), model: m,
	}, nil
}

// findsTargets reports whether any cell of any target is filled.
func (m *Model) findsTargets(t *table.Table) bool {
	schema := m.description.Schema
	for target := range schema.Targets {
		found, err := schema.Find(t, schema.Targets[target:target+1])
		for row := 0; err == nil && row < t.Len(); row++ {
			if !t.Columns[found[0]].Missing(row) {
				return true
			}
		}
	}
	return false
}

// labelledRows keeps the rows that have every target, and reads their values.
func (m *Model) labelledRows(t *table.Table) (*table.Table, estimator.Rows, error) {
	t, err := m.description.Schema.Labelled(t)
	if err != nil {
		return nil, estimator.Rows{}, err
	}
	rows, err := readRows(m.description.Schema, t)
	return t, rows, err
}

func (m *Model) tally(ctx context.Context, t *table.Table, rows estimator.Rows) (*check.Tally, error) {
	tally := check.NewTally(m.description.Training.Seed)
	tally.Constants = m.constants(rows)
	err := m.predictBlocks(ctx, t, rows.Inputs, func(start int, block predictions) {
		outcomes := make([][]float64, len(block))
		for i := range outcomes {
			outcomes[i] = rows.Targets.Row(start + i)
		}
		tally.AddRows(block, outcomes)
	})
	return tally, err
}

// constants are what a model must beat: each target's training average, or failing that the table's own.
func (m *Model) constants(rows estimator.Rows) (averages []float64) {
	if m.description.Profile != nil {
		return m.description.Profile.TargetMeans
	}
	for _, outcomes := range rows.Targets {
		averages = append(averages, stat.Mean(outcomes, nil))
	}
	return averages
}

// overlap has a finding if the rows are training rows, or may be.
func (m *Model) overlap(rows estimator.Rows) []check.Finding {
	const advice = "a model flatters itself on rows that it was fitted to, so check it on others"
	f := check.Finding{Name: "overlap", Status: check.Fail, Evidence: advice}
	if m.description.Profile == nil {
		training := m.description.Training
		if rows.Len() != training.Rows && rows.Len() != training.Rows+training.HeldOutRows {
			return nil
		}
		f.Status, f.Claim = check.Warn, "this may be the training table, since it has as many rows"
		return []check.Finding{f}
	}
	f.Value = m.description.Profile.Overlap(rows.Inputs, rows.Targets)
	switch f.Value {
	case 0:
		return nil
	case 1:
		f.Claim = "these rows are from the training table"
	default:
		f.Claim = fmt.Sprintf("about %.0f%% of these rows are from the training table", 100*f.Value)
	}
	return []check.Finding{f}
}

// fewRows has a finding if a pass would mean little.
func fewRows(rows int) []check.Finding {
	const enough = 30 // With fewer, even intervals that cover 70% usually pass for 90% ones.
	if rows >= enough {
		return nil
	}
	return []check.Finding{{
		Name: "rows", Status: check.Warn, Value: float64(rows),
		Claim:    "there are too few rows to show any but gross faults",
		Evidence: fmt.Sprintf("the table has %d, and a few hundred would serve", rows),
	}}
}
