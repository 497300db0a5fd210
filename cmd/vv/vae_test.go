package main

import (
	"fmt"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vv/vv/vvlib/dataset"
	"github.com/vv/vv/vvlib/images"
)

func TestAutoencoders(t *testing.T) {
	t.Chdir(t.TempDir())
	shapes := must(dataset.Store{}.Images(t.Context(), "shapes")).Train.First(30)
	for name, set := range map[string]images.Set{"shapes.npy": shapes, "mean.npy": shapes.First(1)} {
		var file strings.Builder
		if err := set.WriteNPY(&file); err != nil {
			t.Fatal(err)
		}
		write(t, name, file.String())
	}
	succeed(t, "", "vae fit shapes.npy -o model.vv --budget quick --steps 10")
	for line, n := range map[string]int{
		"reconstruct model.vv shapes.npy":        30,
		"fill model.vv mean.npy --mask mean.npy": 1,
		"sample model.vv -n 3":                   3,
	} {
		succeed(t, "", "vae "+line+" -o out")
		if got := must(os.Stat("out/std.npy")).Size(); int(got)/(4*shapes.Values()) != n {
			t.Errorf("vae %s wrote %d bytes", line, got)
		}
	}
	scores := succeed(t, "", "vae score model.vv shapes.npy")
	if !strings.HasPrefix(scores, "image,ll,anomaly,p_value,sign\n1,") || strings.Count(scores, "\n") != 31 {
		t.Errorf("score wrote %q", scores)
	}
	codes := succeed(t, "", "vae encode model.vv shapes.npy")
	if !strings.HasPrefix(codes, "image,z1,z2,") || strings.Count(codes, ",") != 31*25 {
		t.Errorf("encode wrote %q", codes)
	}
	mentions(t, succeed(t, "", "info model.vv"), "v3ae-gamma", "calibrated on 3 held-out images")
	mentions(t, succeed(t, "", "info model.vv --json"), `{"kind":"vae",`, `"latent":25`)
	if got := succeed(t, "", "vae check model.vv shapes.npy --json"); !strings.Contains(got, `"rows":30`) {
		t.Errorf("check wrote %q", got)
	}
	for line, want := range map[string]string{
		"vae reconstruct model.vv mean.npy -o .":  "would overwrite",
		"vae fit model.vv -o other.vv":            "model.vv: this is not an IDX",
		"vae fit shapes.npy -o model.vv/other.vv": "cannot write",
		"vae sample model.vv -o model.vv/out":     "cannot write",
		"predict model.vv -":                      `a "vae" model`,
	} {
		if o := vv(t, "", line); o.status != 1 || !strings.Contains(o.stderr, want) {
			t.Errorf("vv %s: %+v", line, o)
		}
	}

	succeed(t, "", "reproduce vae --budget quick --datasets shapes --methods fixed-0.001 --trials 1 --out runs")
	page := succeed(t, "", "report runs --format html")
	if strings.Count(page, "data:image/png") != 2 || len(must(filepath.Glob("*/*.checkpoint"))) > 0 {
		t.Errorf("the report is %.2000s", page)
	}
}

func TestPicturesOfMixedSizesAreResizedWithANote(t *testing.T) {
	t.Chdir(t.TempDir())
	shapes := must(dataset.Store{}.Images(t.Context(), "shapes")).Train.First(20)
	for i := range shapes.Len() {
		size := images.Size{Height: 20, Width: 20}
		if i == 7 {
			size = images.Size{Height: 300, Width: 400}
		}
		var file strings.Builder
		if err := png.Encode(&file, shapes.Subset([]int{i}).Resized(size).Image(0)); err != nil {
			t.Fatal(err)
		}
		write(t, fmt.Sprintf("%02d.png", i), file.String())
	}
	fit := vv(t, "", "vae fit . -o model.vv --budget quick --steps 2")
	mentions(t, fit.stderr, "resized 1 of the 20 images in . to 20×20", "on 20×20 grey images")
	encode := vv(t, "", "vae encode model.vv 07.png")
	mentions(t, encode.stderr, "resized 1 of the 1 images")
	mentions(t, encode.stdout, "\n07.png,")
	mentions(t, vv(t, "", "vae fit . -o small.vv --budget quick --steps 2 --side 8").stderr, "on 8×8 grey images")
}
