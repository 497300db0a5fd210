package study

import (
	"encoding/csv"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"github.com/vv/vv/vvlib/internal/numtext"
)

// Key identifies a trial.
type Key struct {
	Dataset, Method string
	Trial           int // From 0.
}

// cellKey identifies all trials of one method on one data set.
type cellKey struct{ dataset, method string }

func (k Key) cellKey() cellKey { return cellKey{k.Dataset, k.Method} }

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

// keyColumns begin every trials file.
var keyColumns = []string{"dataset", "method", "trial"}

func readTrials(files fs.FS, name string) ([]Trial, error) {
	file, err := files.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	rows, err := csv.NewReader(file).ReadAll()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	if len(rows) == 0 || len(rows[0]) < len(keyColumns) || !slices.Equal(rows[0][:len(keyColumns)], keyColumns) {
		return nil, fmt.Errorf("%s is not a file of trials: its header must begin with dataset,method,trial", name)
	}
	header := rows[0]
	var trials []Trial
	for i, row := range rows[1:] {
		values := map[string]string{}
		for j, column := range header {
			values[column] = row[j]
		}
		number, err := strconv.Atoi(values["trial"])
		if err != nil {
			return nil, fmt.Errorf("%s, row %d, column \"trial\": %q is not a whole number", name, i+2, values["trial"])
		}
		key := Key{Dataset: values["dataset"], Method: values["method"], Trial: number}
		for _, column := range keyColumns {
			delete(values, column)
		}
		trials = append(trials, Trial{key, values})
	}
	return trials, nil
}

func (s Study) writeTrials(to io.Writer, trials []Trial) error {
	before := []string{"protocol", "budget", "seconds", "status"}
	after := []string{"backend", "settings"}
	columns := slices.Concat(before, s.Columns, after)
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

// describeTrials names trials cell by cell, as in "vap on yacht (trial 0-2, 5)".
func describeTrials(keys []Key) string {
	var cells []cellKey
	numbers := map[cellKey][]int{}
	for _, key := range keys {
		if numbers[key.cellKey()] == nil {
			cells = append(cells, key.cellKey())
		}
		numbers[key.cellKey()] = append(numbers[key.cellKey()], key.Trial)
	}
	var parts []string
	for _, c := range cells {
		parts = append(parts, fmt.Sprintf("%s on %s (trial %s)", c.method, c.dataset, ranges(numbers[c])))
	}
	return strings.Join(parts, "; ")
}

// ranges lists numbers, with each run of consecutive ones as "first-last".
func ranges(numbers []int) string {
	var parts []string
	first := 0
	for i, n := range numbers {
		if i+1 < len(numbers) && numbers[i+1] == n+1 {
			continue
		}
		part := strconv.Itoa(n)
		if first < i {
			part = fmt.Sprint(numbers[first], "-", n)
		}
		parts = append(parts, part)
		first = i + 1
	}
	return strings.Join(parts, ", ")
}
