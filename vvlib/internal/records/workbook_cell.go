package records

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/nfp"

	"github.com/vv/vv/vvlib/internal/spelling"
)

// richText is a string of a workbook: plain, or in runs with fonts of their own.
type richText struct {
	Text string   `xml:"t"`
	Runs []string `xml:"r>t"`
}

// escapedCharacter is how a workbook writes one that XML cannot hold, such as _x000D_.
var escapedCharacter = regexp.MustCompile(`_x[0-9A-Fa-f]{4}_`)

func (r richText) String() string {
	text := r.Text + strings.Join(r.Runs, "")
	if strings.Contains(text, "_x") {
		text = escapedCharacter.ReplaceAllStringFunc(text, func(escape string) string {
			code, _ := strconv.ParseUint(strings.Trim(escape, "_x"), 16, 16)
			return string(rune(code))
		})
	}
	return strings.TrimSpace(text)
}

func (w *workbook) readStrings(part string) error {
	if part == "" {
		return nil
	}
	var shared struct {
		Items []richText `xml:"si"`
	}
	err := w.decode(part, &shared)
	w.strings = make([]string, len(shared.Items))
	for i, item := range shared.Items {
		w.strings[i] = item.String()
	}
	return err
}

// numberStyle is what a format code says that a stored number is.
type numberStyle uint8

const (
	plainStyle numberStyle = iota
	percentStyle
	momentStyle   // A date, a time of day, or both.
	durationStyle // Such as [h]:mm.
)

func (w *workbook) readStyles(part string) error {
	if part == "" {
		return nil
	}
	type numberFormat struct {
		ID   int    `xml:"numFmtId,attr"`
		Code string `xml:"formatCode,attr"`
	}
	var styles struct {
		Formats []numberFormat `xml:"numFmts>numFmt"`
		Cells   []numberFormat `xml:"cellXfs>xf"`
	}
	err := w.decode(part, &styles)
	custom := map[int]numberStyle{}
	for _, format := range styles.Formats {
		custom[format.ID] = styleOfCode(format.Code)
	}
	for _, format := range styles.Cells {
		style, ok := custom[format.ID]
		if !ok {
			style = builtInStyle(format.ID)
		}
		w.styles = append(w.styles, style)
	}
	return err
}

// builtInStyle follows ECMA-376, part 1, section 18.8.30. From 27 to 36, 50 to 58 and 71 to 81 are Asian dates.
func builtInStyle(id int) numberStyle {
	between := func(first, last int) bool { return first <= id && id <= last }
	switch {
	case between(9, 10):
		return percentStyle
	case id == 46:
		return durationStyle
	case between(14, 22), between(27, 36), between(45, 47), between(50, 58), between(71, 81):
		return momentStyle
	}
	return plainStyle
}

func styleOfCode(code string) numberStyle {
	const longestCode = 255 // Excel's own limit.
	parser := nfp.NumberFormatParser()
	sections := parser.Parse(code[:min(len(code), longestCode)])
	if len(sections) == 0 {
		return plainStyle
	}
	has := map[string]bool{}
	for _, token := range sections[0].Items {
		has[token.TType] = true
	}
	switch {
	case has[nfp.TokenTypeElapsedDateTimes]:
		return durationStyle
	case has[nfp.TokenTypePercent]:
		return percentStyle
	case has[nfp.TokenTypeDateTimes]:
		return momentStyle
	}
	return plainStyle
}

// rawCell is a cell as a sheet stores it.
type rawCell struct {
	kind       string // The attribute t; a number has none.
	style      int
	value      string
	inline     richText
	formula    string
	hasFormula bool
	hasValue   bool // The element v is there, if only to hold a formula's "".
}

func (w *workbook) cell(raw rawCell) (Cell, error) {
	switch {
	case raw.hasFormula && raw.value == "" && (raw.kind != "str" || !raw.hasValue):
		return Cell{Text: "=" + raw.formula}, nil // A program wrote it, and no spreadsheet has worked it out.
	case raw.kind == "inlineStr":
		return Cell{Text: raw.inline.String()}, nil
	case raw.kind == "str" || raw.kind == "e" || raw.kind == "d": // A formula's text, an error, or an ISO date.
		return Cell{Text: richText{Text: raw.value}.String()}, nil
	case raw.value == "":
		return Cell{}, nil
	case raw.kind == "b":
		return Cell{Text: strings.ToUpper(strconv.FormatBool(raw.value == "1" || raw.value == "true"))}, nil
	case raw.kind == "s":
		index, err := strconv.Atoi(raw.value)
		if err != nil || index < 0 || index >= len(w.strings) {
			return Cell{}, errors.New("a cell refers to a string that it lacks")
		}
		return Cell{Text: w.strings[index]}, nil
	}
	value, err := strconv.ParseFloat(strings.TrimSpace(raw.value), 64)
	if err != nil {
		return Cell{}, fmt.Errorf("a cell stores %.40q as a number", raw.value)
	}
	style := plainStyle
	if 0 <= raw.style && raw.style < len(w.styles) {
		style = w.styles[raw.style]
	}
	return w.numberCell(value, style), nil
}

func (w *workbook) numberCell(value float64, style numberStyle) Cell {
	const (
		lastDay       = 2958465 // 31 December 9999.
		longestSpan   = 400     // Days of a duration, whose hours spelling.Clock reads to four digits.
		daysTo1904    = 1462
		falseLeapDay  = 60 // The 1900 system counts a 29 February 1900, so the days before it are one off.
		percentDigits = 15
	)
	switch {
	case style == percentStyle:
		percent, _ := strconv.ParseFloat(strconv.FormatFloat(100*value, 'g', percentDigits, 64), 64)
		return Cell{Text: FormatNumber(percent) + spelling.Percent, Value: value, Stored: true}
	case style == plainStyle || !(math.Abs(value) <= lastDay):
		return stored(value)
	case 0 <= value && (value < 1 || style == durationStyle && value < longestSpan):
		sinceMidnight := time.Duration(value * float64(24*time.Hour))
		return Cell{Text: spelling.FormatClock(sinceMidnight.Round(time.Millisecond))}
	case style == durationStyle:
		return stored(value)
	case w.is1904:
		value += daysTo1904
	case 0 < value && value < falseLeapDay:
		value++
	}
	return dateCell(spelling.Time(value))
}
