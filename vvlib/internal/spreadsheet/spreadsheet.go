// Package spreadsheet keeps text in a CSV cell from being run as a formula.
package spreadsheet

import (
	"strconv"
	"strings"
)

// Text returns the cell, after an apostrophe if it begins as a formula does and is not a number.
func Text(cell string) string {
	if _, err := strconv.ParseFloat(cell, 64); err != nil && strings.IndexAny(cell, "=+-@\t\r") == 0 {
		return "'" + cell
	}
	return cell
}
