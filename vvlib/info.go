package vvlib

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/vv/vv/vvlib/internal/encode"
	"github.com/vv/vv/vvlib/internal/results"
)

// Info describes a model to someone who did not fit it.
type Info struct {
	Kind    string       `json:"kind"` // Always "regression", which tells it from the description of an autoencoder.
	Method  string       `json:"method"`
	Targets []ColumnInfo `json:"targets"`
	Inputs  []ColumnInfo `json:"inputs"`
	// Time and Group name the inputs that order the rows of a forecast, and part them into series.
	Time  string `json:"time,omitempty"`
	Group string `json:"group,omitempty"`
	// LeftOut has the columns of the training table that could not help, each with the reason.
	LeftOut  []Reading `json:"left_out"`
	Training Training  `json:"training"`
	// Profiled says that the model keeps a summary of its training rows, as all but those of the
	// first release do. It serves to measure drift, to notice the training table and to explain.
	Profiled bool `json:"profiled"`
}

// ColumnInfo describes an input or a target.
type ColumnInfo struct {
	Name string `json:"name"`
	// Kind says what the cells are, such as "number", "date" or "category", and As how the fit read them.
	// For a target, As says where its distribution lives, in words such as "counts".
	Kind string `json:"kind"`
	As   string `json:"as"`
	// Least and Greatest are the ends of the range of training, as text. A category has none.
	Least    string `json:"least,omitempty"`
	Greatest string `json:"greatest,omitempty"`
	// Categories are those that the model knows, in lower case, with "" for a missing cell.
	Categories []string `json:"categories,omitempty"`
}

// Info describes the model.
func (m *Model) Info() Info { return m.description.info() }

// ReadInfo describes a saved model without loading it, so it also reads one that has a network of its author's own.
func ReadInfo(from io.Reader) (Info, error) {
	d, _, err := readDescription(from)
	if err != nil {
		return Info{}, err
	}
	return d.info(), nil
}

func (d description) info() Info {
	info := Info{Kind: modelKind, Method: d.Method, Training: d.Training, Profiled: d.Profile != nil}
	info.Time, info.Group = d.Schema.Time, d.Schema.Group
	readings := map[string]string{}
	for _, r := range d.Schema.Readings {
		readings[r.Column] = r.As
	}
	kinds := map[string]string{}
	for _, scores := range d.Training.Targets {
		kinds[scores.Target] = scores.Kind
	}
	for _, c := range d.Schema.Targets {
		info.Targets = append(info.Targets, columnInfo(c, kinds[c.Name]))
	}
	for _, c := range d.Schema.Inputs {
		info.Inputs = append(info.Inputs, columnInfo(c, readings[c.Name]))
		delete(readings, c.Name)
	}
	for _, r := range d.Schema.Readings {
		if _, unused := readings[r.Column]; unused {
			info.LeftOut = append(info.LeftOut, r)
		}
	}
	return info
}

func columnInfo(c encode.Column, reading string) ColumnInfo {
	info := ColumnInfo{Name: c.Name, Kind: c.Kind, As: cmp.Or(reading, "numbers"), Categories: slices.Clone(c.Levels)}
	if c.Range != nil {
		info.Least, info.Greatest = describeValue(&c, c.Range.Low), describeValue(&c, c.Range.High)
	}
	return info
}

// MarshalJSON writes null for a number that is not finite.
func (i Info) MarshalJSON() ([]byte, error) {
	type plain Info
	return results.Marshal(plain(i))
}

// String lists every column, and then says how the model was trained.
func (i Info) String() string {
	var b strings.Builder
	fmt.Fprintf(&b, "A regression model, by the method %q.\n", i.Method)
	if i.Time != "" {
		fmt.Fprintf(&b, "It forecasts along %q.\n", i.Time)
	}
	if i.Group != "" {
		fmt.Fprintf(&b, "Each value of %q is a series.\n", i.Group)
	}
	columns := tabwriter.NewWriter(&b, 0, 0, 2, ' ', 0)
	fmt.Fprintln(columns, "\nTargets:")
	for _, c := range i.Targets {
		fmt.Fprintf(columns, "  %q\t%s\n", c.Name, c.details())
	}
	fmt.Fprintln(columns, "\nInputs:")
	for _, c := range i.Inputs {
		fmt.Fprintf(columns, "  %q\t%s\n", c.Name, c.details())
	}
	if len(i.LeftOut) > 0 {
		fmt.Fprintln(columns, "\nOther columns:")
	}
	for _, r := range i.LeftOut {
		fmt.Fprintf(columns, "  %q\t%s\n", r.Column, r.As)
	}
	columns.Flush()
	fmt.Fprintf(&b, "\nWith seed %d, it was %s", i.Training.Seed, i.Training)
	if !i.Profiled {
		fmt.Fprintf(&b, "\n%s Fit it again to measure drift.", sentence(errNoProfile.Error()))
	}
	return b.String()
}

func (c ColumnInfo) details() string {
	const mostShown = 8
	switch {
	case len(c.Categories) > mostShown:
		return fmt.Sprintf("%s: %q and more", c.As, c.Categories[:mostShown])
	case len(c.Categories) > 0:
		return fmt.Sprintf("%s: %q", c.As, c.Categories)
	case c.Least != "":
		return fmt.Sprintf("%s; from %s to %s in training", c.As, c.Least, c.Greatest)
	}
	return c.As
}
