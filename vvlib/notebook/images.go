package notebook

import (
	"context"
	"fmt"
	"html"
	"os"
	"time"

	"github.com/vv/vv/vvlib/dataset"
	"github.com/vv/vv/vvlib/images"
	"github.com/vv/vv/vvlib/internal/shapes"
	"github.com/vv/vv/vvlib/vae"
)

// downloadTime is how long Images waits for a data set.
const downloadTime = 3 * time.Minute

// Images loads a set of images, which it downloads if it must. Where that fails
// it says so, once, and gives generated shapes for as long as the kernel runs.
func Images(name string) dataset.Images {
	ctx, cancel := context.WithTimeout(context.Background(), downloadTime)
	defer cancel()
	store := dataset.DefaultStore()
	if name != shapes.Name {
		Must(store.Named(name)) // A mistyped name is an error, and not a failed download.
	}
	failed := kept("no " + name)
	if _, err := os.Stat(failed); err != nil {
		data, err := store.Images(ctx, name)
		if err == nil {
			return data
		}
		check(os.WriteFile(failed, nil, 0o666))
		const note = "<i>%[1]s is not on this machine and could not be downloaded, so this page uses generated shapes. " +
			"To try again and see why, run <code>vv data fetch %[1]s</code>, and then restart the kernel.</i>"
		displayHTML("", fmt.Sprintf(note, html.EscapeString(name)))
	}
	return Must(store.Images(context.Background(), shapes.Name))
}

// FitVAE is vae.Fit with a progress bar. It keeps the model under a name, for LoadVAE.
func FitVAE(name string, set images.Set, options vae.Options) *vae.Model {
	forget(name)
	bar := newBar(name)
	options.Out = kept(name)
	options.Progress = bar.steps
	model := Must(vae.Fit(context.Background(), set, options))
	bar.finish(model.Training().String())
	return model
}

// LoadVAE returns a model that an earlier cell fitted.
func LoadVAE(name string) *vae.Model { return Must(vae.LoadFile(keptModel(name))) }
