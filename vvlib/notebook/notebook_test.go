//go:build unix

package notebook

import (
	"encoding/base64"
	"encoding/gob"
	"fmt"
	"log"
	"math"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/gomlx/gomlx/core/graph"
	"github.com/janpfeifer/gonb/gonbui"
	"github.com/janpfeifer/gonb/gonbui/protocol"

	"github.com/vv/vv/vvlib"
	"github.com/vv/vv/vvlib/dataset"
	"github.com/vv/vv/vvlib/figure"
	"github.com/vv/vv/vvlib/internal/vvtest"
	"github.com/vv/vv/vvlib/report"
	"github.com/vv/vv/vvlib/study"
	"github.com/vv/vv/vvlib/train"
)

// outputs is what the stand-in for GoNB has passed on.
var outputs = make(chan protocol.DisplayData, 10_000)

// TestMain stands in for a slow GoNB, at the other end of real pipes.
func TestMain(m *testing.M) {
	fromCell, toKernel := pipe()
	fromKernel, toCell := pipe()
	os.Setenv(protocol.GONB_PIPE_ENV, fmt.Sprint("/dev/fd/", toKernel.Fd()))
	os.Setenv(protocol.GONB_PIPE_BACK_ENV, fmt.Sprint("/dev/fd/", fromKernel.Fd()))
	gonbui.IsNotebook = true
	stop = func(err error) { panic(err) }
	go serve(gob.NewDecoder(fromCell), gob.NewEncoder(toCell))
	m.Run()
	toKernel.Close()
	fromKernel.Close()
}

func pipe() (reader, writer *os.File) {
	reader, writer, err := os.Pipe()
	if err != nil {
		log.Fatal(err)
	}
	return reader, writer
}

func serve(from *gob.Decoder, to *gob.Encoder) {
	for {
		var output protocol.DisplayData
		if from.Decode(&output) != nil {
			return
		}
		request, isSync := output.Data[protocol.MIMECommValue].(protocol.CommValue)
		if !isSync {
			time.Sleep(5 * time.Millisecond)
			outputs <- output
			continue
		}
		if err := to.Encode(protocol.CommValue{Address: protocol.GonbuiSyncAckAddress, Value: request.Value}); err != nil {
			log.Fatal(err)
		}
	}
}

// shown runs a cell, and returns what had reached the front end when it ended.
func shown(cell func()) []protocol.DisplayData {
	for len(outputs) > 0 {
		<-outputs
	}
	cell()
	var all []protocol.DisplayData
	for len(outputs) > 0 {
		all = append(all, <-outputs)
	}
	return all
}

func htmlOf(output protocol.DisplayData) string {
	return fmt.Sprint(output.Data[protocol.MIMETextHTML])
}

// stopped runs a cell, and returns the error that stopped it.
func stopped(cell func()) (err error) {
	defer func() { err, _ = recover().(error) }()
	cell()
	return nil
}

func newKernel(t *testing.T) { t.Setenv(protocol.GONB_TMP_DIR_ENV, t.TempDir()) }

func TestOutputsHaveArrivedWhenACellEnds(t *testing.T) {
	f := figure.Row("A line.", figure.NewPanel("", "", "").Function("", figure.Blue, Span(0, 1), math.Sqrt))
	page := report.Document{Blocks: []report.Block{{Name: "first", Text: "a < b", Figure: &f}, {Name: "second"}}}
	all := shown(func() { ShowReport(page, "first") })
	if len(all) != 2 || !strings.Contains(htmlOf(all[0]), "a &lt; b") {
		t.Fatalf("%d outputs", len(all))
	}
	picture := vvtest.Must(base64.StdEncoding.DecodeString(fmt.Sprint(all[1].Data[protocol.MIMEImagePNG])))(t)
	if !strings.HasPrefix(string(picture), "\x89PNG") || all[1].Data[protocol.MIMETextPlain] != "A line." {
		t.Errorf("the figure came as %.8q, described as %q", picture, all[1].Data[protocol.MIMETextPlain])
	}
	if size, _ := all[1].Metadata["image/png"].(map[string]int); size["width"] != f.ScreenWidth() {
		t.Errorf("JupyterLab finds no width in %v", all[1].Metadata)
	}
	vvtest.Fails(t, stopped(func() { ShowReport(page, "third") }), "third")
}

func TestTheFitsOfACellShareOneLine(t *testing.T) {
	all := shown(func() {
		Progress("<first>")(train.Progress{Step: 1, Steps: 2})
		Progress("second")(train.Progress{Step: 1, Steps: 2})
		ShowTable(report.Table{})
	})
	if len(all) != 4 || all[0].DisplayID != all[1].DisplayID || all[0].DisplayID != all[2].DisplayID {
		t.Fatalf("got %v", all)
	}
	if !strings.Contains(htmlOf(all[0]), "&lt;first&gt;") || !strings.Contains(htmlOf(all[2]), "Trained live") {
		t.Errorf("got %v", all)
	}
}

var brief = vvlib.Options{Targets: []string{"y"}, Method: "normal", Steps: 20}

func TestAModelLastsAsLongAsItsKernel(t *testing.T) {
	newKernel(t)
	toy := dataset.Toy(300, 1)
	want, _ := MeanAndStd(vvtest.Must(Fit("a/b", toy, brief).Predict(toy))(t))
	got, _ := MeanAndStd(vvtest.Must(Load("a/b").Predict(toy))(t))
	vvtest.OK(t, stopped(func() { Agree("the mean", got, want, 0) }))
	newKernel(t)
	vvtest.Fails(t, stopped(func() { Load("a/b") }), `"a/b"`, "run the cell")
}

func TestAFailedFitLeavesNoEarlierModel(t *testing.T) {
	newKernel(t)
	Fit("mine", dataset.Toy(300, 1), brief)
	vvtest.Fails(t, stopped(func() { Fit("mine", dataset.Concrete(), brief) }), `"y"`)
	vvtest.Fails(t, stopped(func() { Load("mine") }), "did not finish")
}

func TestAgreeStopsACellThatDiffers(t *testing.T) {
	squares := Evaluate([]float64{0.5, 100}, graph.Square)
	vvtest.OK(t, stopped(func() { Agree("x²", squares, []float64{0.251, 10_010}, 0.01) }))
	for _, library := range [][]float64{{0.27, 10_000}, {0.25, math.NaN()}, {0.25}} {
		vvtest.Fails(t, stopped(func() { Agree("x²", squares, library, 0.01) }), "x²", "library")
	}
}

func TestRecordedTakesTheFirstBudgetThatHasRuns(t *testing.T) {
	if got := Recorded("uci", study.Published, study.Quick, study.Paper).Budget; got != study.Paper {
		t.Errorf("got the budget %q", got)
	}
	vvtest.Fails(t, stopped(func() { Recorded("uci", study.Published, study.Quick) }), "no such runs")
}
