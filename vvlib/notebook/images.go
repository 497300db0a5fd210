package notebook

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/vv/vv/vvlib/dataset"
	"github.com/vv/vv/vvlib/images"
	"github.com/vv/vv/vvlib/vae"
)

// downloadTime is how long Images waits for a data set.
const downloadTime = 3 * time.Minute

// Images loads a set of images, which it downloads if it must. Where that fails
// it says so, and gives generated shapes for as long as the kernel runs.
func Images(name string) dataset.Images {
	ctx, cancel := context.WithTimeout(context.Background(), downloadTime)
	defer cancel()
	store := dataset.DefaultStore()
	failed := kept("no " + name)
	if _, err := os.Stat(failed); err != nil {
		data, err := store.Images(ctx, name)
		if err == nil {
			return data
		}
		fmt.Printf("%s could not be had: %v\n", name, err)
		check(os.WriteFile(failed, nil, 0o666))
	}
	fmt.Printf("These are generated shapes, not %s.\n", name)
	return Must(store.Images(ctx, "shapes"))
}

// FitVAE is vae.Fit with a progress bar. It keeps the model under a name, for LoadVAE.
func FitVAE(name string, set images.Set, options vae.Options) *vae.Model {
	bar := newBar(name)
	options.Out = kept(name)
	options.Progress = bar.steps
	model := Must(vae.Fit(context.Background(), set, options))
	bar.finish(model.Training().String())
	return model
}

// LoadVAE returns a model that an earlier cell fitted.
func LoadVAE(name string) *vae.Model { return Must(vae.LoadFile(keptModel(name))) }
