package vvlib

import (
	"cmp"

	"github.com/vv/vv/vvlib/ensemble"
	"github.com/vv/vv/vvlib/net"
	"github.com/vv/vv/vvlib/prior"
	"github.com/vv/vv/vvlib/table"
	"github.com/vv/vv/vvlib/train"
)

// Options configure a fit. Only Targets is required.
type Options struct {
	// Targets are the columns to predict. Every other column is an input, but for
	// those in Ignore, the Weight and Group columns, and any with an empty header cell.
	Targets []string
	Ignore  []string
	// Categories are inputs that hold categories although they look like numbers or dates, such as postcodes.
	Categories []string
	// Weight names a column of row weights, which must not be negative.
	Weight string
	// Kinds overrides where the ensemble finds that each target lives. It has one for each target, or one for all:
	// "real", "positive", "count", "grade", "share", a range such as "0..100", or "" to find it from the rows.
	Kinds []string

	// Held-out rows decide when to stop, and calibrate an ensemble. They are random, unless one of these is set.
	// Group names a column whose rows stay together. Time names a column of dates or numbers: the latest rows
	// are held out, and the ensemble carries trends and seasons on. With both, each group is a series.
	Group, Time string
	HeldOut     *table.Table

	// Method is one of Methods; empty means DefaultMethod, or "vbem-star" if Prior or Network is set.
	Method string
	// Seed decides the held-out rows, the initial weights and all later noise.
	Seed uint64
	// Steps is a network's training budget and Rate its learning rate; 0 means the method's.
	// The ensemble's own budget grows for as long as the held-out rows gain by it.
	Steps int
	Rate  float64
	// Adjust, if not nil, may change any setting of the ensemble.
	Adjust func(*ensemble.Settings)

	// Prior replaces the prior of a Gamma-Normal method.
	Prior prior.Prior
	// Network replaces the paper's network of 50 hidden units. A model that has a
	// type of your own here is loaded with LoadWithNetwork.
	Network net.Network

	// Progress, if not nil, is called a few times a second.
	Progress func(train.Progress)
}

func (o Options) method() string {
	if o.Prior != nil || o.Network != nil {
		return cmp.Or(o.Method, "vbem-star")
	}
	return cmp.Or(o.Method, DefaultMethod)
}
