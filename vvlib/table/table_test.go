package table_test

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"
	"golang.org/x/text/encoding/unicode"

	"github.com/vv/vv/vvlib/internal/vvtest"
	"github.com/vv/vv/vvlib/table"
)

func read(text string) (*table.Table, error) { return table.Read(strings.NewReader(text), "in.csv") }

func workbook(t *testing.T, rows ...[]any) string {
	t.Helper()
	book := excelize.NewFile()
	for i, row := range rows {
		vvtest.OK(t, book.SetSheetRow("Sheet1", fmt.Sprint("A", i+1), &row))
	}
	return vvtest.Must(book.WriteToBuffer())(t).String()
}

func TestFilesAsPeopleSaveThemGiveTheCleanResult(t *testing.T) {
	const clean = "a,b\n1.5,2\n-3,1250.25\n"
	utf16 := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder()
	for name, text := range map[string]string{
		"clean":                  clean,
		"semicolons and commas":  "a;b\r\n1,5;2\r\n-3;1250,25\r\n",
		"tabs":                   "a\tb\n1.5\t2\n-3\t1250.25",
		"bare returns":           "a,b\r1.5,2\r-3,1250.25\r",
		"bars":                   "a|b\n1.5|2\n-3|1250.25\n",
		"aligned":                "  a      b\n 1.5 \t  2 \n  -3   1250.25\n",
		"quoted decimal commas":  "\"a\",\"b\"\n\"1,5\",2\n-3,\"1250,25\"\n",
		"thousands":              "a,b\n1.5,2\n-3,\"1,250.25\"\n",
		"continental thousands":  "a;b\n1,5;2\n−3;1.250,25\n",
		"spaces and exponents":   " A , B \n 15e-1, 2\n-3 , 1.25025E+3\n",
		"byte order mark":        "\ufeff" + clean,
		"UTF-16":                 vvtest.Must(utf16.String(clean))(t),
		"empty rows and columns": "\n,,\na,b,\n1.5,2,\n,,\n\n-3,1250.25,\n,,\n",
		"title":                  "My measurements\n\n" + clean,
		"padded title":           "My measurements,\n,\n" + clean,
		"title with separators":  "Measured in May, June, and July\n" + clean,
		"separator hint":         "sep=;\na;b\n1.5;2\n-3;1250.25\n",
		"workbook":               workbook(t, []any{"Title"}, nil, []any{"a", "b"}, []any{1.5, 2}, nil, []any{-3, 1250.25}),
	} {
		t.Run(name, func(t *testing.T) {
			got := vvtest.Must(read(text))(t)
			for column, want := range map[string][]float64{"a": {1.5, -3}, "b": {2, 1250.25}} {
				if values := vvtest.Must(got.Numbers(vvtest.Must(got.Index(column))(t)))(t); !slices.Equal(values, want) || len(got.Columns) != 2 {
					t.Errorf("column %s of %d is %v", column, len(got.Columns), values)
				}
			}
		})
	}
}

func TestColumnsWithoutAHeaderAreNumbered(t *testing.T) {
	for _, text := range []string{"1.5 2.5\n3.5 4.5\n", "1,5;2,5\n3,5;4,5\n", "1.5,2.5\n3.5,4.5\n"} {
		got := vvtest.Must(read(text))(t)
		if second := got.Columns[vvtest.Must(got.Index("2"))(t)]; got.HasHeader || !slices.Equal(second.Numbers, []float64{2.5, 4.5}) {
			t.Errorf("%q gave %+v", text, got)
		}
	}
}

func TestBadInputNamesItsPlaceAndCause(t *testing.T) {
	for text, words := range map[string][]string{
		"":                            {"in.csv is empty"},
		"a,b\n1,2\n\n3,high\n":        {"in.csv, row 4", `column "b"`, `"high" is not a number`},
		"a,b\n1,2\n3,NA\n":            {"row 3", `column "b"`, "missing"},
		"a,b\n1,2\n3,inf\n":           {"row 3", "not a number"},
		"a,b\n1,2\n3,4\n5\n":          {"row 4", "expected 2 cells, found 1"},
		"a,b\n1,2\n3,4\n5,6,7\n":      {"row 4", "expected 2 cells, found 3"},
		"a,b\n1,2\n3,4\n5,\"6\n":      {"in.csv", "row 4", "quote"},
		"a,b\n1,\"1,250\"\n":          {"row 2", "thousands"},
		"a;b\n1;1.250\n":              {"row 2", "thousands"},
		"b,b\n1,2\n":                  {"columns 1 and 2", `"b"`},
		"a,c\n1,2\n":                  {`no column "b"`, `"a", "c"`},
		"1,2\n3,4\n":                  {`no column "b"`, "no header", "1 to 2"},
		"\xd0\xcf\x11\xe0\xa1\xb1":    {".xls", "save it"},
		"PK\x03\x04cut":               {"in.csv", "workbook"},
		"\x89PNG\x00\x00":             {"neither text nor"},
		strings.Repeat("1,", 20_000):  {"limit is 10000"},
		strings.Repeat("7", 2<<20+10): {"longer than the limit"},
	} {
		got, err := read(text)
		column := 0
		if err == nil {
			column, err = got.Index("b")
		}
		if err == nil {
			_, err = got.Numbers(column)
		}
		vvtest.Fails(t, err, words...)
	}
}

func TestCellsAreNumbersTextOrMissing(t *testing.T) {
	got := vvtest.Must(read(",kind,y\n0,oak,1\n1,?,2\n2,7,3\n"))(t)
	kind := got.Columns[1]
	if !got.Columns[0].Unnamed || !slices.Equal(kind.Texts, []string{"oak", "", ""}) || !math.IsNaN(kind.Numbers[1]) || kind.Numbers[2] != 7 {
		t.Errorf("got %+v", got)
	}
}

func TestReaderStreamsAndKeepsRowNumbers(t *testing.T) {
	r := vvtest.Must(table.NewReader(strings.NewReader("a,b\n"+strings.Repeat("1,2\n", 450)+"1,x\n"), "in.csv"))(t)
	if first := vvtest.Must(r.Next(400))(t); first.Len() != 400 {
		t.Fatalf("the first block has %d rows", first.Len())
	}
	part, rest := vvtest.Must(r.Next(400))(t).Split(0, 1)
	if part.Len() != 0 || rest.Len() != 51 {
		t.Fatalf("the last block split into %d and %d rows", part.Len(), rest.Len())
	}
	_, err := rest.Numbers(1)
	vvtest.Fails(t, err, "row 452")
}

func FuzzRead(f *testing.F) {
	for _, seed := range []string{"a,b\n1,2\n", "t\n\n1;2,5\n3;4\n", "\"", " 1  2\n", ",,\n,a\n"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		got, err := table.Read(bytes.NewReader(content), "in")
		if err == nil {
			vvtest.Must(table.New("copy", got.Columns...))(t) // Its columns are of one length.
		}
	})
}

func TestAWorkbooksDatesAreDates(t *testing.T) {
	book := excelize.NewFile()
	vvtest.OK(t, book.SetSheetRow("Sheet1", "A1", &[]any{"day", "count"}))
	vvtest.OK(t, book.SetSheetRow("Sheet1", "A2", &[]any{time.Date(2025, 3, 4, 12, 0, 0, 0, time.UTC), 45000}))
	sheet := vvtest.Must(table.Read(vvtest.Must(book.WriteToBuffer())(t), "book"))(t)
	text := vvtest.Must(table.Read(strings.NewReader("day,count\n2025-03-04 12:00,45000\n"), "text"))(t)
	for _, got := range []*table.Table{sheet, text} {
		days, _, err := got.Days(0, table.AnyOrder)
		if err != nil || days[0] != 45720.5 || !got.Columns[0].HoldsDates() || got.Columns[1].HoldsDates() {
			t.Errorf("%s: %v, %v", got.Source, days, err)
		}
	}
}

func TestTextThatLooksTheSameIsOneCategory(t *testing.T) {
	c := table.Column{Numbers: slices.Repeat([]float64{math.NaN()}, 4), Texts: []string{"Caf\u00e9", "cafe\u0301", "ｃａｆé", "cafe"}}
	if c.Key(0) != c.Key(1) || c.Key(0) != c.Key(2) || c.Key(0) == c.Key(3) {
		t.Error(c.Key(0), c.Key(1), c.Key(2), c.Key(3))
	}
}
