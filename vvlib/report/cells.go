package report

import (
	"encoding/csv"
	"io"
	"path/filepath"
	"strconv"

	"github.com/vv/vv/vvlib/check"
	"github.com/vv/vv/vvlib/internal/atomicfile"
	"github.com/vv/vv/vvlib/internal/numtext"
	"github.com/vv/vv/vvlib/study"
)

// WriteAll writes the report on a collection in every format, and cells.csv.
func WriteAll(folder string, c study.Collection) error {
	if err := ForCollection(c).WriteFolder(folder); err != nil {
		return err
	}
	return atomicfile.Write(filepath.Join(folder, "cells.csv"), func(w io.Writer) error { return WriteCells(w, c) })
}

// WriteCells writes CSV with one row for each cell of the paper's tables.
func WriteCells(to io.Writer, c study.Collection) error {
	rows := [][]string{{
		"study", "protocol", "budget", "dataset", "method", "metric", "trials", "mean", "std", "winner", "tie",
		"published_mean", "published_std", "agrees",
	}}
	for _, r := range c {
		if r.Study.Name == "vgp" { // It has other scores, and no winners.
			continue
		}
		u := newUCIReport(r)
		for _, dataset := range u.datasets {
			for _, method := range u.methods {
				for _, metric := range check.PaperMetrics() {
					key := cellKey{dataset, method, metric.Name}
					if s, p := u.cells[key], printedCells()[key]; s != nil {
						rows = append(rows, []string{
							r.Study.Name, string(r.Protocol), string(r.Budget), dataset, method, metric.Name, strconv.Itoa(len(s.values)),
							numtext.Format(s.mean), numtext.Format(s.std), strconv.FormatBool(s.winner), strconv.FormatBool(s.tie), p.mean, p.std, string(u.verdict(key)),
						})
					}
				}
			}
		}
	}
	return csv.NewWriter(to).WriteAll(rows)
}
