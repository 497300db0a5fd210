package vvlib

import (
	"encoding/json"
	"errors"
	"io"

	"github.com/vv/vv/vvlib/internal/atomicfile"
	"github.com/vv/vv/vvlib/internal/encode"
	"github.com/vv/vv/vvlib/internal/estimator"
	"github.com/vv/vv/vvlib/internal/modelfile"
	"github.com/vv/vv/vvlib/internal/profile"
	"github.com/vv/vv/vvlib/net"
)

const modelKind = "regression"

// description is all of a model but its weights.
type description struct {
	Method string        `json:"method"`
	Schema encode.Schema `json:"columns"`
	// Fitted is the estimator's own, and Method says how to read it.
	Fitted   json.RawMessage `json:"fitted"`
	Training Training        `json:"training"`
	// Profile summarises the training rows. Format 1 had none.
	Profile *profile.Profile `json:"profile,omitempty"`

	format int // Of the file that it was read from.
}

// UnmarshalFormat implements modelfile.Migrator. In format 1 the estimator's fields
// stood beside the others, and the method was among its settings.
func (d *description) UnmarshalFormat(format int, text []byte) error {
	d.format = format
	if err := json.Unmarshal(text, d); err != nil || format > 1 {
		return err
	}
	var first struct {
		Settings struct{ Method string }
	}
	err := json.Unmarshal(text, &first)
	d.Method, d.Fitted = first.Settings.Method, text
	return err
}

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
	d, weights, err := readDescription(from)
	if err != nil {
		return nil, err
	}
	method, err := methodNamed(d.Method)
	if err != nil {
		return nil, err
	}
	learner := method.estimator(Options{Network: network})
	state, err := learner.Migrate(d.format, d.Schema, estimator.State{Description: d.Fitted, Weights: weights})
	if err != nil {
		return nil, err
	}
	d.Fitted = state.Description
	return newModel(d, state.Weights, learner)
}

// readDescription reads a model's file, and builds nothing from it.
func readDescription(from io.Reader) (description, net.Weights, error) {
	var d description
	sets, err := modelfile.Read(from, modelKind, &d)
	switch {
	case err != nil:
		return d, nil, err
	case len(sets) > 1:
		return d, nil, errors.New("the model needs a later release of vv")
	case len(sets) == 0:
		return d, nil, encode.ErrDamaged
	}
	err = d.Schema.Validate()
	if err == nil && d.Profile != nil {
		err = d.Profile.Validate(len(d.Schema.Inputs), len(d.Schema.Targets))
	}
	return d, sets[0], err
}
