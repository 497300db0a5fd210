package records

import (
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
)

// jsonStart is how JSON begins, and a header such as "[mm],[kg]" or "{id},x" does not.
var jsonStart = regexp.MustCompile(`^\s*(\{\s*["}]|\[\s*[\[\]{"])`)

func isJSON(head []byte) bool { return jsonStart.Match(head[:min(len(head), 1024)]) }

// jsonReader reads JSON Lines, or one array, with an object for each row.
type jsonReader struct {
	source  *Source
	decoder *jsontext.Decoder
	window  *window
	columns map[string]int // By name.
	quoted  map[string]int // By a name's bytes in the file, which saves unquoting it in every row.
	cells   []Cell
	rows    int
}

func openJSON(text io.Reader) *Source {
	j := &jsonReader{window: &window{source: text}, columns: map[string]int{}, quoted: map[string]int{}}
	j.decoder = jsontext.NewDecoder(j.window)
	j.source = &Source{Layout: Named, read: j.read}
	return j.source
}

var errNotRows = errors.New(`JSON must have one object for each row, such as {"x": 1}, on lines or in an array; ` +
	`in pandas, use orient="records"`)

func (j *jsonReader) read() (Record, error) {
	err := j.openRow()
	if err == nil {
		err = j.readMembers()
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		err = fmt.Errorf("this is not valid JSON: %w", syntax.Err)
		if strings.Contains(syntax.Error(), "'N'") {
			err = fmt.Errorf("%w; write a missing value as null, not NaN", err)
		}
	}
	switch {
	case errors.Is(err, io.EOF):
		return Record{}, io.EOF
	case err != nil:
		return Record{}, fmt.Errorf("row %d: %w", j.rows+1, err)
	}
	j.window.take(j.decoder.InputOffset())
	j.rows++
	return Record{Cells: j.cells, Line: j.rows}, nil
}

// openRow reads past the brace that begins the next row.
func (j *jsonReader) openRow() error {
	for {
		token, err := j.decoder.ReadToken()
		switch kind := token.Kind(); {
		case err != nil:
			return err
		case kind == '{':
			return nil
		case kind != ']' && (kind != '[' || j.decoder.StackDepth() > 1):
			return errNotRows
		}
	}
}

func (j *jsonReader) readMembers() error {
	clear(j.cells) // A member that is absent is missing.
	members, nested := 0, 0
	for j.decoder.PeekKind() != '}' {
		column, err := j.readName()
		if err != nil {
			return err
		}
		value, err := j.decoder.ReadValue()
		if err != nil {
			return err
		}
		j.cells[column] = jsonCell(value)
		members++
		if value.Kind() == '{' || value.Kind() == '[' {
			nested++
		}
	}
	if members > 0 && nested == members { // One object of columns, or the rows wrapped in an object.
		return errNotRows
	}
	_, err := j.decoder.ReadToken()
	return err
}

// readName returns a member's column, and adds one for a name that is new.
func (j *jsonReader) readName() (int, error) {
	quoted, err := j.decoder.ReadValue()
	if err != nil {
		return 0, err
	}
	if column, ok := j.quoted[string(quoted)]; ok {
		return column, nil
	}
	name := unquote(quoted)
	column, ok := j.columns[name]
	if ok {
		return column, nil
	}
	column = len(j.source.Names)
	if column == MaxColumns {
		return 0, tooWide(column + 1)
	}
	j.columns[name], j.quoted[string(quoted)] = column, column
	j.source.Names = append(j.source.Names, name)
	j.cells = append(j.cells, Cell{})
	return column, nil
}

// jsonCell keeps booleans, lists and objects as their text.
func jsonCell(value jsontext.Value) Cell {
	switch value.Kind() {
	case 'n':
		return Cell{}
	case '"':
		return Cell{Text: unquote(value)}
	case '0':
		text := string(value)
		number, _ := strconv.ParseFloat(text, 64) // One that overflows is infinite, and is refused later.
		return Cell{Text: text, Value: number, Stored: true}
	}
	return Cell{Text: string(value)}
}

func unquote(quoted jsontext.Value) string {
	var buffer [64]byte
	text, _ := jsontext.AppendUnquote(buffer[:0], quoted) // The decoder has checked it.
	return strings.TrimSpace(string(text))
}
