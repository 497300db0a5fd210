package study

import (
	"sync"
	"time"
)

// lane is the trials of one cell that are still to run.
type lane struct {
	cellKey
	cell        cell
	fingerprint string
	waiting     []int // The numbers of the trials.
	running     int
}

// queue hands out trials so that workers stay on cells of their own, and each
// cell is compiled once. Workers share a cell only when no other is left.
type queue struct {
	mutex sync.Mutex
	lanes []*lane
	// together sends workers to the same cell, as on a GPU, where its trials can share their calls.
	together    bool
	workers     int
	done, total int                 // Trials of this shard, those of earlier runs included.
	seconds     map[cellKey]average // Of a trial. An empty name in a key stands for any.
	progress    func(done, total int, left time.Duration)
}

type average struct{ sum, count float64 }

// take returns a worker's next trial, from its current lane if it can. The lane
// is nil when no trial is waiting.
func (q *queue) take(current *lane) (next *lane, trial int) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	next = current
	if next == nil || len(next.waiting) == 0 {
		next = q.openLane()
	}
	if next == nil {
		return nil, 0
	}
	trial = next.waiting[0]
	next.waiting = next.waiting[1:]
	next.running++
	return next, trial
}

func (q *queue) setWorkers(workers int) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	q.workers = workers
}

// openLane has a trial waiting. It is the one with the fewest running, or the first if workers stay together.
func (q *queue) openLane() *lane {
	var quietest *lane
	for _, l := range q.lanes {
		if len(l.waiting) == 0 {
			continue
		}
		if q.together {
			return l
		}
		if quietest == nil || l.running < quietest.running {
			quietest = l
		}
	}
	return quietest
}

// finish counts a trial that take handed out.
func (q *queue) finish(l *lane, t Trial) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	l.running--
	q.count(t)
	q.report()
}

func (q *queue) count(t Trial) {
	q.done++
	for _, key := range likeCells(t.cellKey()) {
		earlier := q.seconds[key]
		q.seconds[key] = average{sum: earlier.sum + t.Number("seconds"), count: earlier.count + 1}
	}
}

func (q *queue) report() {
	if q.progress == nil {
		return
	}
	left := 0.0
	for _, l := range q.lanes {
		left += float64(len(l.waiting)+l.running) * q.guessSeconds(l.cellKey)
	}
	left /= float64(q.workers)
	q.progress(q.done, q.total, time.Duration(left*float64(time.Second)))
}

// guessSeconds is the likely time of one trial, or 0 until any has finished.
func (q *queue) guessSeconds(key cellKey) float64 {
	for _, like := range likeCells(key) {
		if known, ok := q.seconds[like]; ok {
			return known.sum / known.count
		}
	}
	return 0
}

// likeCells lists what a cell's time is guessed from, best first.
func likeCells(key cellKey) []cellKey {
	return []cellKey{key, {dataset: key.dataset}, {method: key.method}, {}}
}
