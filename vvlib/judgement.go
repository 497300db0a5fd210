package vvlib

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/gomlx/compute/support/xslices"

	"github.com/vv/vv/vvlib/check"
	"github.com/vv/vv/vvlib/internal/estimator"
	"github.com/vv/vv/vvlib/internal/results"
	"github.com/vv/vv/vvlib/table"
)

// Judgement is what Model.Judge finds on a table. Start from Verdict and Summary.
type Judgement struct {
	Source string
	// Rows counts those that were judged: the rows with every target, or all if there are no targets.
	Rows int
	// Findings are about the table: "overlap" if it has training rows, and "rows" if it has too few.
	Findings []check.Finding
	// Scores are pooled, and Targets has each target apart. Both are empty on a table without targets.
	Scores  check.Scores
	Targets []Diagnosis
	// Drift has a finding for each input, by its name, the farthest from training first. Its value is a
	// distance from 0 to 1. Drift is a failure only where there are no targets to judge by.
	Drift     []check.Finding
	Surprises []Surprise

	model  *Model
	table  *table.Table
	values estimator.Rows
}

// Verdict is the worst status of any finding: check.Pass, check.Warn or check.Fail.
func (j *Judgement) Verdict() string {
	all := slices.Concat(j.Findings, j.Drift)
	for _, d := range j.Targets {
		all = append(all, d.Findings...)
	}
	return worstStatus(all)
}

func worstStatus(findings []check.Finding) string {
	for _, status := range []string{check.Fail, check.Warn} {
		if len(withStatus(findings, status)) > 0 {
			return status
		}
	}
	return check.Pass
}

func withStatus(findings []check.Finding, status string) []check.Finding {
	return slices.DeleteFunc(slices.Clone(findings), func(f check.Finding) bool { return f.Status != status })
}

// Summary gives the reasons for the verdict, in plain sentences.
func (j *Judgement) Summary() string {
	var sentences []string
	for _, f := range j.Findings {
		sentences = append(sentences, sentence(f.Claim))
	}
	for _, d := range j.Targets {
		sentences = append(sentences, fmt.Sprintf("For %q, %s.", d.Target, d.summary()))
	}
	drifted := j.Drifted()
	switch {
	case len(drifted) > 0:
		sentences = append(sentences, summarizeDrift(drifted, len(j.Drift)))
	case len(j.Targets) == 0:
		sentences = append(sentences, "No input has drifted from training.")
	}
	if len(j.Targets) == 0 && j.model != nil {
		targets := inWords(xslices.Map(j.model.Targets(), strconv.Quote))
		sentences = append(sentences, "Nothing was scored, since the table has no values of "+targets+".")
	}
	return strings.Join(sentences, " ")
}

// Drifted keeps the findings of Drift that do not pass.
func (j *Judgement) Drifted() []check.Finding {
	return slices.Concat(withStatus(j.Drift, check.Fail), withStatus(j.Drift, check.Warn))
}

func summarizeDrift(drifted []check.Finding, inputs int) string {
	const mostNamed = 5
	var names []string
	for _, f := range drifted[:min(len(drifted), mostNamed)] {
		names = append(names, strconv.Quote(f.Name))
	}
	if len(drifted) > mostNamed {
		names = append(names, fmt.Sprint(len(drifted)-mostNamed, " more"))
	}
	return fmt.Sprintf("Inputs unlike those of training, %d of %d: %s.", len(drifted), inputs, inWords(names))
}

// summary has what fails and what warns, or else what holds.
func (d Diagnosis) summary() string {
	var claims []string
	for _, f := range slices.Concat(withStatus(d.Findings, check.Fail), withStatus(d.Findings, check.Warn)) {
		claims = append(claims, f.Claim)
	}
	if worstStatus(d.Findings) == check.Fail {
		return inWords(claims)
	}
	const sound = "the intervals hold and the mean has no bias that matters"
	if len(claims) > 0 {
		return sound + ", but " + inWords(claims)
	}
	return "the model beats a constant, " + sound
}

// inWords lists "a, b and c".
func inWords(items []string) string {
	last := len(items) - 1
	if last == 0 {
		return items[0]
	}
	return strings.Join(items[:last], ", ") + " and " + items[last]
}

// sentence takes a claim, whose first character is ASCII.
func sentence(claim string) string { return strings.ToUpper(claim[:1]) + claim[1:] + "." }

// String opens with the verdict, and goes on to the findings and the scores.
func (j *Judgement) String() string {
	const mostDrifted = 20
	var b strings.Builder
	fmt.Fprintf(&b, "Verdict: %s. %s\n", j.Verdict(), j.Summary())
	writeFindings(&b, "The table", j.Findings)
	for _, d := range j.Targets {
		writeFindings(&b, fmt.Sprintf("Target %q, on %d rows", d.Target, j.Rows), d.Findings)
	}
	drifted := j.Drifted()
	writeFindings(&b, fmt.Sprintf("Inputs, on %d rows", j.Rows), drifted[:min(len(drifted), mostDrifted)])
	if len(j.Targets) > 0 {
		j.writeScores(&b)
	}
	return strings.TrimSuffix(b.String(), "\n")
}

func writeFindings(b *strings.Builder, heading string, findings []check.Finding) {
	if len(findings) > 0 {
		fmt.Fprintf(b, "\n%s:\n", heading)
	}
	for _, f := range findings {
		status := f.Status
		if status != check.Pass {
			status = strings.ToUpper(status)
		}
		fmt.Fprintf(b, "  %s  %s\n", status, sentence(f.String()))
	}
}

// writeScores has a line for each score, and a column for each target.
func (j *Judgement) writeScores(b *strings.Builder) {
	b.WriteString("\n")
	columns := tabwriter.NewWriter(b, 0, 0, 2, ' ', 0)
	defer columns.Flush()
	fmt.Fprint(columns, "Score")
	for _, d := range j.Targets {
		fmt.Fprintf(columns, "\t%q", d.Target)
	}
	fmt.Fprintln(columns, "\tMeaning")
	for _, metric := range check.Metrics() {
		fmt.Fprint(columns, metric.Label)
		for _, d := range j.Targets {
			fmt.Fprintf(columns, "\t%.4g", *metric.Of(&d.Scores))
		}
		fmt.Fprintf(columns, "\t%s\n", metric.Meaning)
	}
}

// MarshalJSON writes one object: the verdict and summary, the pooled scores, and then the details.
func (j *Judgement) MarshalJSON() ([]byte, error) {
	var scores any = j.Scores
	if len(j.Targets) == 0 {
		scores = map[string]int{"rows": j.Rows}
	}
	type verdict struct {
		Verdict string `json:"verdict"`
		Summary string `json:"summary"`
	}
	type details struct {
		Findings []check.Finding `json:"findings"`
		Targets  []Diagnosis     `json:"targets"`
		Drift    []check.Finding `json:"drift"`
	}
	return results.MarshalJoined(verdict{j.Verdict(), j.Summary()}, scores, details{j.Findings, j.Targets, j.Drift})
}
