package study

import (
	"slices"
	"sync"
	"time"
)

// Progress describes a run under way.
type Progress struct {
	Done, Total int // Trials of this shard, those of earlier runs included.
	// Left is a rough estimate, and zero until a trial has finished.
	Left time.Duration
}

// lane is the trials of one cell that are still to run.
type lane struct {
	dataset, method, fingerprint string
	cell                         Cell
	waiting                      []int
	running                      int
}

// queue hands out trials so that workers stay on cells of their own, and each
// cell is compiled once. Workers share a cell only when no other is left.
type queue struct {
	sync.Mutex
	lanes    []*lane
	workers  int
	progress Progress
	seconds  map[[2]string]*average // By data set and method; "" stands for any.
}

type average struct{ sum, count float64 }

func (q *queue) take(current *lane) (next *lane, trial int) {
	q.Lock()
	defer q.Unlock()
	next = current
	if next == nil || len(next.waiting) == 0 {
		open := slices.DeleteFunc(slices.Clone(q.lanes), func(l *lane) bool { return len(l.waiting) == 0 })
		if len(open) == 0 {
			return nil, 0
		}
		next = slices.MinFunc(open, func(a, b *lane) int { return a.running - b.running })
	}
	trial, next.waiting = next.waiting[0], next.waiting[1:]
	next.running++
	return next, trial
}

// finish counts a trial, and calls report if it is not nil.
func (q *queue) finish(l *lane, t Trial, report func(Progress)) {
	q.Lock()
	defer q.Unlock()
	l.running--
	q.count(t)
	if report != nil {
		report(q.estimate())
	}
}

func (q *queue) count(t Trial) {
	q.progress.Done++
	for _, key := range likeCells(t.Dataset, t.Method) {
		if q.seconds[key] == nil {
			q.seconds[key] = &average{}
		}
		q.seconds[key].sum += t.Number("seconds")
		q.seconds[key].count++
	}
}

// likeCells lists what a cell's time is guessed from, best first.
func likeCells(dataset, method string) [][2]string {
	return [][2]string{{dataset, method}, {dataset, ""}, {"", method}, {"", ""}}
}

func (q *queue) estimate() Progress {
	left := 0.0
	for _, l := range q.lanes {
		for _, key := range likeCells(l.dataset, l.method) {
			if a := q.seconds[key]; a != nil {
				left += float64(len(l.waiting)+l.running) * a.sum / a.count
				break
			}
		}
	}
	q.progress.Left = time.Duration(left / float64(q.workers) * float64(time.Second))
	return q.progress
}
