package vvlib

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/vv/vv/vvlib/check"
	"github.com/vv/vv/vvlib/internal/encode"
	"github.com/vv/vv/vvlib/internal/numtext"
	"github.com/vv/vv/vvlib/internal/parallel"
	"github.com/vv/vv/vvlib/internal/profile"
)

const (
	// driftFalseAlarm is how often a table like the training table has an input beyond chance, however many it has.
	driftFalseAlarm = 0.01
	// leastDrift is the least distance that matters. A Normal input has then moved by a quarter of its std.
	leastDrift = 0.1
)

var errNoProfile = errors.New("the model is from a release that kept no summary of the training rows")

// drift has a finding for each input, the farthest first. Those that have drifted get the given status.
func (m *Model) drift(inputs encode.Values, drifted string) []check.Finding {
	if m.description.Profile == nil {
		return nil
	}
	findings := make([]check.Finding, len(inputs))
	_ = parallel.Chunks(len(inputs), 1, func(input, _ int) error { // No part can fail.
		findings[input] = m.driftOf(input, inputs[input], drifted)
		return nil
	})
	slices.SortStableFunc(findings, func(a, b check.Finding) int { return cmp.Compare(b.Value, a.Value) })
	return findings
}

func (m *Model) driftOf(input int, cells []float64, drifted string) check.Finding {
	c, trained := &m.description.Schema.Inputs[input], m.description.Profile.Inputs[input]
	measure := trained.ShiftOfNumbers
	if c.Kind == encode.Category {
		measure = trained.ShiftOfCategories
	}
	shift := measure(cells, driftFalseAlarm/float64(len(m.description.Schema.Inputs)))

	f := check.Finding{Name: c.Name, Value: shift.Distance, ChanceHigh: min(1, shift.Chance)}
	f.Evidence = fmt.Sprintf("%s of the cells are %s, against %s in training",
		numtext.Percent(shift.After), describeCells(c, shift), numtext.Percent(shift.Before))
	isTime := c.Kind == encode.Date || c.Name == m.description.Schema.Time
	switch {
	case shift.Distance <= max(shift.Chance, leastDrift):
		f.Status, f.Claim = check.Pass, fmt.Sprintf("%q has not drifted", c.Name)
	case isTime && shift.Cells != profile.Missing:
		f.Status, f.Claim = check.Warn, fmt.Sprintf("%q has moved, as time does", c.Name)
	default:
		f.Status, f.Claim = drifted, fmt.Sprintf("%q has drifted", c.Name)
	}
	return f
}

func describeCells(c *encode.Column, shift profile.Shift) string {
	switch {
	case shift.Cells == profile.Below:
		return "below " + describeValue(c, shift.Cut)
	case shift.Cells == profile.AtMost:
		return "at most " + describeValue(c, shift.Cut)
	case shift.Cells == profile.Equal:
		return describeValue(c, shift.Cut)
	case shift.Cells == profile.Rare:
		return "of the less common categories"
	case c.Kind == encode.Category:
		return "of categories that the model does not know"
	case c.Sane != nil:
		return "missing or absurd"
	}
	return "missing"
}

// describeValue writes one of a column's encode.Values for people.
func describeValue(c *encode.Column, value float64) string {
	switch {
	case c.Kind == encode.Date:
		return timeOf(value).Format(time.DateOnly)
	case c.Kind == encode.TimeOfDay:
		return timeOf(value).Format(time.TimeOnly)
	case c.Kind != encode.Category || value < 0 || value >= float64(len(c.Levels)):
		return fmt.Sprintf("%.6g", value)
	case c.Levels[int(value)] == "":
		return "missing"
	}
	return fmt.Sprintf("%q", c.Levels[int(value)])
}

// timeOf takes days since 30 December 1899, as spreadsheets count them.
func timeOf(days float64) time.Time {
	const daysToUnixEpoch, secondsInDay = 25569, 86400
	return time.Unix(int64(math.Round((days-daysToUnixEpoch)*secondsInDay)), 0).UTC()
}
