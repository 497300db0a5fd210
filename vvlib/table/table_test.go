package table_test

import (
	"compress/gzip"
	"io"
	"math"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/vv/vv/vvlib/internal/vvtest"
	"github.com/vv/vv/vvlib/table"
)

func read(text string) (*table.Table, error) { return readWith(table.Options{}, text) }

func readWith(options table.Options, text string) (*table.Table, error) {
	return options.Read(strings.NewReader(text), "in.csv")
}

// numbers reads a column in the format that its own table shows.
func numbers(t *testing.T, from *table.Table, name string) []float64 {
	t.Helper()
	column := vvtest.Must(from.Index(name))(t)
	return vvtest.Must(from.Values(column, from.Format(column)))(t)
}

var missing = math.NaN()

// same checks values exactly, with NaN equal to itself.
func same(t *testing.T, what string, got []float64, want ...float64) {
	t.Helper()
	if slices.Compare(got, want) != 0 {
		t.Errorf("%.200q gave %v, want %v", what, got[:min(len(got), 20)], want)
	}
}

func gzipped(t testing.TB, text string) string {
	t.Helper()
	var packed strings.Builder
	w := gzip.NewWriter(&packed)
	vvtest.Must(io.WriteString(w, text))(t)
	vvtest.OK(t, w.Close())
	return packed.String()
}

func TestFilesAsPeopleSaveThemGiveTheCleanResult(t *testing.T) {
	const clean = "a,b\n1.5,2\n-3,1250.25\n"
	utf16 := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder()
	for name, text := range map[string]string{
		"clean":                    clean,
		"semicolons and commas":    "a;b\r\n1,5;2\r\n-3;1250,25\r\n",
		"tabs":                     "a\tb\n1.5\t2\n-3\t1250.25",
		"bare returns":             "a,b\r1.5,2\r-3,1250.25\r",
		"bars":                     "a|b\n1.5|2\n-3|1250.25\n",
		"aligned":                  "  a      b\n 1.5 \t  2 \n  -3   1250.25\n",
		"quoted decimal commas":    "\"a\",\"b\"\n\"1,5\",2\n-3,\"1250,25\"\n",
		"thousands":                "a,b\n1.5,2\n-3,\"1,250.25\"\n",
		"continental thousands":    "a;b\n1,5;2\n−3;1.250,25\n",
		"spaces and exponents":     " A , B \n 15e-1, 2\n-3 , 1.25025E+3\n",
		"byte order mark":          "\ufeff" + clean,
		"UTF-16":                   vvtest.Must(utf16.String(clean))(t),
		"empty rows and columns":   "\n,,\na,b,\n1.5,2,\n\n-3,1250.25,\n,,\n",
		"title":                    "My measurements\n\n" + clean,
		"padded title":             "My measurements,\n,\n" + clean,
		"title with separators":    "Measured in May, June, and July\n" + clean,
		"separator hint":           "sep=;\na;b\n1.5;2\n-3;1250.25\n",
		"date as a title":          "2025-03-04\n" + clean,
		"export details":           "# Exported: 2020-07-01\n# Source: lab\n" + clean,
		"line of spaces":           "a,b\n1.5,2\n   \n-3,1250.25\n",
		"row of units":             "a,b\n[kg],-\n1.5,2\n-3,1250.25\n",
		"grouped names":            "Size,Size\n" + clean,
		"total":                    clean + "Total,1252.25\n",
		"R's row names":            "\"a\" \"b\"\n\"1\" 1.5 2\n\"2\" -3 1250.25\n",
		"R's words as row names":   "a\tb\nFiat 128\t1.5\t2\nValiant\t-3\t1250.25\n",
		"rows that end in a comma": "a,b\n1.5,2,\n-3,1250.25,\n",
		"index of pandas":          "Unnamed: 0,a,b\n0,1.5,2\n1,-3,1250.25\n",
		"gzip":                     gzipped(t, clean),
		"JSON Lines":               `{"a":1.5,"b":2}` + "\r\n\n" + `{"b":"1,250.25","\u0061":-3}`,
		"JSON array":               `[{"a": 1.5, "b": 2}, {"a": -3, "b": 1250.25}]`,
		"workbook":                 workbook(t, nil, []any{"Title"}, nil, []any{"a", "b"}, []any{1.5, 2}, []any{-3, 1250.25}),
	} {
		t.Run(name, func(t *testing.T) {
			got := vvtest.Must(read(text))(t)
			for column, want := range map[string][]float64{"a": {1.5, -3}, "b": {2, 1250.25}} {
				same(t, column, numbers(t, got, column), want...)
			}
			named := slices.DeleteFunc(got.Columns, func(c table.Column) bool { return c.Unnamed })
			if len(named) != 2 {
				t.Errorf("%d columns have names", len(named))
			}
		})
	}
}

func TestColumnsWithoutAHeaderAreNumbered(t *testing.T) {
	for _, text := range []string{"1.5 2.5\n3.5 4.5\n", "1,5;2,5\n3,5;4,5\n", "1.5,2.5\n3.5,4.5\n"} {
		got := vvtest.Must(read(text))(t)
		same(t, text, numbers(t, got, "2"), 2.5, 4.5)
	}
}

func TestBadInputNamesItsPlaceAndCause(t *testing.T) {
	for text, words := range map[string][]string{
		"":                               {"in.csv is empty"},
		"a,b\n1,2\n\n3,high\n":           {"in.csv, row 4", `column "b"`, `"high" is not a number`},
		"a,b\n1,2\n3,NA\n":               {"row 3", `column "b"`, "missing"},
		"a,b\n1,2\n3,inf\n":              {"row 3", "not a number"},
		"a,b\n1,2\n3,4\n5\n":             {"row 4", "expected 2 cells, found 1"},
		"a,b\n1,2\n3,4\n5,6,7\n":         {"row 4", "expected 2 cells, found 3"},
		"a,b\n1,2\n3,4\n5,\"6\n":         {"in.csv", "row 4", "quote"},
		"a,b\n1,\"1,250\"\n":             {"row 2", "thousands"},
		"a;b\n1;1.250\n":                 {"row 2", "thousands"},
		"b,b\n1,2\n":                     {"columns 1 and 2", `"b"`},
		"a,c\n1,2\n":                     {`no column "b"`, `"a", "c"`},
		"1,2\n3,4\n":                     {`no column "b"`, "no header", "1 to 2"},
		"\xd0\xcf\x11\xe0\xa1\xb1":       {".xls", "save it"},
		"PK\x03\x04cut":                  {"in.csv", "workbook"},
		"\x89PNG\x00\x00":                {"PNG picture"},
		"a\x00,\x00b\x00":                {"--encoding utf-16le"},
		"a,b\n\"big,1\n\"x\",2\n":        {"row 2, column 1", "quote"},
		"a,b\n1,2\n3,\"4":                {"row 3, column 2", "quote"},
		"a,b\nM\xfcller,1\n":             {"in.csv, row 2, column 1", "not text in UTF-8", "--encoding"},
		"a,b\n1,2.5\n2,3.5\n3,\"4,5\"\n": {"row 4", "decimal mark"},
		"ARROW1\x00\x00":                 {"Arrow or Feather", "Parquet"},
		"SQLite format 3\x00":            {"SQLite"},
		"PAR1\x15\x04":                   {"Parquet", "cut short"},
		"{\"b\":1}\n{\"b\":NaN}":         {"row 2", "null"},
		"{\"b\":1}\n{\"b\":":             {"row 2", "not valid JSON"},
		`[{"b":1}`:                       {"not valid JSON"},
		`{"b":{"0":1,"1":2}}`:            {"records"},
		"[[1,2]]":                        {"one object for each row"},
		gzipped(t, "a,b\n1,2\n")[:25]:    {"gzip", "cut short"},
		strings.Repeat("1,", 30_000):     {"limit is 20000"},
		strings.Repeat("7", 2<<20+10):    {"longer than the limit"},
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
	same(t, "kind", kind.Numbers, missing, missing, 7)
	if !got.Columns[0].Unnamed || !slices.Equal(kind.Texts, []string{"oak", "", ""}) {
		t.Errorf("got %+v", got)
	}
}

func TestReaderStreamsAndKeepsRowNumbers(t *testing.T) {
	r := stream(t, "a,b\n"+strings.Repeat("1,2\n", 450)+"1,x\n")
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

func stream(t *testing.T, text string) *table.Reader {
	t.Helper()
	return vvtest.Must(table.Options{}.NewReader(strings.NewReader(text), "in.csv"))(t)
}

func TestBlocksKeepEverySpelling(t *testing.T) {
	cells := []string{"007", "1.50", "NA", "1e3", "$5", "-", "", "12345678901234567890", `5" pipe`}
	block := vvtest.Must(stream(t, "id;x\n"+strings.Join(cells, ";1\n")+";1\n").Next(100))(t)
	for row, want := range cells {
		if got := block.Columns[0].Written(row); got != want {
			t.Errorf("%q became %q", want, got)
		}
	}
}

func TestEveryRecordIsARow(t *testing.T) {
	for text, want := range map[string][]float64{
		"a,b\n1,1\n,\n\n0,0\n,\n,\n": {1, missing, 0},
		"a\tb\n\t\n\t\n1\t1\n":       {missing, missing, 1},
		"a\n1\n\"\"\n\n0\n":          {1, missing, 0},
		"a,b\n1,1\nNA,NA\n":          {1, missing},
		`{"a":1} {} {"a":null}`:      {1, missing, missing},
		workbook(t, nil, []any{"a", "b"}, []any{1, 1}, nil, []any{0, 0}, []any{"", ""}): {1, missing, 0},
	} {
		same(t, text, numbers(t, vvtest.Must(read(text))(t), "a"), want...)
	}

	// An empty row may also end a block, beyond the rows that decide the layout.
	r := stream(t, "a,b\n"+strings.Repeat("1,2\n", 299)+",\n,\n3,4\n,\n")
	first, second := vvtest.Must(r.Next(300))(t), vvtest.Must(r.Next(300))(t)
	same(t, "the last block", numbers(t, second, "a"), missing, 3)
	if first.Len() != 300 || first.Line(299) != 301 || second.Line(0) != 302 {
		t.Errorf("%d rows, up to line %d, then line %d", first.Len(), first.Line(299), second.Line(0))
	}
}

func TestEncodings(t *testing.T) {
	const windows = "Gr\xf6\xdfe;y\r\nM\xfcller;1\r\nM\xf6ller;2\r\n"
	got := vvtest.Must(readWith(table.Options{Encoding: "windows-1252"}, windows))(t)
	keys := got.Keys(vvtest.Must(got.Index("GRO\u0308SSE"))(t), got.Format(0))
	if !slices.Equal(keys, []string{"müller", "möller"}) {
		t.Errorf("got %q", keys)
	}
	vvtest.Must(got.Index("Gr\ufffd\ufffde"))(t) // As a model of file format 1 names that column.
	named := map[string]string{"": "UTF-8", "utf-8": "utf-8", "shift_jis": "shift_jis", "ebcdic": "unknown"}
	for encoding, want := range named {
		_, err := readWith(table.Options{Encoding: encoding}, "a;y\nM\xfc;1\nM\xf6;2\n")
		vvtest.Fails(t, err, want, "--encoding")
	}
}

func TestJSONRowsMayBringNewColumns(t *testing.T) {
	got := vvtest.Must(read(strings.Repeat(`{"a":1}`+"\n", 250) + `{"b":1.234,"a":2,"tags":["x"]}`))(t)
	same(t, "b", numbers(t, got, "b")[249:], missing, 1.234)

	none := vvtest.Must(readWith(table.Options{Names: []string{"a"}}, " [ ] "))(t)
	same(t, "an empty array", numbers(t, none, "a"))
}

func TestTwoNamesNeverShareAColumn(t *testing.T) {
	got := vvtest.Must(read("a,Net Weight\n1,2\n"))(t)
	if found := vvtest.Must(got.Find("net_weight", "A"))(t); !slices.Equal(found, []int{1, 0}) {
		t.Errorf("found %v", found)
	}
	_, err := got.Find("a", "A")
	vvtest.Fails(t, err, `no column "A"`)
}
