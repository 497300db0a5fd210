package results

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"math"
	"strconv"

	"github.com/gomlx/compute/support/xslices"
)

// JSON writes an array with an object for each row. A value that is not finite is null.
type JSON struct {
	// Source has the table's rows, if it was JSON and cells are kept. They then keep their types.
	Source []map[string]jsontext.Value

	kept                []string
	keptKeys, valueKeys [][]byte // Quoted names.
}

// Begin implements Encoder.
func (j *JSON) Begin(kept, values []string) []byte {
	j.kept = kept
	j.keptKeys, j.valueKeys = xslices.Map(kept, quoted), xslices.Map(values, quoted)
	return []byte("[")
}

// Rows implements Encoder.
func (j *JSON) Rows(rows []Row) []byte {
	var text []byte
	for _, row := range rows {
		if row.Number > 0 {
			text = append(text, ",\n"...)
		}
		text = append(text, '{')
		for i, key := range j.keptKeys {
			text = append(append(text, key...), ':')
			text = append(append(text, j.keptCell(row, i)...), ',')
		}
		for i, key := range j.valueKeys {
			text = append(append(text, key...), ':')
			text = append(appendNumber(text, row.Values[i]), ',')
		}
		text[len(text)-1] = '}'
	}
	return text
}

// End implements Encoder.
func (j *JSON) End() []byte { return []byte("]\n") }

func (j *JSON) keptCell(row Row, i int) []byte {
	if row.Number < len(j.Source) {
		if cell, ok := j.Source[row.Number][j.kept[i]]; ok {
			return cell
		}
	}
	if row.Kept[i] == "" {
		return []byte("null")
	}
	return quoted(row.Kept[i])
}

func quoted(text string) []byte {
	literal, _ := jsontext.AppendQuote(nil, text) // It replaces the bytes that it complains of.
	return literal
}

func appendNumber(text []byte, value float64) []byte {
	if !finite(value) {
		return append(text, "null"...)
	}
	return strconv.AppendFloat(text, value, 'g', -1, 64)
}

func finite(value float64) bool { return !math.IsNaN(value) && !math.IsInf(value, 0) }

var nullUnlessFinite = json.MarshalToFunc(func(to *jsontext.Encoder, value float64) error {
	if finite(value) {
		return errors.ErrUnsupported // Leaves it to the usual way.
	}
	return to.WriteToken(jsontext.Null)
})

// Marshal writes any value as JSON, with null for a number that is not finite and [] for a nil slice.
func Marshal(value any) ([]byte, error) {
	return json.Marshal(value,
		json.WithMarshalers(nullUnlessFinite), json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
}

// MarshalJoined writes one object with the members of several, in order. Each must have a member.
func MarshalJoined(objects ...any) ([]byte, error) {
	joined := []byte("{")
	for _, object := range objects {
		text, err := Marshal(object)
		if err != nil {
			return nil, err
		}
		members := text[1 : len(text)-1]
		joined = append(append(joined, members...), ',')
	}
	joined[len(joined)-1] = '}'
	return joined, nil
}
