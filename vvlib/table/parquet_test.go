package table_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/vv/vv/vvlib/internal/vvtest"
	"github.com/vv/vv/vvlib/table"
)

// testdata/write_types.py wrote this file with pyarrow, in two row groups, from the table below.
const (
	typesParquet = "testdata/types.parquet"
	typesCSV     = `double,single,half,small,unsigned,price,day,stamp,clock,flag,site,id
1.234,0.1,0.5,-3,4000000000,-12.50,2025-03-04,2025-03-04 14:00:00.25+02,09:30,True,Müller,9007199254740993
,2.7,1.5,7,1,1250.25,1950-06-15,1960-01-01 00:00:00+00,23:59:59,False,,9007199254740992
-1e-9,,,,,,,,,,Möller,
`
)

func TestParquetGivesTheSameAsItsCSV(t *testing.T) {
	text := vvtest.Must(read(typesCSV))(t)
	fromFile := vvtest.Must(table.ReadFile(typesParquet))(t)
	fromStream := vvtest.Must(read(gzipped(t, string(vvtest.Must(os.ReadFile(typesParquet))(t)))))(t)
	for _, got := range []*table.Table{fromFile, fromStream} {
		for j, c := range text.Columns {
			format := text.Format(j)
			if got.Columns[j].Name != c.Name || got.Format(j).Kind != format.Kind {
				t.Fatalf("column %s is %s, of %s", c.Name, got.Columns[j].Name, got.Format(j).Kind)
			}
			if format.Kind != table.Category && c.Name != "id" {
				same(t, c.Name, vvtest.Must(got.Values(j, format))(t), numbers(t, text, c.Name)...)
			} else if keys := got.Keys(j, format); !slices.Equal(keys, text.Keys(j, format)) {
				t.Errorf("column %s is %q", c.Name, keys)
			}
		}
		if len(got.Notes) != 1 || !strings.Contains(got.Notes[0], `"tags" is nested`) {
			t.Errorf("the notes are %q", got.Notes)
		}
	}
}
