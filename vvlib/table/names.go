package table

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/vv/vv/vvlib/internal/spelling"
)

// Index finds a column by name. Letter case, Unicode form, and a space for an
// underscore count only where they tell two columns apart.
func (t *Table) Index(name string) (int, error) {
	columns, err := t.Find(name)
	if err != nil {
		return 0, err
	}
	return columns[0], nil
}

// Find is Index for many names, in time that grows only as fast as their number.
func (t *Table) Find(names ...string) ([]int, error) {
	exact := make(map[string]int, len(t.Columns))
	for j, c := range slices.Backward(t.Columns) {
		exact[c.Name] = j
	}
	columns := make([]int, len(names))
	var inexact []int
	for i, name := range names {
		j, ok := exact[strings.TrimSpace(name)]
		columns[i] = j
		if !ok {
			inexact = append(inexact, i)
		}
	}
	if inexact == nil {
		return columns, nil
	}

	// A column that one name has exactly is not for another to take, and nor is one that was already taken.
	for _, name := range names {
		delete(exact, strings.TrimSpace(name))
	}
	alike := map[string][]int{}
	for name, j := range exact {
		folded := spelling.FoldName(name)
		alike[folded] = append(alike[folded], j)
		if lost := garbled(name); lost != name {
			folded = spelling.FoldName(lost)
			alike[folded] = append(alike[folded], j)
		}
	}
	takenBy := map[int]string{}
	for _, i := range inexact {
		found := alike[spelling.FoldName(names[i])]
		if len(found) != 1 {
			return nil, t.noColumn(names[i])
		}
		if other, taken := takenBy[found[0]]; taken && other != names[i] {
			return nil, t.noColumn(names[i])
		}
		columns[i], takenBy[found[0]] = found[0], names[i]
	}
	return columns, nil
}

// garbled is a name as a model of file format 1 has it, if it was fitted to text in an encoding such as Windows-1252.
func garbled(name string) string {
	return strings.Map(func(r rune) rune {
		if r >= utf8.RuneSelf {
			return utf8.RuneError
		}
		return r
	}, name)
}

func (t *Table) noColumn(name string) error {
	const mostShown = 20
	if !t.HasHeader {
		return fmt.Errorf("%s has no column %q; it has no header, so its columns are 1 to %d "+
			"(if its first row is one, give --header=yes)", t.Source, name, len(t.Columns))
	}
	var names []string
	for _, c := range firstOf(t.Columns, mostShown) {
		names = append(names, fmt.Sprintf("%.60q", c.Name))
	}
	if len(t.Columns) > mostShown {
		names = append(names, "and "+strconv.Itoa(len(t.Columns)-mostShown)+" more")
	}
	return fmt.Errorf("%s has no column %q; its columns are %s", t.Source, name, strings.Join(names, ", "))
}

func checkNames(columns []Column) error {
	seen := make(map[string]int, len(columns))
	for j, c := range columns {
		if first, ok := seen[c.Name]; ok {
			return fmt.Errorf("columns %d and %d are both named %.60q", first+1, j+1, c.Name)
		}
		seen[c.Name] = j
	}
	return nil
}
