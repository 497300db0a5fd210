package report

import (
	"bytes"
	"encoding/csv"
	"sync"

	"github.com/vv/vv/data"
	"github.com/vv/vv/vvlib/internal/numtext"
)

// quotedMethod marks rows that the paper quotes from Sun et al. (2019).
const quotedMethod = "sun-2019"

// printed is a cell of one of the paper's tables.
type printed struct {
	mean, std string
	bold      bool // The paper marks it as the winner or, in Tables 3 and 10, as tied with it.
}

func (p printed) String() string { return reprint(p.mean) + "±" + reprint(p.std) }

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
