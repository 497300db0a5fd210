package report

import (
	"encoding/csv"
	"math"
	"strconv"
	"strings"
	"sync"

	"github.com/vv/vv/data"
	"github.com/vv/vv/vvlib/internal/numtext"
)

const (
	publishedTrials = 20
	// quotedMethod marks rows that the paper quotes from Sun et al. (2019).
	quotedMethod = "sun-2019"
)

// printed is a cell of one of the paper's tables.
type printed struct{ mean, std string }

func (p printed) String() string { return p.mean + "±" + p.std }

// printedCells holds Tables 1 and 3–10.
var printedCells = sync.OnceValue(func() map[cellKey]printed {
	cells := map[cellKey]printed{}
	for _, row := range publishedRows("paper_tables.csv") { // table, dataset, method, metric, mean, std, bold
		cells[cellKey{row[1], row[2], row[3]}] = printed{row[4], row[5]}
	}
	return cells
})

// printedRecords holds Table 2, under keys without a data set.
var printedRecords = sync.OnceValue(func() map[cellKey]record {
	records := map[cellKey]record{}
	for _, row := range publishedRows("paper_table2.csv") { // method, metric, wins, ties
		records[cellKey{method: row[0], metric: row[1]}] = record{int(numtext.Parse(row[2])), int(numtext.Parse(row[3]))}
	}
	return records
})

func publishedRows(name string) [][]string {
	content, err := data.Files.ReadFile("published/" + name)
	if err != nil {
		panic(err) // The file is part of the program.
	}
	rows, err := csv.NewReader(strings.NewReader(string(content))).ReadAll()
	if err != nil {
		panic(err)
	}
	return rows[1:]
}

type verdict string

const (
	agrees       verdict = "yes"
	differs      verdict = "no"
	incomparable verdict = ""
)

// compare calls two means equal within three standard errors of their
// difference. LL may instead be within 0.1 nat. Other metrics, many of which are
// printed with one or two digits, are also allowed half of the last digit.
func (p printed) compare(metric string, ours *summary) verdict {
	mean, std := numtext.Parse(p.mean), numtext.Parse(p.std)
	if math.IsNaN(mean) {
		return incomparable
	}
	ourStd := ours.std
	if len(ours.values) == 1 {
		ourStd = std
	}
	allowed := 3 * math.Sqrt(std*std/publishedTrials+ourStd*ourStd/float64(len(ours.values)))
	if metric == "ll" {
		allowed = max(allowed, 0.1)
	} else {
		allowed += lastDigit(p.mean) / 2
	}
	if math.Abs(ours.mean-mean) <= allowed {
		return agrees
	}
	return differs
}

// lastDigit is the value of a unit in the last place of a number such as 0.25 or 1.2e-03.
func lastDigit(text string) float64 {
	mantissa, exponent, _ := strings.Cut(text, "e")
	_, decimals, _ := strings.Cut(mantissa, ".")
	power, _ := strconv.Atoi(exponent)
	return math.Pow10(power - len(decimals))
}

// paperFormat prints a value as the paper's tables do.
func paperFormat(value float64) string {
	if size := math.Abs(value); 0.01 < size && size < 100 {
		return strconv.FormatFloat(value, 'f', 2, 64)
	}
	return strconv.FormatFloat(value, 'e', 1, 64)
}
