package vvlib

import (
	"bytes"
	"encoding/json/v2"
	"errors"
	"fmt"
	"mime"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/vv/vv/vvlib/internal/results"
	"github.com/vv/vv/vvlib/table"
)

const csvType, jsonType = "text/csv", "application/json"

// requestSource stands where a message would name a file.
const requestSource = "the request"

var errMediaType = refusal{http.StatusUnsupportedMediaType,
	"send the rows as plain text, with a Content-Type of text/csv or application/json"}

// predictRequest is what a POST /predict asks for.
type predictRequest struct {
	mediaType string // Of the body, and of the answer.
	reading   table.Options
	output    Output
	json      results.JSON
}

// parse reads the headers and the query.
func (h *predictHandler) parse(r *http.Request) (*predictRequest, error) {
	mediaType, parameters, err := mime.ParseMediaType(r.Header.Get("Content-Type"))
	if err != nil || mediaType != csvType && mediaType != jsonType {
		return nil, errMediaType
	}
	request := &predictRequest{mediaType: mediaType, reading: h.model.TableOptions(), output: h.defaults}
	request.reading.Encoding = parameters["charset"]

	query, err := url.ParseQuery(r.URL.RawQuery)
	if err != nil {
		return nil, fmt.Errorf("the query: %w", err)
	}
	for name, values := range query {
		value := strings.Join(values, ",")
		if err := request.set(name, value); err != nil {
			return nil, fmt.Errorf("the query's %.40q: %w", name+"="+value, err)
		}
	}
	return request, nil
}

// set takes one of the flags of vv predict.
func (p *predictRequest) set(name, value string) (err error) {
	o := &p.output
	list := strings.FieldsFunc(value, func(r rune) bool { return r == ',' })
	switch name {
	case "keep":
		o.Keep = list
	case "level":
		o.Level, err = strconv.ParseFloat(value, 64)
		if err != nil || o.Level == 0 { // Output would take 0 for the default.
			return errors.New("it must lie between 0 and 1, as 0.9 does")
		}
	case "quantiles":
		o.Quantiles, err = parseNumbers(list)
	case "above":
		o.Above, err = parseNumbers(list)
	case "samples":
		o.Samples, err = strconv.Atoi(value)
	case "seed":
		o.Seed, err = strconv.ParseUint(value, 10, 64)
	case "encoding":
		p.reading.Encoding = value
	case "header":
		p.reading.Header = value
	default:
		return errors.New("the names are keep, level, quantiles, above, samples, seed, encoding and header")
	}
	if failure, ok := errors.AsType[*strconv.NumError](err); ok {
		return fmt.Errorf("%.40q is not a number that it takes", failure.Num)
	}
	return err
}

func parseNumbers(texts []string) (numbers []float64, err error) {
	numbers = make([]float64, len(texts))
	for i := 0; i < len(texts) && err == nil; i++ {
		numbers[i], err = strconv.ParseFloat(texts[i], 64)
	}
	return numbers, err
}

func (p *predictRequest) encoder() results.Encoder {
	if p.mediaType == jsonType {
		return &p.json
	}
	return results.CSV{}
}

// open reads the body as a table.
func (p *predictRequest) open(body []byte) (*table.Reader, error) {
	if isPacked(body) {
		return nil, errMediaType
	}
	if p.mediaType == jsonType {
		if !bytes.HasPrefix(bytes.TrimSpace(body), []byte("[")) {
			return nil, errors.New(requestSource + ` must be a JSON array of rows, such as [{"x": 1}]`)
		}
		for _, name := range p.output.Keep { // An empty array has the expected columns, and no others.
			if !slices.Contains(p.reading.Names, name) {
				p.reading.Names = append(p.reading.Names, name)
			}
		}
		if len(p.output.Keep) > 0 {
			_ = json.Unmarshal(body, &p.json.Source) // The table's reader names any fault, with its row.
		}
	}
	return p.reading.NewReader(bytes.NewReader(body), requestSource)
}

// isPacked reports gzip, a workbook or Parquet, whose unpacked size the limit on a body would not bound.
func isPacked(body []byte) bool {
	begins := func(magic string) bool { return bytes.HasPrefix(body, []byte(magic)) }
	return begins("\x1f\x8b") || begins("PK\x03\x04") || begins("PAR1") && bytes.HasSuffix(body, []byte("PAR1"))
}
