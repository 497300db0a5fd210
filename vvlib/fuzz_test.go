package vvlib_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"regexp"
	"strings"
	"testing"

	"github.com/vv/vv/vvlib"
	"github.com/vv/vv/vvlib/internal/vvtest"
	"github.com/vv/vv/vvlib/table"
)

// jsonValue matches a member's name, a string, a number, a boolean or a flat list.
var jsonValue = regexp.MustCompile(`\[[^][{}]*\]|"[^"]*"|-?\d[\d.e+-]*|true|false|null`)

// FuzzEnsemble replaces one value in the header of an ensemble with every kind of column, and uses what still loads.
func FuzzEnsemble(f *testing.F) {
	f.Setenv("GOMLX_BACKEND", "go")
	text := "day,at,site,price,y\n"
	for i := range 40 {
		text += fmt.Sprintf("2025-%d-%d,%d:30,s%d,$%d,%d\n", 1+i%12, 1+i%28, i%24, i%3, i*i%17, max(0, i*i%17+i%3-4))
	}
	training := vvtest.Must(table.Read(strings.NewReader(text), "training"))(f)
	const freshText = "day,at,site,price\n2025-3-4,9:30,s1,5\n2030-1-1,,new,\n"
	fresh := vvtest.Must(table.Read(strings.NewReader(freshText), "new"))(f)
	model := vvtest.Must(vvlib.Fit(f.Context(), training, vvlib.Options{Targets: []string{"y"}, Steps: 10}))(f)
	var good bytes.Buffer
	vvtest.OK(f, model.Save(&good))
	archive := vvtest.Must(zip.NewReader(bytes.NewReader(good.Bytes()), int64(good.Len())))(f)
	header := string(vvtest.Must(fs.ReadFile(archive, "model.json"))(f))
	values := jsonValue.FindAllStringIndex(header, -1)

	for i, replacement := range []string{"0", "-1", "1e300", "99999999", "null", "[]", "[7,-1]", `""`, `"date"`} {
		f.Add(uint32(7919*i), replacement)
	}
	f.Fuzz(func(t *testing.T, place uint32, replacement string) {
		at := values[int(place)%len(values)]
		damaged := vvtest.Edited(t, good.Bytes(), header, header[:at[0]]+replacement+header[at[1]:])
		model, err := vvlib.Load(bytes.NewReader(damaged))
		if err != nil {
			return
		}
		predictions, err := model.Predict(fresh)
		if err == nil && len(predictions) != fresh.Len() {
			t.Errorf("%d rows have %d predictions", fresh.Len(), len(predictions))
		}
		for _, row := range predictions {
			fmt.Fprint(io.Discard, row[0].Mean(), row[0].Variance(), row[0].Quantile(0.9), row[0].LogProb(3))
		}
	})
}
