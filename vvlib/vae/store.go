package vae

import (
	"errors"
	"io"

	"github.com/vv/vv/vvlib/backend"
	"github.com/vv/vv/vvlib/internal/atomicfile"
	"github.com/vv/vv/vvlib/internal/modelfile"
	"github.com/vv/vv/vvlib/net"
)

const modelKind = "vae"

// Save writes the model. It loads on any backend, and in every later release.
func (m *Model) Save(to io.Writer) error {
	return modelfile.Write(to, modelKind, m.description, []net.Weights{m.weights})
}

// SaveFile replaces the file at path whole, or leaves it as it was.
func (m *Model) SaveFile(path string) error { return atomicfile.Write(path, m.Save) }

// Load reads a model that Save wrote.
func Load(from io.Reader) (*Model, error) {
	var d description
	members, err := modelfile.Read(from, modelKind, &d)
	if err != nil {
		return nil, err
	}
	if len(members) != 1 {
		return nil, errors.New("the model is damaged: it must have one set of weights")
	}
	work := d.Settings.Work(d.Size)
	work.Rows, work.Steps = blockImages(d.Size)*PredictiveCodes, 0 // There may be any number of images to come.
	device, err := backend.For(work)
	if err != nil {
		return nil, err
	}
	return newModel(device, d, members[0])
}

// LoadFile is Load from a path.
func LoadFile(path string) (*Model, error) { return modelfile.LoadFile(path, Load) }
