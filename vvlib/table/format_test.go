package table_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/vv/vv/vvlib/internal/vvtest"
	"github.com/vv/vv/vvlib/table"
)

// column makes a table with the cells, which bars separate, in column x.
func column(t *testing.T, cells string) *table.Table {
	t.Helper()
	return vvtest.Must(read("x\tn\n" + strings.ReplaceAll(cells, "|", "\t1\n") + "\t1\n"))(t)
}

// remembered is the format of a table's first column, after a trip through a model's file.
func remembered(t *testing.T, training *table.Table) table.Format {
	t.Helper()
	var f table.Format
	vvtest.OK(t, json.Unmarshal(vvtest.Must(json.Marshal(training.Format(0)))(t), &f))
	return f
}

func TestNumbersAsTyped(t *testing.T) {
	for cells, want := range map[string][]float64{
		"$1,250.50|-$3|$-4|($5.25)|$(6)|$ -|7": {1250.5, -3, -4, -5.25, -6, 0, 7},
		"$1,250|$12,000":                       {1250, 12000},
		"1.250,5 €|-3 €|4€|5- €|EUR 6":         {1250.5, -3, 4, -5, 6},
		"R$ 2,5|R$ 1.000,00":                   {2.5, 1000},
		"kr\u00a05|kr 6":                       {5, 6},
		"CHF 1'250.50|3 CHF":                   {1250.5, 3},
		"₹12,34,567.5|₹1":                      {1234567.5, 1},
		"12.3%|-5 %|(1%)|0|1e1%":               {0.123, -0.05, -0.01, 0, 0.1},
		"(1,250.5)|3-|+4|−5|.5":                {-1250.5, -3, 4, -5, 0.5},
		"1 250,5|2\u00a0000|１２":                {1250.5, 2000, 12},
		"5 kg|6.5kg|7":                         {5, 6.5, 7},
		"20°C|-3 ℃":                            {20, -3},
		"50 m²|60 m2":                          {50, 60},
		"1|-|2|—|.|None|-|-|-":                 {1, missing, 2, missing, missing, missing, missing, missing, missing},
	} {
		same(t, cells, numbers(t, column(t, cells), "x"), want...)
	}
}

func TestTextIsNotTakenForNumbers(t *testing.T) {
	for _, cells := range []string{
		"K1|K2|K3", `5" pipe|6" pipe|7" pipe`, "12 High St|14 High St", "1A|2B|3C", "1/2|3/2", "18-24|25-34|65-",
		"2|4|5+|5+|5+", "+|-|+", "SKU123|SKU124", "v1.2|v1.3", "9:00-10:00|10:00-11:00",
	} {
		if kind := column(t, cells).Format(0).Kind; kind != table.Category {
			t.Errorf("%s is read as %s", cells, kind)
		}
	}
}

func TestDatesAndTimesAsTyped(t *testing.T) {
	const noon = 45720.5 // 4 March 2025, as a spreadsheet counts.
	for _, cell := range []string{
		"2025-03-04 12:00", "2025-03-04T12:00:00Z", "2025-03-04 12:00:00 UTC", "2025-03-04 12:00:00.000 GMT",
		"2025-03-04 14:00:00+02", "2025-03-04T14:00:00+0200", "2025-03-04 17:30 +05:30", "2025-03-04 07:00:00-05",
		"2025-03-04 14:00:00 +0200 EET", "2025-03-04 14:00 UTC+2", "2025-03-04 13:00 CET", "4.3.2025 12:00",
		"4 Mar 2025 12:00 pm", "March 4, 2025, 12:00\u202fPM", "Tue, 04 Mar 2025 12:00:00 +0000", "4-MAR-25 12:00",
	} {
		same(t, cell, numbers(t, column(t, cell+"|-"), "x"), noon, missing)

		// In a lone column, the cell's spaces and commas separate nothing.
		lone := vvtest.Must(read("when\n" + cell + "\n" + cell + "\n"))(t)
		same(t, "a lone "+cell, numbers(t, lone, "when"), noon, noon)
	}
	times := column(t, "6:00|18:00:00|12:00 AM|3 pm|NA|36:00:00")
	same(t, "times", numbers(t, times, "x"), 0.25, 0.75, 0, 0.625, missing, 1.5)
	same(t, "zones", numbers(t, column(t, "6:00Z|08:00:00+02|02:00 +08:00"), "x"), 0.25, 0.25, 0.75)
	same(t, "one cell tells", numbers(t, column(t, "04/03/2025|25/03/25"), "x"), 45720, 45741)
	same(t, "the last century", numbers(t, column(t, "12/31/99|1/1/00"), "x"), 36525, 36526)

	sister := vvtest.Must(read("start,end\n04/03/2025,25/03/2025\n"))(t)
	same(t, "another column tells", numbers(t, sister, "start"), 45720)
}

func TestUnclearCellsGetAMessage(t *testing.T) {
	for cells, want := range map[string]string{
		"04/03/2025|05/03/2025":  "day or the month",
		"25/03/2025|03/25/2025":  "with the day first",
		"6/15/62|6/15/99":        "century",
		"58:10|1:02:45":          "minutes and seconds",
		"5 kg|6 kg|7 kg|300 g":   `"300 g" is not a number in the unit`,
		"$5|$6|€7":               `"€7" is not a number in the unit`,
		"5%|6%|7":                `"7" lacks the %`,
		"50k|60k|900":            `"900" lacks the k`,
		"1|2|3|no":               `"no" is not a number`,
		"2025-03-04|2025-3-5|17": "a number, not a date",
	} {
		got := column(t, cells)
		_, err := got.Values(0, got.Format(0))
		vvtest.Fails(t, err, `column "x"`, want)
	}
}

func TestAModelsFormatSettlesWhatANewFileDoesNot(t *testing.T) {
	const german, english = "x\ty\n1.200\t2,5\n", "x,y\n\"1,200.5\",2\n"
	for _, c := range []struct {
		training, fresh string
		want            float64
	}{
		{german, "x\ty\n5.200\t2\n", 5200},
		{german, "x\n5,200\n", 5.2},
		{german, "x,y\n5.200,2.5\n", 5.2},
		{german, `{"x":5.200}`, 5.2},
		{english, "x,y\n\"5,200\",2\n", 5200},
		{english, "x;y\n5.200;2\n", 5.2},
		{"x,y\n1.5,2\n", "x;y\n5,200;2\n", 5.2},
		{"x;y\n1,5;2.5\n", "x;y\n5,200;2.5\n", 5.2},
		{"x,y\n5 kg,2\n", "x\n6\n", 6},
		{"x,y\n5,2\n", "x\n$6\n", 6},
		{"x,y\n5%,2\n", "x\n6 %\n", 0.06},
		{"x,y\n0,2\n1,2\n", "x\nTRUE\n", 1},
		{"x,y\n25/03/2025,2\n", "x\n04/03/2025\n", 45720},
		{"x,y\n03/25/2025,2\n", "x\n03/04/2025\n", 45720},
		{"x,y\n03/25/2025,2\n", "x\n04/03/2025\n25/03/2025\n", 45720},
		{"x,y\n1930-01-01,2\n2000-01-01,2\n", "x\n6/15/50\n", 18429},
		{"x,y\n2030-01-01,2\n", "x\n6/15/50\n", 54954},
	} {
		fresh := vvtest.Must(readWith(table.Options{Names: []string{"x"}}, c.fresh))(t)
		values := vvtest.Must(fresh.Subset([]int{0}).Values(0, remembered(t, vvtest.Must(read(c.training))(t))))(t)
		same(t, c.training+" then "+c.fresh, values, c.want)
	}
}

func TestAChangeOfUnitIsRefused(t *testing.T) {
	for _, c := range [][3]string{
		{"5 kg", "6 lb", "another unit"}, {"$5", "6 €", "another unit"}, {"5", "6%", "another unit"},
		{"5%", "6", "lacks the %"}, {"1920-01-01|2025-01-01", "6/15/22", "century"}, {"2|3", "TRUE", "not a number"},
	} {
		_, err := column(t, c[1]).Values(0, remembered(t, column(t, c[0])))
		vvtest.Fails(t, err, "row 2", c[2])
	}
}

// streamed reads the first column in blocks, as a prediction does.
func streamed(t *testing.T, text string, f table.Format) (all []float64, err error) {
	t.Helper()
	const rows = 500
	for r := stream(t, text); ; {
		block := vvtest.Must(r.Next(rows))(t)
		values, err := block.Values(0, f)
		all = append(all, values...)
		if err != nil || block.Len() < rows {
			return all, err
		}
	}
}

func TestOneCellTellsForAllBlocks(t *testing.T) {
	for _, c := range []struct {
		training, unclear, telling string
		want                       float64
	}{
		{"2025-03-04", "04/03/2025", "25/03/2025", 45720},
		{"03/25/2025", "04/03/2025", "25/03/2025", 45720},
		{"1.5", "5.200", "7,5", 5200},
	} {
		unclear, telling := strings.Repeat(c.unclear+"\t1\n", 2000), c.telling+"\t1\n"
		for _, rows := range []string{telling + unclear, unclear + telling} {
			values := vvtest.Must(streamed(t, "x\tn\n"+rows, remembered(t, column(t, c.training))))(t)
			same(t, c.unclear, []float64{values[1], values[1999], float64(len(values))}, c.want, c.want, 2001)
		}
	}
}

func TestACellThatTellsTooLateIsAnError(t *testing.T) {
	filler := strings.Repeat(",", 999) + "1\n" // So that the look ahead, which counts cells, ends soon.
	text := "x" + strings.Repeat(",", 999) + "n\n" + strings.Repeat("04/03/2025"+filler, 2600) + "25/03/2025" + filler
	_, err := streamed(t, text, remembered(t, column(t, "03/25/2025")))
	vvtest.Fails(t, err, "another order of day and month")
}

func TestCategoriesMatchAcrossSpellings(t *testing.T) {
	for _, c := range [][3]string{
		{"a|b", "Caf\u00e9|cafe\u0301|ｃａｆé|cafe", "café|café|café|cafe"},
		{"a|b", "north side|North\u00a0Side|NA|-|None", "north side|north side||-|none"},
		{"a|b", "7|07|7.0|4G|-", "7|7|7|4g|-"},
		{"a|b", "4G|5G", "4g|5g"},
		{"a|b", "12345678901234567890|12345678901234567891", "12345678901234567890|12345678901234567891"},
		{"True|False", "TRUE|0|yes|FALSCH", "true|false|true|false"},
		{"Y|N", "true|N", "true|false"},
		{"F|N", "F|N", "f|n"},
	} {
		if got := column(t, c[1]).Keys(0, remembered(t, column(t, c[0]))); strings.Join(got, "|") != c[2] {
			t.Errorf("%s gave %q", c[1], got)
		}
	}
}

func TestTheKeysOfAFormatOneModelStillMatch(t *testing.T) {
	// The keys that the first release gave these cells.
	for cells, want := range map[string]string{
		"$5|$6|10%|08:00|-|(5)":      "$5|$6|10%|08:00|-|(5)",
		"5 kg|6 kg|1,250.5|07|-":     "5 kg|6 kg|1250.5|7|-",
		"Yes|a\u00a0b|a  b|1":        "yes|a\u00a0b|a  b|1",
		"12345678901234567890|x|n/a": "12345678901234567000|x|",
	} {
		got := column(t, cells).Keys(0, table.Format{Kind: table.Category})
		if !slices.Equal(got, strings.Split(want, "|")) {
			t.Errorf("%s gave %q", cells, got)
		}
	}
}

func TestDetails(t *testing.T) {
	for cells, want := range map[string]string{
		"1.5": "number: ", "1,5 kg": "number: in kg, decimal comma", "5%": "number: percentages as fractions",
		"25/03/2025": "date: day first", "2025-03-04": "date: ", "9:30": "time of day: ",
	} {
		f := column(t, cells).Format(0)
		if got := fmt.Sprint(f.Kind, ": ", f.Details()); got != want {
			t.Errorf("%s is %q", cells, got)
		}
	}
}
