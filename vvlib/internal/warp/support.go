// Package warp relates a target to a latent number z, on which the networks work.
//
// The target is a rising function of z. A curve in that function takes up skew, a flat
// stretch makes a heap, its limits are the target's bounds, and rounding makes counts.
// So one family of distributions of z serves every kind of target.
package warp

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// Unbounded stands for infinity in a bound, which JSON cannot hold.
const Unbounded = math.MaxFloat64

// Support is the set of values that a target can take.
type Support struct {
	// Low and High are the bounds, or ∓Unbounded.
	Low  float64 `json:"low"`
	High float64 `json:"high"`
	// Whole says that the values are whole numbers.
	Whole bool `json:"whole,omitempty"`
	// Grades, if not nil, are the only values, in order.
	Grades []float64 `json:"grades,omitempty"`
	// Heaps are values of a continuous target that have a probability of their own, in order.
	Heaps []float64 `json:"heaps,omitempty"`
}

// Real is the support of a target that can be any number.
func Real() Support { return Support{Low: -Unbounded, High: Unbounded} }

// Discrete reports whether every value has a probability of its own.
func (s *Support) Discrete() bool { return s.Whole || s.Grades != nil }

// Contains reports whether the target can be y.
func (s *Support) Contains(y float64) bool {
	if s.Grades != nil {
		return slices.Contains(s.Grades, y)
	}
	return s.Low <= y && y <= s.High && (!s.Whole || y == math.Round(y))
}

// String names the kind of target, as a fit's summary does.
func (s Support) String() string {
	hasLow, hasHigh := s.Low > -Unbounded, s.High < Unbounded
	noun := "numbers"
	if s.Whole {
		noun = "whole numbers"
	}
	var kind string
	switch {
	case s.Grades != nil:
		kind = fmt.Sprintf("%d grades from %g to %g", len(s.Grades), s.Low, s.High)
	case hasLow && hasHigh:
		kind = fmt.Sprintf("%s from %g to %g", noun, s.Low, s.High)
	case s.Low == 0 && s.Whole:
		kind = "counts"
	case s.Low == 0:
		kind = "positive amounts"
	case hasLow:
		kind = fmt.Sprintf("%s from %g up", noun, s.Low)
	case hasHigh:
		kind = fmt.Sprintf("%s up to %g", noun, s.High)
	case s.Whole:
		kind = noun
	default:
		kind = "real numbers"
	}
	if len(s.Heaps) > 0 {
		kind += ", with a heap at " + strings.ReplaceAll(strings.Trim(fmt.Sprint(s.Heaps), "[]"), " ", " and at ")
	}
	return kind
}

// place is y on the scale that the knots use. That is y itself, but for grades, which
// are counted from 0. A y that is not a grade lies halfway between two.
func (s *Support) place(y float64) float64 {
	if s.Grades == nil {
		return y
	}
	index, found := slices.BinarySearch(s.Grades, y)
	if found {
		return float64(index)
	}
	return float64(index) - 0.5
}

// limits are the places of the bounds.
func (s *Support) limits() (low, high float64) {
	if s.Grades != nil {
		return 0, float64(len(s.Grades) - 1)
	}
	return s.Low, s.High
}

// nearest is the value of a discrete target that lies closest to a place.
func (s *Support) nearest(place float64) float64 {
	low, high := s.limits()
	whole := max(low, min(high, math.Floor(place+0.5)))
	if s.Grades != nil {
		return s.Grades[int(whole)]
	}
	return whole
}
