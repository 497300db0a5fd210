package train

import (
	"bufio"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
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
	var c checkpoint
	err = gob.NewDecoder(bufio.NewReader(file)).Decode(&c)
	if err == nil && c.Learnt.Noise == nil {
		err = errors.New("it has no optimiser, or is from another release")
	}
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
	return atomicfile.Write(path, func(w io.Writer) error { return gob.NewEncoder(w).Encode(c) })
}
