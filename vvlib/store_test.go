package vvlib_test

import (
	"archive/zip"
	"bytes"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/vv/vv/vvlib"
	"github.com/vv/vv/vvlib/dataset"
	"github.com/vv/vv/vvlib/internal/vvtest"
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

// edited replaces text in a model's header, and leaves the archive sound.
func edited(t testing.TB, model []byte, old, replacement string) []byte {
	t.Helper()
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for _, file := range vvtest.Must(zip.NewReader(bytes.NewReader(model), int64(len(model))))(t).File {
		content := string(vvtest.Must(io.ReadAll(vvtest.Must(file.Open())(t)))(t))
		if file.Name == "model.json" {
			content = strings.Replace(content, old, replacement, 1)
		}
		vvtest.Must(io.WriteString(vvtest.Must(archive.CreateHeader(&zip.FileHeader{Name: file.Name}))(t), content))(t)
	}
	vvtest.OK(t, archive.Close())
	return out.Bytes()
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
		"later format":   {edited(t, good, `"format":1`, `"format":2`), "later release"},
		"later encoder":  {edited(t, good, `"kind":"number"`, `"kind":"image"`), "later release"},
		"huge tensor":    {edited(t, good, `"dims":[50,`, `"dims":[4000000000000,`), "damaged"},
		"other network":  {edited(t, good, `"hidden":[50]`, `"hidden":[40]`), "needs weights"},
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
		if model, err := vvlib.Load(bytes.NewReader(edited(t, good, old, replacement))); err == nil && len(model.Targets()) == 0 {
			t.Error("a model without targets was loaded")
		}
	})
}
