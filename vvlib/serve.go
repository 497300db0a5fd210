package vvlib

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"mime"
	"net"
	"net/http"
	"os"
	"strconv"
	"time"
)

// The limits of one request.
const (
	mostBodyBytes   = 16 << 20
	mostAnswerBytes = 64 << 20
	requestTime     = 20 * time.Second // To send it, wait for a turn and predict.
	// A request is large if its bytes times the values asked of each row pass largeRequest.
	// Only mostLarge of them are read and answered at a time, which bounds the memory.
	largeRequest, mostLarge = 1 << 17, 4
)

// Serve answers requests with a handler, such as Model.Handler, until the context ends. It then closes the
// listener, finishes the open requests and returns nil. Slow clients are cut off, so that takes 25 s at most.
func Serve(ctx context.Context, listener net.Listener, handler http.Handler) error {
	server := &http.Server{
		Handler:           handler,
		MaxHeaderBytes:    64 << 10,
		ReadHeaderTimeout: 5 * time.Second,
		ReadTimeout:       requestTime,
		WriteTimeout:      requestTime + 5*time.Second,
		IdleTimeout:       2 * time.Minute,
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
		return server.Shutdown(context.WithoutCancel(ctx))
	}
}

// Handler serves the model. It has no authentication.
//
//	POST /predict   text/csv gets what WritePredictions writes, and application/json,
//	                an array of objects, gets an array of objects with the same columns
//	GET  /info      Info, as JSON
//	GET  /health    "ok"
//
// A query such as ?level=0.8&keep=id&above=40,50 overrides the defaults. Bad input gets status 400
// and a line of text. A body may have 16 MiB, an answer 64 MiB, and the work may take 20 s.
func (m *Model) Handler(defaults Output) (http.Handler, error) {
	if _, err := defaults.completed(); err != nil {
		return nil, err
	}
	info, err := m.Info().MarshalJSON()
	if err != nil {
		return nil, err
	}
	mux := http.NewServeMux()
	mux.Handle("POST /predict", &predictHandler{m, defaults, newBatcher(m), make(chan struct{}, mostLarge)})
	mux.HandleFunc("GET /info", func(w http.ResponseWriter, _ *http.Request) { respond(w, jsonType, info) })
	mux.HandleFunc("GET /health", func(w http.ResponseWriter, _ *http.Request) {
		respond(w, "text/plain", []byte("ok\n"))
	})
	return mux, nil
}

func respond(w http.ResponseWriter, mediaType string, body []byte) {
	w.Header().Set("Content-Type", mediaType+"; charset=utf-8")
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	w.Header().Set("X-Content-Type-Options", "nosniff")
	_, _ = w.Write(body) // It fails only if the client has gone.
}

type predictHandler struct {
	model    *Model
	defaults Output
	batcher  *batcher
	large    chan struct{} // Holds a token for each large request in progress.
}

// refusal is an error with a status other than 400.
type refusal struct {
	status  int
	message string
}

func (r refusal) Error() string { return r.message }

var (
	errLongBody   = refusal{http.StatusRequestEntityTooLarge, "the request is past the limit of 16 MiB; send fewer rows"}
	errLongAnswer = refusal{http.StatusRequestEntityTooLarge, "the answer is past the limit of 64 MiB; send fewer rows"}
	errSlowBody   = refusal{http.StatusRequestTimeout, "the request took too long to arrive"}
	errSlowWork   = refusal{http.StatusServiceUnavailable, "the request took over 20 s; send fewer rows, or try later"}
)

func (h *predictHandler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithTimeoutCause(r.Context(), requestTime, errSlowWork)
	defer cancel()
	err := h.predict(ctx, w, r)
	if refused, ok := errors.AsType[refusal](err); ok {
		http.Error(w, refused.message, refused.status)
	} else if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
	}
}

// predict writes nothing if it fails, so that a bad row late in the body still gets its status.
func (h *predictHandler) predict(ctx context.Context, w http.ResponseWriter, r *http.Request) error {
	request, err := h.parse(r)
	if err != nil {
		return err
	}
	request.output.Surprised = func(s Surprise) { addNote(w.Header(), s.String()) }
	s, err := h.model.predictionStream(request.output, request.encoder(), h.batcher.predictRows)
	if err != nil {
		return err
	}
	if r.ContentLength > mostBodyBytes {
		return errLongBody
	}
	if r.ContentLength < 0 || r.ContentLength*int64(len(s.names)) > largeRequest {
		select {
		case h.large <- struct{}{}:
			defer func() { <-h.large }()
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}

	body, err := readBody(w, r)
	if err != nil {
		return err
	}
	rows, err := request.open(body)
	if err != nil {
		return err
	}
	var answer limitedBuffer
	if err := s.run(ctx, &answer, rows); err != nil {
		return err
	}
	for _, note := range rows.Notes() {
		addNote(w.Header(), note)
	}
	respond(w, request.mediaType, answer.text.Bytes())
	return nil
}

func readBody(w http.ResponseWriter, r *http.Request) ([]byte, error) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, mostBodyBytes))
	if _, tooLong := errors.AsType[*http.MaxBytesError](err); tooLong {
		return nil, errLongBody
	}
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return nil, errSlowBody
	}
	return body, err
}

// addNote puts what the command writes to standard error in a header. Proxies refuse long headers, so few are kept.
func addNote(header http.Header, note string) {
	const name, mostNotes = "Vv-Note", 8
	if len(header.Values(name)) < mostNotes {
		header.Add(name, mime.QEncoding.Encode("utf-8", fmt.Sprintf("%.250s", note)))
	}
}

type limitedBuffer struct{ text bytes.Buffer }

func (b *limitedBuffer) Write(p []byte) (int, error) {
	if b.text.Len()+len(p) > mostAnswerBytes {
		return 0, errLongAnswer
	}
	return b.text.Write(p)
}
