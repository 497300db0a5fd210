package report

import (
	"encoding/csv"
	"io"
	"strconv"

	"github.com/vv/vv/vvlib/check"
	"github.com/vv/vv/vvlib/internal/numtext"
	"github.com/vv/vv/vvlib/study"
)

var cellsHeader = []string{
	"study", "protocol", "budget", "dataset", "method", "metric", "trials", "mean", "std", "winner", "tie",
	"published_mean", "published_std", "agrees",
}

// cellRows has one row of cells.csv for each cell of the paper's tables.
func cellRows(r *study.Results) [][]string {
	var rows [][]string
	u := newUCIReport(r)
	for _, metric := range check.PaperMetrics() {
		for _, key := range u.keys(metric.Name) {
			ours, theirs := u.cells[key], printedCells()[key]
			rows = append(rows, []string{
				r.Study.Name, string(r.Protocol), string(r.Budget), key.dataset, key.method, key.metric,
				strconv.Itoa(len(ours.values)), numtext.Format(ours.mean), numtext.Format(ours.std),
				strconv.FormatBool(ours.winner), strconv.FormatBool(ours.tie),
				theirs.mean, theirs.std, string(u.verdict(key)),
			})
		}
	}
	return rows
}

func (d Document) writeCells(to io.Writer) error { return csv.NewWriter(to).WriteAll(d.cells) }
