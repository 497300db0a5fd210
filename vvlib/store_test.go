package vvlib_test

import (
	"bytes"
	"io"
	"os"
	"testing"
	"time"

	"github.com/vv/vv/vvlib"
	"github.com/vv/vv/vvlib/dataset"
	"github.com/vv/vv/vvlib/ensemble"
	"github.com/vv/vv/vvlib/internal/vvtest"
	"github.com/vv/vv/vvlib/predictive"
)

// firstFormat was written by
//
//	vv fit data/concrete.csv --target compressive_strength --method student -o vvlib/testdata/format1.vv
//
// on XLA's CPU backend. It must never be written again: every release has to read it.
const firstFormat = "testdata/format1.vv"

func TestAModelOfFormatOneStillPredictsTheSame(t *testing.T) {
	first := vvtest.Must(vvtest.Must(vvlib.LoadFile(firstFormat))(t).Predict(dataset.Concrete()))(t)[0][0]
	vvtest.Near(t, "mean", first.Mean(), 64.6261, 1e-3)
	vvtest.Near(t, "95% quantile", first.Quantile(0.95), 80.9043, 1e-3)
}

// This one was fitted to 60 generated rows with a date and a category, and must not be written again either.
func TestAnEnsembleOfFormatOneStillPredictsTheSame(t *testing.T) {
	model := vvtest.Must(vvlib.LoadFile("testdata/format1-ensemble.vv"))(t)
	rows := read(t, "day,site,dose,width\n2025-03-04,north,1500,3\n2031-01-01,south,99000,3\n2025-02-01,nowhere,,1\n")
	again := vvtest.Must(vvlib.Load(bytes.NewReader(saved(t, model))))(t) // Saving brings it to today's format.
	// What format 1's release predicted for a usual row, a remote one, and one that lacks two inputs.
	for row, want := range []struct{ mean, upper, modelStd float64 }{
		{5.192484, 6.197469, 0.061155},
		{5.514360, 126.870602, 74.650248},
		{3.165857, 5.270413, 0.812902},
	} {
		for _, m := range []*vvlib.Model{model, again} {
			got, _ := predictions(t, m, rows)[row].(predictive.Ensemble)
			vvtest.Near(t, "mean", got.Mean(), want.mean, 1e-4)
			vvtest.Near(t, "95% quantile", got.Quantile(0.95), want.upper, 1e-4*want.upper)
			vvtest.Near(t, "model std", got.ModelStd(), want.modelStd, 1e-4*want.upper)
		}
	}
}

func TestNoNumberInAHeaderIsTrusted(t *testing.T) {
	t.Setenv("GOMLX_BACKEND", "go")
	data := sales(t, time.DateOnly)
	for _, method := range []string{"ensemble", "detlefsen", "vbem-star"} {
		options := vvlib.Options{Targets: []string{"y"}, Method: method, Steps: 100}
		if method == "ensemble" { // A small forecast has every part that an ensemble can store.
			options.Time = "day"
			options.Adjust = func(s *ensemble.Settings) { s.Members, s.Hidden, s.Bins = 1, []int{4}, 2 }
		}
		model := vvtest.Must(vvlib.Fit(t.Context(), data, options))(t)
		vvtest.SurvivesEveryNumber(t, saved(t, model), func(from io.Reader) {
			if model, err := vvlib.Load(from); err == nil {
				_, _ = model.Predict(data.Subset([]int{1}))
			}
		})
	}
}

func TestDamagedModelsAreRefused(t *testing.T) {
	good := vvtest.Must(os.ReadFile(firstFormat))(t)
	flipped := bytes.Clone(good)
	flipped[len(good)-400] ^= 1
	for name, c := range map[string]struct {
		content []byte
		word    string
	}{
		"empty":          {nil, "truncated"},
		"half":           {good[:len(good)/2], "truncated"},
		"all but a byte": {good[:len(good)-1], "truncated"},
		"one bit":        {flipped, "damaged"},
		"a table":        {[]byte("a,b\n1,2\n"), "not a vv model"},
		"later format":   {vvtest.Edited(t, good, `"format":1`, `"format":3`), "later release"},
		"later encoder":  {vvtest.Edited(t, good, `"kind":"number"`, `"kind":"image"`), "later release"},
		"huge tensor":    {vvtest.Edited(t, good, `"dims":[50,`, `"dims":[4000000000000,`), "damaged"},
		"other network":  {vvtest.Edited(t, good, `"hidden":[50]`, `"hidden":[40]`), "needs weights"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := vvlib.Load(bytes.NewReader(c.content))
			vvtest.Fails(t, err, c.word)
		})
	}
}

func FuzzLoad(f *testing.F) {
	good := vvtest.Must(os.ReadFile(firstFormat))(f)
	f.Add(`"hidden":[50]`, `"hidden":[-1]`)
	f.Add(`"elu"`, `"other"`)
	f.Add(`"student"`, `"detlefsen"`)
	f.Fuzz(func(t *testing.T, old, replacement string) {
		model, err := vvlib.Load(bytes.NewReader(vvtest.Edited(t, good, old, replacement)))
		if err == nil && len(model.Targets()) == 0 {
			t.Error("a model without targets was loaded")
		}
	})
}
