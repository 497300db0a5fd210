package train

import (
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/gomlx/gomlx/core/tensors"
	"github.com/gomlx/gomlx/support/exceptions"

	"github.com/vv/vv/vvlib/internal/bind"
)

// convoy is the runs that share their calls. It makes a call once each of them has asked for one.
//
// A GPU runs one call at a time, and one small model leaves most of it idle. So there the runs
// of a phase with data of one shape form a convoy. On a CPU each run has a core, and is alone in its own.
type convoy struct {
	phase *phase

	sync.Mutex
	members int
	waiting []request
	lanes   int // Of the graph. It only grows, by doubling, since each number is compiled anew.
	pace    int // The steps that a call should have.
}

// request is one run's part in a call.
type request struct {
	lane  lane[*tensors.Tensor]
	steps int
	reply chan<- reply
}

// reply has the outputs of a lane.
type reply struct {
	outputs []*tensors.Tensor
	err     error
}

// join finds the convoy of a run, and keeps the phase open until the run leaves.
func (p *phase) join(job given[*tensors.Tensor]) *convoy {
	const firstPace = 4
	open.Lock()
	defer open.Unlock()
	p.users++
	shapes := fmt.Sprint(job.train.Shape(), job.heldOut.Shape())
	c := p.convoys[shapes]
	if c == nil {
		c = &convoy{phase: p, lanes: 1, pace: firstPace}
	}
	if p.onGPU {
		p.convoys[shapes] = c
	}
	c.Lock()
	defer c.Unlock()
	c.members++
	return c
}

// leave is for a run with no request under way.
func (c *convoy) leave() {
	defer c.phase.release()
	c.Lock()
	defer c.Unlock()
	c.members--
	c.callIfReady()
}

// steps is how many a request should have. Results do not depend on how steps fall into calls.
func (c *convoy) steps() int {
	c.Lock()
	defer c.Unlock()
	return c.pace
}

// ask returns at once. The lane's inputs must stay valid until the reply has come.
func (c *convoy) ask(l lane[*tensors.Tensor], steps int) <-chan reply {
	c.Lock()
	defer c.Unlock()
	replies := make(chan reply, 1)
	c.waiting = append(c.waiting, request{l, steps, replies})
	c.callIfReady()
	return replies
}

func (c *convoy) callIfReady() {
	if len(c.waiting) == 0 || len(c.waiting) < c.members {
		return
	}
	for c.lanes < len(c.waiting) {
		c.lanes *= 2
	}
	go c.call(c.waiting, c.lanes)
	c.waiting = nil
}

func (c *convoy) call(requests []request, lanes int) {
	began := time.Now()
	var outputs []*tensors.Tensor
	err := exceptions.TryCatch[error](func() { outputs = c.phase.call(requests, lanes) })
	longest := slices.MaxFunc(requests, func(a, b request) int { return a.steps - b.steps })
	c.adjustPace(longest.steps, time.Since(began))

	perLane := len(outputs) / lanes
	for _, r := range requests {
		r.reply <- reply{outputs[:perLane], err}
		outputs = outputs[perLane:]
	}
	bind.Release(outputs) // Those of the idle lanes.
}

// adjustPace aims at calls that are short enough for progress and checkpoints, and long enough
// to pay for themselves. A call copies every weight, so a large model takes longer ones.
func (c *convoy) adjustPace(steps int, took time.Duration) {
	const (
		shortestCall, longestCall = 200 * time.Millisecond, 2500 * time.Millisecond
		perWeight                 = time.Microsecond // Some fifty times the cost of the copy.
		fastestGrowth             = 8
	)
	aim := min(longestCall, shortestCall+time.Duration(c.phase.size)*perWeight)
	growth := min(fastestGrowth, aim.Seconds()/took.Seconds())
	c.Lock()
	defer c.Unlock()
	c.pace = max(1, int(float64(steps)*growth))
}

// call runs the graph once. Lanes beyond the requests are idle copies of the first, with no steps.
// Like GoMLX's accessors, it panics if the device fails.
func (p *phase) call(requests []request, lanes int) []*tensors.Tensor {
	idle := requests[0].lane
	idle.steps.count = bind.Tensor(p.device, []int32{0})
	defer idle.steps.count.MustFinalizeAll()
	var arguments []any
	for i := range lanes {
		l := &idle
		if i < len(requests) {
			l = &requests[i].lane
		}
		for _, input := range l.inputs() {
			arguments = append(arguments, *input)
		}
	}
	return p.exec.MustCall(arguments...)
}
