package report

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/vv/vv/vvlib"
	"github.com/vv/vv/vvlib/check"
	"github.com/vv/vv/vvlib/internal/numtext"
	"github.com/vv/vv/vvlib/table"
)

// ForCheck reports a model's pooled scores on a table. Its blocks are "scores" and "calibration".
func ForCheck(m *vvlib.Model, source string, scores check.Scores) Document {
	pooled := []vvlib.Diagnosis{{Target: strings.Join(m.Targets(), ", "), Scores: scores}}
	return Document{Title: checkTitle(m), Blocks: []Block{scoresBlock(m, source, pooled), calibrationBlock(pooled)}}
}

// ForTable judges and diagnoses a model on a table, and is then ForJudgement. The scores are those of Model.Check.
func ForTable(m *vvlib.Model, t *table.Table, scores check.Scores) (Document, error) {
	j, err := m.Judge(context.Background(), t)
	if err != nil {
		return Document{}, err
	}
	j.Scores = scores
	err = j.Diagnose(context.Background())
	return ForJudgement(m, j), err
}

// ForJudgement is the page of vv check. Its blocks are "verdict", "scores" and "calibration", then for
// the nth target, from 1, "ranges-n" and "drivers-n" if it has been diagnosed, and last "drift".
// A table without targets has only the first and the last.
func ForJudgement(m *vvlib.Model, j *vvlib.Judgement) Document {
	d := Document{Title: checkTitle(m), Blocks: []Block{verdictBlock(j)}}
	if len(j.Targets) > 0 {
		columns := j.Targets
		if len(j.Targets) > 1 {
			columns = append(slices.Clone(columns), vvlib.Diagnosis{Target: "All, pooled", Scores: j.Scores})
		}
		d.Blocks = append(d.Blocks, scoresBlock(m, j.Source, columns), calibrationBlock(j.Targets))
	}
	for i, diagnosis := range j.Targets {
		if diagnosis.Ranges != nil {
			d.Blocks = append(d.Blocks, rangesBlock(i+1, diagnosis), driversBlock(i+1, diagnosis))
		}
	}
	if j.Drift != nil {
		d.Blocks = append(d.Blocks, driftBlock(j))
	}
	return d
}

func checkTitle(m *vvlib.Model) string {
	return "Checks of the model of " + strings.Join(m.Targets(), ", ")
}

func verdictBlock(j *vvlib.Judgement) Block {
	t := Table{Header: []string{"About", "Status", "Finding", "Evidence"}}
	add := func(about string, findings []check.Finding) {
		for _, f := range findings {
			t.Rows = append(t.Rows, []Cell{{Text: about}, marked(f.Status, f), marked(f.Claim, f), {Text: f.Evidence}})
		}
	}
	add(j.Source, j.Findings)
	for _, d := range j.Targets {
		add(d.Target, d.Findings)
	}
	b := Block{Name: "verdict", Heading: "Verdict: " + j.Verdict(), Text: j.Summary(), Alert: j.Verdict() == check.Fail}
	if t.Rows != nil {
		b.Tables = []Table{t}
	}
	return b
}

// marked is a cell that stands out unless the finding passes.
func marked(text string, f check.Finding) Cell {
	return Cell{Text: text, Bold: f.Status == check.Fail, Alert: f.Status != check.Pass}
}

// scoresBlock has a row for each score, and a column for each target.
func scoresBlock(m *vvlib.Model, source string, targets []vvlib.Diagnosis) Block {
	t := Table{Header: []string{"Score"}}
	for _, d := range targets {
		t.Header = append(t.Header, d.Target)
	}
	t.Header = append(t.Header, "Meaning")
	for _, metric := range check.Metrics() {
		row := []string{metric.Label}
		for _, d := range targets {
			row = append(row, numtext.Brief(*metric.Of(&d.Scores)))
		}
		t.Add(append(row, metric.Meaning)...)
	}
	training, _, _ := strings.Cut(m.Training().String(), "\n") // Its held-out scores would be taken for these.
	text := fmt.Sprintf("On %d rows of %s. The model, by the method %s, was %s.",
		targets[0].Scores.Rows, source, m.Method(), training)
	return Block{Name: "scores", Heading: "Scores", Text: text, Tables: []Table{t}}
}

// ScoresTable has a row for each named model, of which there must be one at least.
func ScoresTable(names []string, scores ...check.Scores) Table {
	t := Table{Header: []string{"Method"}}
	for _, name := range names {
		t.Add(name)
	}
	for _, metric := range scores[0].Metrics() {
		t.Header = append(t.Header, metric.Label)
		for i := range scores {
			t.Rows[i] = append(t.Rows[i], Cell{Text: numtext.Brief(*metric.Of(&scores[i]))})
		}
	}
	return t
}
