package report

import (
	"bytes"
	"encoding/csv"
	"math"
	"strconv"
	"strings"
	"sync"

	"github.com/vv/vv/data"
	"github.com/vv/vv/vvlib/internal/numtext"
)

const (
	// publishedTrials is how many trials stand behind each figure of the UCI tables.
	publishedTrials = 20
	// quotedMethod marks rows that the paper quotes from Sun et al. (2019).
	quotedMethod = "sun-2019"
)

// printed is a cell of one of the paper's tables.
type printed struct {
	mean, std string
	bold      bool // The paper marks it as the winner or, in Tables 3 and 10, as tied with it.
}

func (p printed) String() string { return p.mean + "±" + p.std }

// printedCells holds Tables 1 and 3–10.
var printedCells = sync.OnceValue(func() map[cellKey]printed {
	cells := map[cellKey]printed{}
	for _, row := range publishedRecords("paper_tables.csv") {
		cells[cellKey{row["dataset"], row["method"], row["metric"]}] = printed{row["mean"], row["std"], row["bold"] == "1"}
	}
	return cells
})

// printedRecords holds Table 2, under keys without a data set.
var printedRecords = sync.OnceValue(func() map[cellKey]record {
	records := map[cellKey]record{}
	for _, row := range publishedRecords("paper_table2.csv") {
		key := cellKey{method: row["method"], metric: row["metric"]}
		records[key] = record{wins: int(numtext.Parse(row["wins"])), ties: int(numtext.Parse(row["ties"]))}
	}
	return records
})

// publishedRecords reads a CSV file that is part of the program.
func publishedRecords(name string) []map[string]string {
	content, err := data.Files.ReadFile("published/" + name)
	if err != nil {
		panic(err)
	}
	return parseRecords(content)
}

// parseRecords gives each row's cells by the names in the header.
func parseRecords(content []byte) []map[string]string {
	rows, err := csv.NewReader(bytes.NewReader(content)).ReadAll()
	if err != nil {
		panic(err)
	}
	var records []map[string]string
	for _, row := range rows[1:] {
		named := map[string]string{}
		for j, column := range rows[0] {
			named[column] = row[j]
		}
		records = append(records, named)
	}
	return records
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
