// Package width calls each feature of the library once, for bench/width.py to time.
// Its functions work on the files of Prepare, in the working folder.
package width

import (
	"context"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"
	"time"

	"github.com/vv/vv/vvlib"
	"github.com/vv/vv/vvlib/images"
	"github.com/vv/vv/vvlib/infer"
	nb "github.com/vv/vv/vvlib/notebook"
	"github.com/vv/vv/vvlib/report"
	"github.com/vv/vv/vvlib/study"
	"github.com/vv/vv/vvlib/table"
	"github.com/vv/vv/vvlib/train"
	"github.com/vv/vv/vvlib/vae"
)

// Run prints the seconds that a feature takes, and the process's peak megabytes.
// A family fits a chain of dims variables.
func Run(feature string, dims int) {
	began := time.Now()
	nb.Must(0, call(context.Background(), feature, dims))
	seconds := time.Since(began).Seconds()
	peak := regexp.MustCompile(`VmHWM:\s*(\d+)\d{3}`).FindSubmatch(nb.Must(os.ReadFile("/proc/self/status")))
	fmt.Printf("%g %s\n", seconds, peak[1])
}

var families = map[string]infer.Family{
	"mean-field": infer.MeanField{}, "mixture": infer.Mixture{}, "flow": infer.Flow{},
	"hamiltonian": infer.Hamiltonian{}, "vgp": infer.VGP{},
}

func call(ctx context.Context, feature string, dims int) (err error) {
	rows := func() *table.Table { return nb.Must(table.ReadFile("table.csv")) }
	model := func() *vvlib.Model { return nb.Must(vvlib.LoadFile("table.vv")) }
	switch verb, object, _ := strings.Cut(feature, " "); verb {
	case "start-up":
	case "read":
		if strings.HasPrefix(object, "table") {
			_, err = table.ReadFile(object)
		} else {
			_, err = images.ReadPath(object)
		}
	case "fit":
		err = nb.Must(vvlib.Fit(ctx, rows(), vvlib.Options{Targets: []string{"y"}})).SaveFile("table.vv")
	case "load":
		err = model().SaveFile("copy.vv")
	case "predict":
		file := nb.Must(os.Open("table.csv"))
		defer file.Close()
		reader := nb.Must(table.Options{}.NewReader(file, "table.csv"))
		err = model().WritePredictions(ctx, io.Discard, reader, vvlib.Output{})
	case "check":
		_, err = model().Check(rows())
	case "check-page":
		m, t := model(), rows()
		err = nb.Must(report.ForTable(m, t, nb.Must(m.Check(t)))).SaveFile("check.html", "html")
	case "suggest":
		_, err = model().Suggest(rows(), 10)
	case "report":
		err = report.ForCollection(nb.Must(study.Recorded())).SaveFolder("report")
	case "vae-fit":
		options := vae.Options{Budget: train.Quick, Steps: 200, Out: "images.vv"}
		_, err = vae.Fit(ctx, nb.Must(images.ReadPath("images.idx")), options)
	case "vae-reconstruct":
		set := nb.Must(images.ReadPath("images.idx"))
		err = nb.Must(nb.Must(vae.LoadFile("images.vv")).Reconstruct(ctx, set)).WriteFolder("out", set)
	case "infer":
		options := infer.Options{Family: families[object], Steps: 500}
		_, err = nb.Must(infer.Fit(ctx, infer.Chain(dims).Target, options)).Evaluate(ctx, 5000)
	default:
		err = fmt.Errorf("unknown feature %q", feature)
	}
	return err
}
