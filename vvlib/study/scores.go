package study

import (
	"strconv"

	"github.com/vv/vv/vvlib/check"
	"github.com/vv/vv/vvlib/internal/numtext"
	"github.com/vv/vv/vvlib/train"
)

// scoreColumns are the names that scoreValues fills in.
func scoreColumns(metrics []check.Metric) []string {
	var columns []string
	for _, m := range metrics {
		columns = append(columns, m.Name)
	}
	return append(columns, "steps", "best_step")
}

func scoreValues(metrics []check.Metric, scores check.Scores, report train.Report) map[string]string {
	values := map[string]string{"steps": strconv.Itoa(report.Steps), "best_step": strconv.Itoa(report.Best.Step)}
	for _, m := range metrics {
		values[m.Name] = numtext.Format(*m.Of(&scores))
	}
	return values
}
