package encode

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/gomlx/compute/support/xslices"
)

// leastRepeats earn a category a flag of its own. Rarer ones share one.
const leastRepeats = 3

// countKeys counts the rows of each category.
func countKeys(keys []string) map[string]int {
	counts := map[string]int{}
	for _, key := range keys {
		counts[key]++
	}
	return counts
}

// hardlyRepeats reports text such as names or remarks, from which no effect can be learnt.
func hardlyRepeats(counts map[string]int, rows int) bool {
	const mostDistinct = 0.9 // Of the rows.
	for _, count := range counts {
		if count >= leastRepeats {
			return false
		}
	}
	return float64(len(counts)) > mostDistinct*float64(rows)
}

// learnLevels keeps every category, and gives flags to the most common ones. It says what it found.
func (c *Column) learnLevels(counts map[string]int, tableRows, mostFlags int) (reading string) {
	c.Levels = slices.Sorted(maps.Keys(counts))
	rows := xslices.Map(c.Levels, func(level string) int { return counts[level] })
	common := xslices.Iota(0, len(c.Levels))
	slices.SortStableFunc(common, func(a, b int) int { return cmp.Compare(rows[b], rows[a]) })
	flags := min(mostFlags, len(common))
	// A flag that is hardly ever set would cost a table's worth of memory for a few rows.
	const leastShareOfEven = 1.0 / 30
	least := max(leastRepeats, int(leastShareOfEven*float64(tableRows)/float64(mostFlags)))
	for flags > 1 && rows[common[flags-1]] < least {
		flags--
	}
	if flags < len(c.Levels) {
		c.Common, c.Flagged = slices.Sorted(slices.Values(common[:flags])), true
	}
	return fmt.Sprintf("%d categories", len(c.Levels))
}
