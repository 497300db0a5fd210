package vvlib

import (
	"errors"
	"io"
	"slices"

	"github.com/vv/vv/vvlib/internal/atomicfile"
	"github.com/vv/vv/vvlib/internal/modelfile"
	"github.com/vv/vv/vvlib/net"
)

const modelKind = "regression"

// Save writes the model. It loads on any backend, and in every later release.
func (m *Model) Save(to io.Writer) error {
	return modelfile.Write(to, modelKind, m.description, []net.Weights{m.weights})
}

// SaveFile replaces the file at path whole, or leaves it as it was.
func (m *Model) SaveFile(path string) error { return atomicfile.Write(path, m.Save) }

// Load reads a model that Save wrote.
func Load(from io.Reader) (*Model, error) { return LoadWithNetwork(from, nil) }

// LoadFile is Load from a path.
func LoadFile(path string) (*Model, error) { return modelfile.LoadFile(path, Load) }

// LoadWithNetwork is Load for a model that was fitted with a network of your
// own. The file has its weights, but cannot hold its code.
func LoadWithNetwork(from io.Reader, network net.Network) (*Model, error) {
	var d description
	members, err := modelfile.Read(from, modelKind, &d)
	if err != nil {
		return nil, err
	}
	if d.OwnNetwork {
		if network == nil {
			return nil, errors.New("the model has a network of its author's own; load it from Go with vvlib.LoadWithNetwork")
		}
		d.Settings.Network = network
	}
	if err := d.validate(len(members)); err != nil {
		return nil, err
	}
	return newModel(d, members[0])
}

func (d description) validate(members int) error {
	s := d.Schema
	unknown := func(c column) bool { return !slices.Contains([]string{numberKind, dateKind, categoryKind}, c.Kind) }
	if members > 1 || slices.ContainsFunc(slices.Concat(s.Inputs, s.Targets), unknown) {
		return errors.New("the model needs a later release of vv")
	}
	if members == 0 || s.features() != d.Shape.Inputs || len(s.Targets) != d.Shape.Targets ||
		min(len(s.Inputs), len(s.Targets)) == 0 || slices.ContainsFunc(s.Targets, func(c column) bool { return c.Std <= 0 || c.Kind != numberKind || c.numbers()+c.flags() != 1 }) {
		return errors.New("the model is damaged: its parts do not agree")
	}
	return nil
}
