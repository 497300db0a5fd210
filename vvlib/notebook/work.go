package notebook

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/janpfeifer/gonb/gonbui/protocol"

	"github.com/vv/vv/vvlib"
	"github.com/vv/vv/vvlib/dataset"
	"github.com/vv/vv/vvlib/study"
	"github.com/vv/vv/vvlib/table"
	"github.com/vv/vv/vvlib/train"
)

// kept is where something lives between cells, each of which is a process of
// its own. The folder lasts as long as the kernel.
func kept(name string) string {
	folder := os.Getenv(protocol.GONB_TMP_DIR_ENV)
	if folder == "" {
		stop(errors.New("package notebook only works inside GoNB"))
	}
	return filepath.Join(folder, "_vv-"+url.PathEscape(name))
}

// Fit is vvlib.Fit with a progress bar. It keeps the model under a name, for Load.
func Fit(name string, t *table.Table, options vvlib.Options) *vvlib.Model {
	forget(name)
	bar := newBar(name)
	options.Progress = bar.steps
	model := Must(vvlib.Fit(context.Background(), t, options))
	check(model.SaveFile(kept(name)))
	summary, _, _ := strings.Cut(model.Training().String(), "\n") // Model.Info has the rest.
	bar.finish(summary)
	return model
}

// forget removes the model of an earlier fit, so that it cannot pass for one that fails or is stopped.
func forget(name string) { check(os.RemoveAll(kept(name))) }

// Load returns a model that an earlier cell fitted.
func Load(name string) *vvlib.Model { return Must(vvlib.LoadFile(keptModel(name))) }

func keptModel(name string) string {
	if _, err := os.Stat(kept(name)); err != nil {
		stop(fmt.Errorf("no model is named %q, or its last fit did not finish; run the cell that fits it", name))
	}
	return kept(name)
}

// Reproduce runs part of a study with a progress bar. Asked again in the same
// kernel, it returns the same trials without training.
func Reproduce(name string, request study.Request) *study.Results {
	bar := newBar(name + " study")
	folder := kept(fmt.Sprintf("%.8x", sha256.Sum256(fmt.Append(nil, name, request))))
	progress := func(done, total int, _ time.Duration) {
		bar.show(done, total, fmt.Sprintf("%d of %d trials", done, total))
	}
	options := study.Options{Out: folder, Store: dataset.DefaultStore(), Progress: progress}
	check(request.Run(context.Background(), name, options))
	var results study.Collection
	check(results.Read(os.DirFS(folder), name))
	bar.finish(fmt.Sprintf("%d trials on %s", len(results[0].Trials), results[0].Runs[0].Backend))
	return results[0]
}

// Recorded returns the project's recorded runs of a study. It takes the first of the
// budgets that has any, or with no budgets the first runs that it finds.
func Recorded(name string, protocol study.Protocol, budgets ...train.Budget) *study.Results {
	results := Must(study.Recorded()).Find(name, protocol, budgets...)
	if results == nil {
		stop(fmt.Errorf("no such runs of the %s study are recorded under the %s protocol", name, protocol))
	}
	return results
}
