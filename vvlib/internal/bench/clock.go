package bench

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"
)

var errTimeUp = errors.New("the time is up")

// clock times the stretch in which every model has compiled and is training.
type clock struct {
	sync.Mutex
	duration time.Duration
	stop     context.CancelCauseFunc
	laps     []lap
	started  time.Time
}

// lap is one model's first and latest report since the clock started.
type lap struct {
	compiled    bool
	first, last mark
}

type mark struct {
	step int
	at   time.Time
}

// compiledBy is a step that no model reaches before its last compilation. That is in its first call,
// of four steps, or on a GPU in its second, which all the models share.
const compiledBy = 5

func (c *clock) note(model, models, step int) {
	c.Lock()
	defer c.Unlock()
	if c.laps == nil {
		c.laps = make([]lap, models)
	}
	l, now := &c.laps[model], mark{step, time.Now()}
	l.compiled = step >= compiledBy
	if slices.ContainsFunc(c.laps, func(l lap) bool { return !l.compiled }) {
		return
	}
	if c.started.IsZero() {
		c.started = now.at
	}
	l.last = now
	if l.first.at.IsZero() {
		l.first = now
	}
	if !slices.ContainsFunc(c.laps, func(l lap) bool { return l.last.at.Sub(l.first.at) < c.duration }) {
		c.stop(errTimeUp)
	}
}

func (c *clock) stepsPerSecond() float64 {
	total := 0.0
	for _, l := range c.laps {
		total += float64(l.last.step-l.first.step) / l.last.at.Sub(l.first.at).Seconds()
	}
	return total
}
