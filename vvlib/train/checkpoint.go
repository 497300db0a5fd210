package train

import (
	"bufio"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"time"

	"github.com/gomlx/gomlx/core/tensors"

	"github.com/vv/vv/vvlib/internal/atomicfile"
	"github.com/vv/vv/vvlib/internal/bind"
	"github.com/vv/vv/vvlib/net"
)

const checkpointEvery = time.Minute

// checkpoint is all that a run needs to end as if it had never been stopped.
type checkpoint struct {
	Report             Report
	Stale              int32
	Last, Mean, Square net.Weights
	Updates            map[string]int
	Noise              []byte
	Average            net.Weights
}

// resume loads the job's checkpoint into its State. Without one, it returns the start of a run.
func resume(job Job) (checkpoint, error) {
	file, err := os.Open(job.Checkpoint)
	if job.Checkpoint == "" || errors.Is(err, fs.ErrNotExist) {
		return checkpoint{Report: Report{Best: Check{Score: math.Inf(-1)}}}, nil
	} else if err != nil {
		return checkpoint{}, err
	}
	defer file.Close()
	s := job.state
	c := checkpoint{Mean: s.mean, Square: s.square, Updates: s.updates}
	if err = gob.NewDecoder(bufio.NewReader(file)).Decode(&c); err == nil {
		err = s.noise.UnmarshalBinary(c.Noise)
	}
	if err != nil {
		return c, fmt.Errorf("%s: the checkpoint is damaged (%w); delete it to start afresh", job.Checkpoint, err)
	}
	s.Weights = c.Last
	if c.Report.Stop == Canceled {
		c.Report.Stop = ""
	}
	return c, nil
}

func (r *run) save() error {
	defer func() { r.saved = time.Now() }()
	if r.job.Checkpoint == "" {
		return nil
	}
	report, s := r.finish(), r.job.state
	noise, err := s.noise.MarshalBinary()
	if err != nil {
		return err
	}
	stale := tensors.ToScalar[int32](r.state.stale)
	c := checkpoint{report, stale, s.Weights, s.mean, s.square, s.updates, noise, net.Weights{}}
	for i, average := range r.state.average {
		c.Average[r.trained[i].Name] = bind.ArrayOf(average)
	}
	return atomicfile.Write(r.job.Checkpoint, func(w io.Writer) error { return gob.NewEncoder(w).Encode(c) })
}
