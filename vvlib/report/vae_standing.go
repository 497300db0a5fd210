package report

import (
	"fmt"
	"math"

	"github.com/vv/vv/vvlib/internal/numtext"
	"github.com/vv/vv/vvlib/study"
)

// standing compares one row of Table 3 or 10 with the paper's. It is empty where the paper has no such row.
type standing string

const (
	rowAgrees standing = "agrees"
	rowBetter standing = "better"
	rowShort  standing = "short"
)

// How far ours may lie from a published figure, as a share of its size.
const llShare, sampleRMSEShare = 0.03, 0.15

const standingRule = "A row agrees if its LL is within 3% of the published one and its sample RMSE within 15%. " +
	"It is short if either is worse than that, and otherwise better."

func (g grid) standing(dataset, method string) standing {
	if _, printed := printedCells()[cellKey{dataset, method, "ll"}]; !printed {
		return ""
	}
	excess := func(metric string) float64 {
		key := cellKey{dataset, method, metric}
		published := numtext.Parse(printedCells()[key].mean)
		return (g.cells[key].mean - published) / math.Abs(published)
	}
	// Gains are in units of what is allowed.
	llGain, sampleGain := excess("ll")/llShare, -excess("sample_rmse")/sampleRMSEShare
	switch {
	case !(llGain >= -1 && sampleGain >= -1): // So is a row that diverged.
		return rowShort
	case llGain > 1 || sampleGain > 1:
		return rowBetter
	}
	return rowAgrees
}

func vaeHeadline(r *study.Results) string {
	g, counts := summarizeResults(r), map[standing]int{}
	for _, key := range g.keys("ll") {
		counts[g.standing(key.dataset, key.method)]++
	}
	run := counts[rowAgrees] + counts[rowBetter] + counts[rowShort]
	if run == 0 {
		return "The paper has no figures for these images."
	}
	return fmt.Sprintf("Rows of Tables 3 and 10 that were run: %d of %d. "+
		"Agreeing with the paper: %d. Better: %d. Short: %d.",
		run, len(paperNumbers)*len(r.Study.Methods), counts[rowAgrees], counts[rowBetter], counts[rowShort])
}
