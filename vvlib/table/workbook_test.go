package table_test

import (
	"archive/zip"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/vv/vv/vvlib/internal/vvtest"
	"github.com/vv/vv/vvlib/table"
)

const firstSheet = "Sheet1"

func fillSheet(t testing.TB, book *excelize.File, sheet string, rows ...[]any) {
	t.Helper()
	vvtest.Must(book.NewSheet(sheet))(t)
	for i, row := range rows {
		vvtest.OK(t, book.SetSheetRow(sheet, fmt.Sprint("A", i+1), &row))
	}
}

// workbook has the rows on its first sheet. finish, if not nil, may then change it.
func workbook(t testing.TB, finish func(*excelize.File), rows ...[]any) string {
	t.Helper()
	book := excelize.NewFile()
	fillSheet(t, book, firstSheet, rows...)
	if finish != nil {
		finish(book)
	}
	return vvtest.Must(book.WriteToBuffer())(t).String()
}

// withParts changes the parts of a zip archive.
func withParts(t testing.TB, archive string, change func(name, content string) string) string {
	t.Helper()
	var out strings.Builder
	w := zip.NewWriter(&out)
	for _, file := range vvtest.Must(zip.NewReader(strings.NewReader(archive), int64(len(archive))))(t).File {
		content := string(vvtest.Must(io.ReadAll(vvtest.Must(file.Open())(t)))(t))
		part := vvtest.Must(w.CreateHeader(&zip.FileHeader{Name: file.Name}))(t)
		vvtest.Must(io.WriteString(part, change(file.Name, content)))(t)
	}
	vvtest.OK(t, w.Close())
	return out.String()
}

func TestAWorkbooksCellsAreReadByTheirFormatCode(t *testing.T) {
	for _, c := range []struct {
		code     string
		is1904   bool
		stored   float64
		kind     string
		want     float64
		spelling string
	}{
		{"0.0", false, 1.201, table.Number, 1.201, "1.201"},
		{`#,##0 "days"`, false, 45720, table.Number, 45720, "45720"},
		{`[Red]0.00\m`, false, 3, table.Number, 3, "3"},
		{"0.0%", false, 0.123, table.Number, 0.123, "12.3%"},
		{"mmm", false, 45720, table.Date, 45720, "2025-03-04"},
		{`[$-407]dddd, d. mmmm yyyy`, false, 45720.5, table.Date, 45720.5, "2025-03-04 12:00:00"},
		{"mm-dd-yy", true, 44258, table.Date, 45720, "2025-03-04"},
		{"h:mm AM/PM", true, 0.75, table.TimeOfDay, 0.75, "18:00:00"},
		{"[h]:mm", false, 1.5, table.TimeOfDay, 1.5, "36:00:00"},
	} {
		got := vvtest.Must(read(workbook(t, func(book *excelize.File) {
			style := vvtest.Must(book.NewStyle(&excelize.Style{CustomNumFmt: &c.code}))(t)
			vvtest.OK(t, book.SetCellStyle(firstSheet, "A2", "A2", style))
			vvtest.OK(t, book.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: &c.is1904}))
		}, []any{"x", "y"}, []any{c.stored, "3,5"})))(t)
		same(t, c.code, numbers(t, got, "x"), c.want)
		if kind, spelling := got.Format(0).Kind, got.Columns[0].Written(0); kind != c.kind || spelling != c.spelling {
			t.Errorf("%s gave the %s %q", c.code, kind, spelling)
		}
	}
}

func TestAWorkbookMatchesItsCSV(t *testing.T) {
	at := time.Date(2025, 3, 4, 9, 41, 7, 0, time.UTC)
	book := workbook(t, nil, []any{"day", "flag", "x"}, []any{at, true, 1.201}, []any{at, false, "3,5"})
	sheet := vvtest.Must(read(book))(t)
	text := vvtest.Must(read("day,flag,x\n2025-03-04T09:41:07,True,1.201\n2025-03-04T09:41:07,False,3.5\n"))(t)
	for _, name := range []string{"day", "x"} {
		same(t, name, numbers(t, sheet, name), numbers(t, text, name)...)
	}
	if got, want := sheet.Keys(1, text.Format(1)), text.Keys(1, sheet.Format(1)); !slices.Equal(got, want) {
		t.Errorf("the booleans are %q and %q", got, want)
	}
	same(t, "booleans for a format 1 model", vvtest.Must(sheet.Values(1, table.Format{Kind: table.Number}))(t), 1, 0)
}

func TestMergedCellsAndADeclaredTotal(t *testing.T) {
	book := workbook(t, func(book *excelize.File) {
		for _, area := range [][2]string{{"A1", "C1"}, {"A3", "A4"}, {"A5", "A6"}, {"B6", "C6"}} {
			vvtest.OK(t, book.MergeCell(firstSheet, area[0], area[1]))
		}
		vvtest.OK(t, book.AddTable(firstSheet, &excelize.Table{Range: "A2:C7"}))
	}, []any{"Survey"}, []any{"site", "x", "y"}, []any{"east", 1, 2}, []any{nil, 3, 4}, []any{"west", 5, 6},
		[]any{nil, 7}, []any{"mean", 4, 4.75})
	got := vvtest.Must(read(withParts(t, book, func(_, content string) string {
		return strings.Replace(content, "<table ", `<table totalsRowCount="1" `, 1)
	})))(t)
	same(t, "y", numbers(t, got, "y"), 2, 4, 6, 7)
	sites := strings.Join(got.Keys(0, got.Format(0)), " ")
	if sites != "east east west west" || !strings.Contains(fmt.Sprint(got.Notes), "row 7 is the totals row") {
		t.Errorf("%s; %q", sites, got.Notes)
	}
}

func TestTheFirstVisibleTableIsTaken(t *testing.T) {
	rows := func(name string, value int) [][]any {
		return append([][]any{{name, "y"}}, slices.Repeat([][]any{{value, value}}, 12)...)
	}
	book := workbook(t, func(book *excelize.File) {
		fillSheet(t, book, "About", []any{"Version", 2}, []any{"Author", "the lab"})
		fillSheet(t, book, "Data", rows("x", 2)...)
		fillSheet(t, book, "More", rows("z", 3)...)
		book.SetActiveSheet(1)
		vvtest.OK(t, book.SetSheetVisible(firstSheet, false))
	}, rows("x", 1)...)
	for want, options := range map[float64]table.Options{1: {Sheet: "sheet1"}, 2: {}, 3: {Names: []string{"z"}}} {
		same(t, fmt.Sprint(options), numbers(t, vvtest.Must(readWith(options, book))(t), "y")[:1], want)
	}
	if notes := vvtest.Must(read(book))(t).Notes; !strings.Contains(notes[0], `sheet "Data"; --sheet`) {
		t.Errorf("the notes are %q", notes)
	}
	_, err := readWith(table.Options{Sheet: "Other"}, book)
	vvtest.Fails(t, err, `no sheet "Other"`, `"Sheet1" (hidden), "About"`)
}

func TestFormulasWithNoStoredValue(t *testing.T) {
	got := vvtest.Must(read(workbook(t, func(book *excelize.File) {
		vvtest.OK(t, book.SetCellFormula(firstSheet, "A4", "SUM(A2:A3)"))
		vvtest.OK(t, book.SetCellFormula(firstSheet, "B2", "A2*2"))
	}, []any{"x", "y"}, []any{1}, []any{2, 4})))(t)
	same(t, "x", numbers(t, got, "x"), 1, 2)
	_, err := got.Numbers(1)
	vvtest.Fails(t, err, "row 2", "formula whose value is not stored")
}

func TestASheetThatIsCutShortIsRefused(t *testing.T) {
	book := workbook(t, nil, []any{"x"}, []any{1}, []any{2})
	_, err := read(withParts(t, book, func(_, content string) string {
		before, _, _ := strings.Cut(content, `<row r="3"`)
		return before
	}))
	vvtest.Fails(t, err, "damaged or cut short", "after row 2")
}
