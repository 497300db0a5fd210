package records

import (
	"archive/zip"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/vv/vv/vvlib/internal/spelling"
)

// A workbook is a zip archive of XML parts (ECMA-376, part 1, section 18). They are read here with
// the standard library, since excelize gives a cell's type only once its whole sheet is in memory.

// workbook holds what all sheets share.
type workbook struct {
	parts   map[string]*zip.File // By name, in lower case.
	sheets  []sheetEntry
	strings []string
	styles  []numberStyle
	is1904  bool // Days count from 1904, as in old Mac workbooks.
}

type sheetEntry struct {
	Name  string `xml:"name,attr"`
	State string `xml:"state,attr"`
	ID    string `xml:"id,attr"`
	part  string
}

func (s sheetEntry) visible() bool { return s.State == "" || s.State == "visible" }

func openWorkbook(content *io.SectionReader, options Options) (*Source, error) {
	archive, err := zip.NewReader(content, content.Size())
	if err != nil {
		return nil, damagedWorkbook(err)
	}
	w := &workbook{parts: map[string]*zip.File{}}
	format, unpacked := "a zip archive", uint64(0)
	for _, file := range archive.File {
		w.parts[strings.ToLower(strings.ReplaceAll(file.Name, `\`, "/"))] = file
		format = cmp.Or(otherArchives[file.Name], format)
		unpacked += min(file.UncompressedSize64, maxHeldBytes+1) // The zip reader holds a part to its stated size.
	}
	const mainPart = "xl/workbook.xml"
	switch {
	case w.parts[mainPart] == nil:
		return nil, notRead(format)
	case unpacked > maxHeldBytes:
		return nil, fmt.Errorf("the workbook is past the limit of %d MiB, unpacked; save it as CSV", maxHeldBytes>>20)
	}
	if err := w.readShared(mainPart); err != nil {
		return nil, damagedWorkbook(err)
	}
	sheet, err := w.chooseSheet(options)
	if err != nil {
		return nil, err
	}
	source, err := w.openSheet(sheet)
	if err != nil {
		return nil, err
	}
	note := fmt.Sprintf("the table is sheet %q", sheet.Name)
	if len(w.sheets) > 1 && options.Sheet == "" {
		note += "; --sheet chooses among " + w.sheetNames()
	}
	source.Notes = append(source.Notes, note)
	return source, nil
}

func damagedWorkbook(err error) error {
	return fmt.Errorf("the .xlsx workbook is damaged or cut short: %w", err)
}

func (w *workbook) open(part string) (io.ReadCloser, error) {
	file := w.parts[strings.ToLower(part)]
	if file == nil {
		return nil, fmt.Errorf("it lacks %.80q", part)
	}
	return file.Open()
}

func (w *workbook) decode(part string, into any) error {
	content, err := w.open(part)
	if err != nil {
		return err
	}
	defer content.Close()
	if err := xml.NewDecoder(content).Decode(into); err != nil {
		return fmt.Errorf("%.80s: %s", part, err.Error()) // An io.EOF here must not pass for the end of the table.
	}
	_, err = io.Copy(io.Discard, content) // The checksum is verified at the end.
	return err
}

// relation leads from one part to another.
type relation struct {
	ID     string `xml:"Id,attr"`
	Type   string `xml:"Type,attr"`
	Target string `xml:"Target,attr"`
}

// relations lists those of a part, with the last word of each type, and each target as a part's name.
func (w *workbook) relations(part string) ([]relation, error) {
	folder, name := path.Split(part)
	listPart := strings.ToLower(folder + "_rels/" + name + ".rels")
	if w.parts[listPart] == nil {
		return nil, nil
	}
	var list struct {
		Relations []relation `xml:"Relationship"`
	}
	err := w.decode(listPart, &list)
	for i, r := range list.Relations {
		target, isAbsolute := strings.CutPrefix(r.Target, "/")
		if !isAbsolute {
			target = path.Join(folder, target)
		}
		list.Relations[i] = relation{ID: r.ID, Type: path.Base(r.Type), Target: target}
	}
	return list.Relations, err
}

// readShared reads the list of sheets, the date system, the shared strings and the styles.
func (w *workbook) readShared(mainPart string) error {
	var main struct {
		Properties struct {
			Date1904 bool `xml:"date1904,attr"`
		} `xml:"workbookPr"`
		Sheets []sheetEntry `xml:"sheets>sheet"`
	}
	if err := w.decode(mainPart, &main); err != nil {
		return err
	}
	w.is1904 = main.Properties.Date1904
	relations, err := w.relations(mainPart)
	if err != nil {
		return err
	}
	targets, sheetParts := map[string]string{}, map[string]string{}
	for _, r := range relations {
		targets[r.Type] = r.Target
		if r.Type == "worksheet" { // A sheet may also be a chart.
			sheetParts[r.ID] = r.Target
		}
	}
	for _, sheet := range main.Sheets {
		sheet.part = sheetParts[sheet.ID]
		if sheet.part != "" {
			w.sheets = append(w.sheets, sheet)
		}
	}
	if len(w.sheets) == 0 {
		return errors.New("it has no sheet of cells")
	}
	return errors.Join(w.readStrings(targets["sharedStrings"]), w.readStyles(targets["styles"]))
}

// chooseSheet takes the sheet that is named, or else the first visible one that looks most like a table.
func (w *workbook) chooseSheet(options Options) (sheetEntry, error) {
	if options.Sheet != "" {
		for _, sheet := range w.sheets {
			if spelling.Fold(strings.TrimSpace(sheet.Name)) == spelling.Fold(strings.TrimSpace(options.Sheet)) {
				return sheet, nil
			}
		}
		return sheetEntry{}, fmt.Errorf("it has no sheet %q; its sheets are %s", options.Sheet, w.sheetNames())
	}
	visible := slices.DeleteFunc(slices.Clone(w.sheets), func(s sheetEntry) bool { return !s.visible() })
	switch len(visible) {
	case 0:
		return sheetEntry{}, fmt.Errorf("every sheet is hidden; choose among %s with --sheet", w.sheetNames())
	case 1:
		return visible[0], nil
	}
	const mostTried = 100
	best, bestRank := visible[0], noCells
	for _, sheet := range visible[:min(len(visible), mostTried)] {
		rank, err := w.rankSheet(sheet, options.Names)
		if err != nil {
			return sheetEntry{}, err
		}
		if rank > bestRank {
			best, bestRank = sheet, rank
		}
		if rank == expectedTable || rank == longTable && len(options.Names) == 0 {
			break
		}
	}
	return best, nil
}

// How much a sheet looks like a table.
const (
	noCells       = iota
	onlyText      // Such as notes.
	shortTable    // Or a cover sheet with a date and a version.
	longTable     // Enough rows of values to be more than that.
	expectedTable // It has the columns that are expected.
)

func (w *workbook) rankSheet(sheet sheetEntry, names NameSet) (int, error) {
	const leastLongRows = 10
	source, err := w.newSheetSource(sheet, sheetLayout{})
	if err != nil {
		return 0, err
	}
	head, err := source.Head()
	valueRows := 0
	for _, r := range head {
		if r.Width() > 1 && slices.ContainsFunc(r.Cells, func(c Cell) bool { return c.Class().IsValue() }) {
			valueRows++
		}
	}
	switch {
	case err != nil || len(head) == 0:
		return noCells, err
	case valueRows > 0 && names.Header(head) >= 0, names.Header(head) == 0:
		return expectedTable, nil
	case valueRows >= leastLongRows:
		return longTable, nil
	case valueRows > 0:
		return shortTable, nil
	}
	return onlyText, nil
}

func (w *workbook) sheetNames() string {
	const mostShown = 20
	var names []string
	for _, sheet := range w.sheets[:min(len(w.sheets), mostShown)] {
		name := strconv.Quote(sheet.Name)
		if !sheet.visible() {
			name += " (hidden)"
		}
		names = append(names, name)
	}
	return strings.Join(names, ", ")
}
