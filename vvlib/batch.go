package vvlib

import (
	"runtime"

	"github.com/vv/vv/vvlib/internal/encode"
	"github.com/vv/vv/vvlib/table"
)

// A call of the networks costs about as much for one row as for smallRequest rows, so requests
// up to that size share calls. A shared call stops taking requests once it has sharedRows rows.
const smallRequest, sharedRows = 16, 48

// batcher predicts the rows of concurrent requests together. It has no goroutine and never waits for
// company: one caller at a time predicts for all who have queued, and meanwhile the next batch forms.
// A row's prediction is the same in any batch.
type batcher struct {
	model *Model
	queue chan *queuedRows
	turn  chan struct{} // Full while a caller predicts.
}

type queuedRows struct {
	inputs encode.Values
	done   chan predictions // Gives nil if the batch failed.
}

func newBatcher(m *Model) *batcher {
	const mostQueued = 1024 // More callers wait for a place.
	return &batcher{model: m, queue: make(chan *queuedRows, mostQueued), turn: make(chan struct{}, 1)}
}

// predictRows is a predictFunc.
func (b *batcher) predictRows(t *table.Table, inputs encode.Values, first, end int) (predictions, error) {
	if end-first <= smallRequest {
		if shared := b.share(inputs.Slice(first, end)); shared != nil {
			return shared, nil
		}
	}
	// After a failed batch each request tries alone, so that only the one at fault gets an error.
	return b.model.predictRows(t, inputs, first, end)
}

func (b *batcher) share(inputs encode.Values) predictions {
	own := &queuedRows{inputs, make(chan predictions, 1)}
	b.queue <- own
	for {
		select {
		case predicted := <-own.done:
			return predicted
		case b.turn <- struct{}{}:
			if len(own.done) == 0 {
				b.predictQueued()
			} else {
				<-b.turn
			}
		}
	}
}

// predictQueued answers one batch, and gives up the turn.
func (b *batcher) predictQueued() {
	var batch []*queuedRows
	defer func() { // Whoever is left unanswered, by an error or a panic, tries alone.
		for _, request := range batch {
			request.done <- nil
		}
		<-b.turn
	}()
	runtime.Gosched() // Requests that are ready to run join the queue first. On an idle server there are none.
	inputs := make(encode.Values, len(b.model.description.Schema.Inputs))
	for len(b.queue) > 0 && inputs.Len() < sharedRows {
		request := <-b.queue
		batch = append(batch, request)
		for i, column := range request.inputs {
			inputs[i] = append(inputs[i], column...)
		}
	}
	predicted, err := b.model.predictor.Predict(inputs)
	if err != nil {
		return
	}
	for _, request := range batch {
		rows := request.inputs.Len()
		request.done <- predicted[:rows]
		predicted = predicted[rows:]
	}
	batch = nil
}
