package table_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/vv/vv/vvlib/internal/vvtest"
	"github.com/vv/vv/vvlib/table"
)

// outline gives a table's names, with the unnamed in brackets, and its number of rows.
func outline(from *table.Table) string {
	var names []string
	for _, c := range from.Columns {
		if c.Unnamed {
			c.Name = "[" + c.Name + "]"
		}
		names = append(names, c.Name)
	}
	return fmt.Sprint(strings.Join(names, "|"), ": ", from.Len())
}

func TestHeaders(t *testing.T) {
	fractions, wholes := strings.Repeat("0.5,1.25,7.5\n", 12), strings.Repeat("7,3,12\n", 12)
	regions := strings.Repeat("north,35,40\nsouth,12,50\n", 6)
	for _, c := range []struct {
		text    string
		options table.Options
		want    string
	}{
		{text: "0,1,2\n" + fractions, want: "0|1|2: 12"},
		{text: ",0,1\n" + fractions, want: "[unnamed 1]|0|1: 12"},
		{text: "2019,2020,2021\n" + wholes, want: "2019|2020|2021: 12"},
		{text: "2010,2015,2024\n" + wholes, want: "2010|2015|2024: 12"},
		{text: "region,2020,2021\n" + regions, want: "region|2020|2021: 12"},
		{text: "region,2024-01,2024-02\n" + regions, want: "region|2024-01|2024-02: 12"},
		{text: "10m,50m,90m\n" + wholes, want: "10m|50m|90m: 12"},
		{text: "400,402,404,406\n5,1,9,2\n", want: "400|402|404|406: 1"},
		{text: "day,site\n2025-03-04,north\n", want: "day|site: 1"},
		{text: "class,age\n" + strings.Repeat("1st class,adult\n", 9), want: "class|age: 9"},
		{text: "class\tage\n" + strings.Repeat("1 a\tadult\n", 9), want: "class|age: 9"},
		{text: "site name\nnorth side\nsouth side\n", want: "site name: 2"},
		{text: "net weight\n5 kg\n6 kg\n", want: "net weight: 2"},
		{text: "a\n1,5\n2,5\n", want: "a: 2"},

		{text: "2019,2020\n2011,2014\n2001,2005\n2015,2016\n", want: "1|2: 4"},
		{text: "1,2,3,4\n5,6,7,8\n", want: "1|2|3|4: 2"},
		{text: "west,1950,7\n" + regions, want: "1|2|3: 13"},
		{text: "2025-03-04,north\n2025-03-05,south\n", want: "1|2: 2"},
		{text: "2025-03-04 10:00\n2025-03-04 11:00\n", want: "1: 2"},
		{text: "-,$5\n3,6\n4,7\n", want: "1|2: 3"},

		{"5,9,2\n" + wholes, table.Options{Header: "yes"}, "5|9|2: 12"},
		{"0,1,2\n" + fractions, table.Options{Header: "no"}, "1|2|3: 13"},
		{"north,,\n" + regions, table.Options{Header: "no"}, "1|2|3: 13"},
		{"0,1\n7,3\n", table.Options{Names: []string{"0", "1"}}, "0|1: 1"},
		{"a b\nnorth oak\n", table.Options{Names: []string{"a", "b"}}, "a|b: 1"},
		{"Version,2\nA,B\n1,2\n", table.Options{Names: []string{"a", "b"}}, "A|B: 1"},
		{"b,c\nz,1\na,2\n", table.Options{Names: []string{"a"}}, "b|c: 2"},
		{"0,1\n7,3\n", table.Options{Numbered: true}, "1|2: 2"},
		{"north,oak\nsouth,elm\n", table.Options{Numbered: true}, "1|2: 2"},
	} {
		if got := outline(vvtest.Must(readWith(c.options, c.text))(t)); got != c.want {
			t.Errorf("%.60q with %+v gave %q, want %q", c.text, c.options, got, c.want)
		}
	}

	_, err := read("0,1,2\n" + wholes)
	vvtest.Fails(t, err, "row 1", "--header=yes")
	_, err = readWith(table.Options{Header: "maybe"}, wholes)
	vvtest.Fails(t, err, "yes or no")
}

func TestOnlyAPlainTotalIsLeftOut(t *testing.T) {
	const shops = "shop,x,y\na,2,10\nb,3,20\nc,3,25\nd,2,20\n"
	for text, isTotal := range map[string]bool{
		shops + "Total,10,75\n":                          true,
		shops + ",,\nGRAND TOTAL:,,70\n,,\n":             true,
		shops + "All shops,10,75\n":                      true,
		shops + ",10,75\n":                               true,
		"x;y\n1;2,5 €\n2;3 €\n3;1 €\n4;1 €\nSumme;9 €\n": true,

		shops + "Total,4,30\n":                             false, // The oil company.
		shops + "e,10,30\n":                                false,
		"x,y\n1,2\n2,4\n3,6\n6,12\n":                       false,
		"shop,y\nTotal,1\nShell,2\nTotal,3\nBP,1\nTotal,7": false,
	} {
		got := vvtest.Must(read(text))(t)
		noted := len(got.Notes) == 1 && strings.Contains(got.Notes[0], "is a total, and is left out")
		if noted != isTotal || (got.Len() == 4) != isTotal && strings.HasPrefix(text, shops) {
			t.Errorf("%q gave %d rows and %q", text, got.Len(), got.Notes)
		}
	}

	// The total may be the last row of a full block, or the only row of the next.
	for _, rows := range []int{301, 300} {
		text := "x,y\n" + strings.Repeat("1,2\n", 300) + "300,600\n"
		r := stream(t, text)
		if n := vvtest.Must(r.Next(rows))(t).Len() + vvtest.Must(r.Next(rows))(t).Len(); n != 300 || len(r.Notes()) != 1 {
			t.Errorf("blocks of %d gave %d rows and %q", rows, n, r.Notes())
		}
	}
}
