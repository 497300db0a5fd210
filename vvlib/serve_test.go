package vvlib_test

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/vv/vv/vvlib"
	"github.com/vv/vv/vvlib/internal/vvtest"
)

const onePlant = "id,a,b,c,d,site\n007,0.5,0,0,0,north\n"

func ask(handler http.Handler, method, target, mediaType, body string) *httptest.ResponseRecorder {
	request, answer := httptest.NewRequest(method, target, strings.NewReader(body)), httptest.NewRecorder()
	request.Header.Set("Content-Type", mediaType)
	handler.ServeHTTP(answer, request)
	return answer
}

func TestServedCSVIsWhatPredictWrites(t *testing.T) {
	m := plantModel(t)
	handler := vvtest.Must(m.Handler(vvlib.Output{Level: 0.5, Above: []float64{9}}))(t)
	output := vvlib.Output{Level: 0.5, Above: []float64{1, 2}, Keep: []string{"id"}, Samples: 2, Seed: 3}
	for _, rows := range []int{0, 1, 300} {
		body := plantText(plants(rows, 2))
		answer := ask(handler, "POST", "/predict?keep=id&above=1&above=2&samples=2&seed=3", "text/csv", body)
		if want := predictedText(t, m, body, output); answer.Code != http.StatusOK || answer.Body.String() != want {
			t.Errorf("%d rows got %d %.300s; want %.300s", rows, answer.Code, answer.Body, want)
		}
	}
	says(t, ask(handler, "GET", "/info", "", "").Body.String(), `"method":"ensemble"`, `"name":"site"`)
	says(t, ask(handler, "GET", "/health", "", "").Body.String(), "ok")
}

func TestServedJSONHasAResultForEachRow(t *testing.T) {
	m := plantModel(t)
	handler := vvtest.Must(m.Handler(vvlib.Output{}))(t)
	body := `[{"id": "007", "a": 0.5, "b": 0, "c": 0, "d": 0, "site": "north"}, {"id": 8, "a": null}, {}]`
	answer := ask(handler, "POST", "/predict?keep=id", "application/json", body)
	var got []map[string]any
	vvtest.OK(t, json.Unmarshal(answer.Body.Bytes(), &got))
	want := recordsOf(t, predictedText(t, m, onePlant, vvlib.Output{}))[0]
	if len(got) != 3 || got[0]["id"] != "007" || got[1]["id"] != 8.0 || got[0]["z_upper"] != want.Number("z_upper") {
		t.Errorf("got %s", answer.Body)
	}
	says(t, answer.Header().Get("Vv-Note"), `row 2, column "a": a missing cell`)
	says(t, ask(handler, "POST", "/predict?keep=id,a", "application/json", "[]").Body.String(), "[]")
}

func TestBadRequestsGetAStatusAndTheCause(t *testing.T) {
	handler := vvtest.Must(plantModel(t).Handler(vvlib.Output{}))(t)
	lateFault := plantText(plants(5000, 2)) + "1,many,0,0,0,north,0,0\n"
	for _, c := range []struct {
		query, mediaType, body string
		status                 int
		message                string
	}{
		{"", "text/csv", lateFault, 400, `the request, row 5002, column "a": "many" is not a number`},
		{"", "text/csv", "a,b\n1,2\n", 400, `no column "c"`},
		{"", "text/csv", "", 400, "empty"},
		{"", "application/json", `{"a": 1}`, 400, "array of rows"},
		{"", "application/json", `[{"a": 1`, 400, "the request"},
		{"level=90", "text/csv", onePlant, 400, "between 0 and 1"},
		{"above=high", "text/csv", onePlant, 400, `"high" is not a number`},
		{"lvl=0.5", "text/csv", onePlant, 400, "the names are"},
		{"", "text/plain", onePlant, 415, "text/csv"},
		{"", "text/csv", "\x1f\x8b\x08", 415, "plain text"},
		{"", "text/csv", strings.Repeat("1", 17<<20), 413, "16 MiB"},
	} {
		answer := ask(handler, "POST", "/predict?"+c.query, c.mediaType, c.body)
		if text := answer.Body.String(); answer.Code != c.status || !strings.Contains(text, c.message) {
			t.Errorf("%s %.30q got %d %.200s; want %d %q", c.query, c.body, answer.Code, text, c.status, c.message)
		}
	}
}

func TestConcurrentRequestsGetTheirOwnAnswers(t *testing.T) {
	m := plantModel(t)
	handler := vvtest.Must(m.Handler(vvlib.Output{}))(t)
	var clients sync.WaitGroup
	for client := range 40 {
		rows := plants(1+client%3, uint64(client))
		if client == 7 {
			rows[0].a = 1e300 // If it overflows, it must fail alone.
		}
		body := plantText(rows)
		var want strings.Builder
		if err := m.WritePredictions(t.Context(), &want, streamOf(t, m, body), vvlib.Output{}); err != nil {
			fmt.Fprintln(&want, err)
		}
		clients.Go(func() {
			for range 20 {
				if got := ask(handler, "POST", "/predict", "text/csv", body).Body.String(); got != want.String() {
					t.Errorf("client %d got %s; want %s", client, got, &want)
					return
				}
			}
		})
	}
	clients.Wait()
}

// watchedListener tells when it has been closed.
type watchedListener struct {
	net.Listener
	closed chan struct{}
}

func (l watchedListener) Close() error {
	defer close(l.closed)
	return l.Listener.Close()
}

func TestServeFinishesAnOpenRequest(t *testing.T) {
	m := plantModel(t)
	handler := vvtest.Must(m.Handler(vvlib.Output{}))(t)
	listener := watchedListener{vvtest.Must(net.Listen("tcp", "127.0.0.1:0"))(t), make(chan struct{})}
	ctx, stop := context.WithCancel(t.Context())
	served := make(chan error, 1)
	go func() { served <- vvlib.Serve(ctx, listener, handler) }()

	client := vvtest.Must(net.Dial("tcp", listener.Addr().String()))(t)
	defer client.Close()
	answers := bufio.NewReader(client)
	fmt.Fprintf(client, "POST /predict HTTP/1.1\r\nHost: vv\r\nContent-Type: text/csv\r\n"+
		"Expect: 100-continue\r\nContent-Length: %d\r\n\r\n", len(onePlant))
	vvtest.Must(http.ReadResponse(answers, nil))(t) // The handler now waits for the body.
	stop()
	<-listener.closed
	if len(served) > 0 {
		t.Error("Serve returned with a request open")
	}

	fmt.Fprint(client, onePlant)
	answer := vvtest.Must(http.ReadResponse(answers, nil))(t)
	if got := string(vvtest.Must(io.ReadAll(answer.Body))(t)); got != predictedText(t, m, onePlant, vvlib.Output{}) {
		t.Errorf("got %s", got)
	}
	vvtest.OK(t, <-served)
}
