package notebook

import (
	"context"
	"crypto/sha256"
	"fmt"
	"net/url"
	"os"
	"path/filepath"

	"github.com/janpfeifer/gonb/gonbui/protocol"

	"github.com/vv/vv/vvlib"
	"github.com/vv/vv/vvlib/dataset"
	"github.com/vv/vv/vvlib/study"
	"github.com/vv/vv/vvlib/table"
)

// kept is where something lives between cells, each of which is a process of
// its own. The folder lasts as long as the kernel.
func kept(name string) string {
	folder := os.Getenv(protocol.GONB_TMP_DIR_ENV)
	if folder == "" {
		panic("package notebook only works inside GoNB")
	}
	return filepath.Join(folder, "_vv-"+url.PathEscape(name))
}

// Fit is vvlib.Fit with a progress bar. It keeps the model under a name, for Load.
func Fit(name string, t *table.Table, options vvlib.Options) *vvlib.Model {
	bar := newBar(name)
	options.Progress = bar.steps
	model := Must(vvlib.Fit(context.Background(), t, options))
	check(model.SaveFile(kept(name)))
	bar.finish(model.Training().String())
	return model
}

// Load returns a model that an earlier cell fitted.
func Load(name string) *vvlib.Model { return Must(vvlib.LoadFile(keptModel(name))) }

func keptModel(name string) string {
	if _, err := os.Stat(kept(name)); err != nil {
		panic(fmt.Errorf("no model is named %q yet; run the cell that fits it", name))
	}
	return kept(name)
}

// Reproduce runs part of a study with a progress bar. Asked again in the same
// kernel, it returns the same trials without training.
func Reproduce(name string, request study.Request) *study.Results {
	bar, folder := newBar(name+" study"), kept(fmt.Sprintf("%.8x", sha256.Sum256(fmt.Append(nil, name, request))))
	check(Must(study.Named(name)).Run(context.Background(), request, study.Options{
		Out: folder, Store: dataset.DefaultStore(),
		Progress: func(p study.Progress) { bar.show(p.Done, p.Total, fmt.Sprintf("%d of %d trials", p.Done, p.Total)) },
	}))
	var results study.Collection
	check(results.Read(os.DirFS(folder), name))
	bar.finish(fmt.Sprintf("%d trials on %s", len(results[0].Trials), results[0].Runs[0].Backend))
	return results[0]
}

// Recorded returns the project's recorded runs of a study.
func Recorded(name string, protocol study.Protocol) *study.Results {
	results := Must(study.Recorded()).Find(name, protocol)
	if results == nil {
		panic(fmt.Errorf("no runs of the %s study are recorded under the %s protocol", name, protocol))
	}
	return results
}
