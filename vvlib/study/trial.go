package study

import (
	"encoding/csv"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/vv/vv/vvlib/internal/numtext"
)

// Key identifies a trial.
type Key struct {
	Dataset, Method string
	Trial           int
}

// Trial is one row of a trials file.
type Trial struct {
	Key
	Values map[string]string // By column.
}

// Number is a column's value, or NaN where the trial has none.
func (t Trial) Number(column string) float64 { return numtext.Parse(t.Values[column]) }

// Diverged reports whether training blew up, which leaves the trial without scores.
func (t Trial) Diverged() bool { return t.Values["status"] == statusDiverged }

const (
	statusDone     = "ok"
	statusDiverged = "diverged"
)

var keyColumns = []string{"dataset", "method", "trial"}

// ReadTrials reads a trials file, ours or the authors'.
func ReadTrials(from io.Reader, source string) ([]Trial, error) {
	rows, err := csv.NewReader(from).ReadAll()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", source, err)
	}
	if len(rows) == 0 || len(rows[0]) < len(keyColumns) || !slices.Equal(rows[0][:len(keyColumns)], keyColumns) {
		return nil, fmt.Errorf("%s is not a file of trials: its header must begin with dataset,method,trial", source)
	}
	trials := make([]Trial, len(rows)-1)
	for i, row := range rows[1:] {
		number, err := strconv.Atoi(row[2])
		if err != nil {
			return nil, fmt.Errorf("%s, row %d, column \"trial\": %q is not a whole number", source, i+2, row[2])
		}
		trials[i] = Trial{Key{row[0], row[1], number}, map[string]string{}}
		for j := len(keyColumns); j < len(row); j++ {
			trials[i].Values[rows[0][j]] = row[j]
		}
	}
	return trials, nil
}

func (s Study) writeTrials(to io.Writer, trials []Trial) error {
	columns := slices.Concat([]string{"protocol", "budget", "seconds", "status"}, s.Columns, []string{"backend", "settings"})
	rows := [][]string{slices.Concat(keyColumns, columns)}
	for _, t := range trials {
		row := []string{t.Dataset, t.Method, strconv.Itoa(t.Trial)}
		for _, column := range columns {
			row = append(row, t.Values[column])
		}
		rows = append(rows, row)
	}
	return csv.NewWriter(to).WriteAll(rows)
}
