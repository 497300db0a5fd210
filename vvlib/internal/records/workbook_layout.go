package records

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"
)

// sheetLayout is what a workbook says about a sheet's cells apart from the cells themselves.
type sheetLayout struct {
	merges merges
	totals map[int]bool // The rows that its tables declare as totals.
}

// area is a range of cells such as A2:B9, with both ends included.
type area struct {
	left, right int // From 0.
	top, bottom int // From 1.
}

func parseArea(reference string) area {
	first, last, _ := strings.Cut(reference, ":")
	var a area
	a.left, a.top = parseReference(first)
	a.right, a.bottom = parseReference(cmp.Or(last, first))
	return a
}

func (w *workbook) readLayout(sheetPart string) (sheetLayout, error) {
	layout := sheetLayout{totals: map[int]bool{}}
	relations, err := w.relations(sheetPart)
	if err != nil {
		return layout, err
	}
	seen := map[string]bool{}
	for _, r := range relations {
		if r.Type != "table" || seen[r.Target] {
			continue
		}
		seen[r.Target] = true
		var table struct {
			Area       string `xml:"ref,attr"`
			TotalsRows int    `xml:"totalsRowCount,attr"`
		}
		if err := w.decode(r.Target, &table); err != nil {
			return layout, err
		}
		if table.TotalsRows > 0 {
			layout.totals[parseArea(table.Area).bottom] = true
		}
	}
	layout.merges.waiting, err = w.readMerges(sheetPart)
	return layout, err
}

var mergeTag = regexp.MustCompile(`^(?:\w+:)?mergeCell\s[^>]*?ref=["']([A-Z0-9:]+)`)

// readMerges lists a sheet's merged areas from the top. They stand after all its cells,
// and looking at each tag's bytes is many times faster than parsing those twice.
func (w *workbook) readMerges(sheetPart string) ([]area, error) {
	content, err := w.open(sheetPart)
	if err != nil {
		return nil, err
	}
	defer content.Close()
	var areas []area
	tags := bufio.NewReader(content)
	for err == nil || errors.Is(err, bufio.ErrBufferFull) {
		var tag []byte
		tag, err = tags.ReadSlice('<')
		if !bytes.Contains(tag, []byte("mergeCell")) {
			continue
		}
		if match := mergeTag.FindSubmatch(tag); match != nil {
			areas = append(areas, parseArea(string(match[1])))
		}
	}
	if !errors.Is(err, io.EOF) {
		return nil, err
	}
	slices.SortFunc(areas, func(a, b area) int { return cmp.Compare(a.top, b.top) })
	return areas, nil
}

// merges gives every cell of a merged area the value of its first, as the rows go by.
type merges struct {
	waiting []area // Those below the last row, from the top.
	open    []openMerge
	widest  int // No area is filled further right than any row so far reaches.
}

type openMerge struct {
	area
	value Cell
}

func (m *merges) fill(cells []Cell, line int) []Cell {
	m.widest = max(m.widest, len(cells))
	m.open = slices.DeleteFunc(m.open, func(o openMerge) bool { return o.bottom < line })
	for len(m.waiting) > 0 && m.waiting[0].top <= line {
		a := m.waiting[0]
		m.waiting = m.waiting[1:]
		// Sound areas do not overlap, so no more can be open than there are columns.
		if a.top == line && 0 <= a.left && a.left < len(cells) && len(m.open) < m.widest {
			m.open = append(m.open, openMerge{a, cells[a.left]})
		}
	}
	for _, o := range m.open {
		end := min(o.right+1, m.widest)
		cells = grown(cells, end)
		for column := o.left; column < end; column++ {
			cells[column] = o.value
			cells[column].Merged = column > o.left
		}
	}
	return cells
}
