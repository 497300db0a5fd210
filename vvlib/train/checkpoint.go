package train

import (
	"bufio"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"time"

	"github.com/vv/vv/vvlib/internal/atomicfile"
	"github.com/vv/vv/vvlib/net"
)

const checkpointEvery = time.Minute

// learnt is what one phase hands to the next. Its fields are exported for gob.
type learnt struct {
	Weights       net.Weights    // After the last step taken.
	Sums, Squares net.Weights    // Adam's.
	Updates       map[string]int // By group.
	Noise         *rand.PCG
}

// checkpoint is all that a phase needs to end as if it had never been stopped.
type checkpoint struct {
	Learnt  learnt
	Report  Report
	Stale   int32 // Checks since the best.
	Average net.Weights
	// Whitening is P of each whitened layer.
	Whitening net.Weights
}

// resume reads the checkpoint at path. Where there is none, it returns start.
func resume(path string, start checkpoint) (checkpoint, error) {
	file, err := os.Open(path)
	if path == "" || errors.Is(err, fs.ErrNotExist) {
		return start, nil
	}
	if err != nil {
		return start, err
	}
	defer file.Close()
	c, err := decode(gob.NewDecoder(bufio.NewReader(file)))
	if err != nil {
		return start, fmt.Errorf("%s: the checkpoint is damaged (%w); delete it to start afresh", path, err)
	}
	if c.Report.Stop == Canceled {
		c.Report.Stop = ""
	}
	return c, nil
}

// write does nothing for an empty path.
func (c checkpoint) write(path string) error {
	if path == "" {
		return nil
	}
	return atomicfile.Write(path, func(w io.Writer) error { return c.encode(gob.NewEncoder(w)) })
}

// arraySets are the large parts of a checkpoint.
func (c *checkpoint) arraySets() []*net.Weights {
	return []*net.Weights{&c.Learnt.Weights, &c.Learnt.Sums, &c.Learnt.Squares, &c.Report.Weights, &c.Average}
}

// encode writes one array at a time, since gob holds the whole of a value in memory, several times over.
// First comes the rest, then for each set its names and its arrays.
func (c checkpoint) encode(to *gob.Encoder) error {
	rest := c
	for _, set := range rest.arraySets() {
		*set = nil
	}
	values := []any{rest}
	for _, set := range c.arraySets() {
		names := slices.Sorted(maps.Keys(*set))
		values = append(values, names)
		for _, name := range names {
			values = append(values, (*set)[name])
		}
	}
	for _, value := range values {
		if err := to.Encode(value); err != nil {
			return err
		}
	}
	return nil
}

func decode(from *gob.Decoder) (checkpoint, error) {
	var c checkpoint
	if err := from.Decode(&c); err != nil {
		return c, err
	}
	if c.Learnt.Noise == nil || c.Learnt.Updates == nil {
		return c, errors.New("it has no optimiser, or is from another release")
	}
	for _, set := range c.arraySets() {
		var names []string
		if err := from.Decode(&names); err != nil {
			return c, err
		}
		*set = net.Weights{}
		for _, name := range names {
			var array net.Array
			if err := from.Decode(&array); err != nil {
				return c, err
			}
			(*set)[name] = array
		}
	}
	return c, nil
}
