// Package modelfile reads and writes the container that holds a model.
// docs/files.md describes it.
package modelfile

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"

	"github.com/vv/vv/vvlib/net"
)

const (
	maxBytes    = 1 << 30
	headerName  = "model.json"
	weightsName = "weights.f32"
)

// formats has the format in which each kind of model is written. Every earlier one is read too.
var formats = map[string]int{"regression": 2, "vae": 2}

// Migrator is a description that reads the JSON of every format itself.
type Migrator interface {
	UnmarshalFormat(format int, text []byte) error
}

type header struct {
	Format int             `json:"format"`
	Kind   string          `json:"kind"`
	Model  json.RawMessage `json:"model"`
	// Members lists each member's tensors, in the order of the weights' bytes.
	Members [][]tensor `json:"members"`
}

type tensor struct {
	Name string `json:"name"`
	Dims []int  `json:"dims"`
}

// Write stores a model's description, as JSON, and the weights of its members.
func Write(to io.Writer, kind string, description any, members []net.Weights) error {
	model, err := json.Marshal(description)
	if err != nil {
		return err
	}
	h := header{Format: formats[kind], Kind: kind, Model: model, Members: make([][]tensor, len(members))}
	var values []float32
	for i, weights := range members {
		for _, name := range slices.Sorted(maps.Keys(weights)) {
			h.Members[i] = append(h.Members[i], tensor{name, weights[name].Dims})
			values = append(values, weights[name].Values...)
		}
	}
	archive := zip.NewWriter(to)
	add := func(name string, write func(io.Writer) error) error {
		w, err := archive.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Store})
		if err != nil {
			return err
		}
		return write(w)
	}
	if err := add(headerName, func(w io.Writer) error { return json.NewEncoder(w).Encode(h) }); err != nil {
		return err
	}
	writeWeights := func(w io.Writer) error { return binary.Write(w, binary.LittleEndian, values) }
	if err := add(weightsName, writeWeights); err != nil {
		return err
	}
	return archive.Close()
}

// Read fills in description and returns the members' weights.
func Read(from io.Reader, kind string, description any) ([]net.Weights, error) {
	parts, err := unpack(from)
	if err != nil {
		return nil, err
	}
	var h header
	err = json.Unmarshal(parts[headerName], &h)
	switch {
	case h.Format > max(1, formats[h.Kind]):
		return nil, fmt.Errorf("the model has format %d and needs a later release of vv", h.Format)
	case err != nil || h.Format < 1:
		return nil, errors.New("this is not a vv model")
	case h.Kind != kind:
		return nil, fmt.Errorf("this is a %.20q model, not a %s model", h.Kind, kind)
	}
	if migrator, ok := description.(Migrator); ok {
		err = migrator.UnmarshalFormat(h.Format, h.Model)
	} else {
		err = json.Unmarshal(h.Model, description)
	}
	if err != nil {
		return nil, fmt.Errorf("the model is damaged: %w", err)
	}
	return h.split(parts[weightsName])
}

// LoadFile calls load on a file, and names the file in its error.
func LoadFile[Model any](path string, load func(io.Reader) (*Model, error)) (*Model, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	m, err := load(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return m, nil
}

// unpack allocates no more than it has read: entries are never compressed.
func unpack(from io.Reader) (map[string][]byte, error) {
	magic := make([]byte, 4)
	if n, _ := io.ReadFull(from, magic); n == len(magic) && string(magic) != "PK\x03\x04" {
		return nil, errors.New("this is not a vv model")
	}
	content, err := io.ReadAll(io.LimitReader(io.MultiReader(bytes.NewReader(magic), from), maxBytes+1))
	if err != nil {
		return nil, err
	}
	if len(content) > maxBytes {
		return nil, fmt.Errorf("the model is larger than the limit of %d MiB", maxBytes>>20)
	}
	archive, err := zip.NewReader(bytes.NewReader(content), int64(len(content)))
	if err != nil {
		return nil, errors.New("the model is truncated or damaged")
	}
	parts := map[string][]byte{}
	for _, file := range archive.File {
		known := file.Name == headerName || file.Name == weightsName
		if !known || file.Method != zip.Store || parts[file.Name] != nil {
			continue
		}
		r, err := file.Open()
		if err == nil {
			parts[file.Name], err = io.ReadAll(r) // Verifies the checksum.
		}
		if err != nil {
			return nil, fmt.Errorf("the model is damaged: %w", err)
		}
	}
	return parts, nil
}

func (h header) split(raw []byte) ([]net.Weights, error) {
	errSize := errors.New("the model is damaged: its weights are not of the size that it states")
	members := make([]net.Weights, len(h.Members))
	for i, tensors := range h.Members {
		members[i] = net.Weights{}
		for _, t := range tensors {
			size := 4 // Bytes in a float32.
			for _, d := range t.Dims {
				if d < 1 || d > len(raw)/size {
					return nil, errSize
				}
				size *= d
			}
			array := net.NewArray(t.Dims...)
			if _, err := binary.Decode(raw, binary.LittleEndian, array.Values); err != nil {
				return nil, errSize
			}
			members[i][t.Name], raw = array, raw[size:]
		}
	}
	if len(raw) > 0 {
		return nil, errSize
	}
	return members, nil
}
