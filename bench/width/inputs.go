package width

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"image/png"
	"math"
	"math/rand/v2"
	"os"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/vv/vv/vvlib/dataset"
)

// Prepare writes inputs of a size into the working folder: a table of that many
// rows in each format, and that many images in each.
func Prepare(size int) error { return errors.Join(writeTables(size), writeImages(size)) }

// writeTables has Friedman's function of ten numbers, a category, and noise that varies.
func writeTables(rows int) error {
	rng, book := rand.New(rand.NewPCG(1, 2)), excelize.NewFile()
	defer book.Close()
	var text strings.Builder
	for i := range rows + 1 {
		row := []any{"a", "b", "c", "d", "e", "f", "g", "h", "i", "j", "site", "y"}
		if i > 0 {
			var x [10]float64
			for j := range x {
				x[j] = float64(rng.IntN(10_000)) / 10_000
				row[j] = x[j]
			}
			site := rng.IntN(5)
			row[10] = fmt.Sprint("site", site)
			friedman := 10*math.Sin(math.Pi*x[0]*x[1]) + 20*(x[2]-0.5)*(x[2]-0.5) + 10*x[3]
			noise := (0.2 + x[4]) * rng.NormFloat64()
			row[11] = friedman + float64(site) + noise
		}
		fmt.Fprintln(&text, row...)
		if err := book.SetSheetRow("Sheet1", fmt.Sprint("A", i+1), &row); err != nil {
			return err
		}
	}
	err := book.SaveAs("table.xlsx")
	for extension, separator := range map[string]string{"csv": ",", "tsv": "\t", "txt": "  "} {
		content := strings.ReplaceAll(text.String(), " ", separator)
		err = errors.Join(err, os.WriteFile("table."+extension, []byte(content), 0o666))
	}
	return err
}

func writeImages(n int) error {
	shapes, err := dataset.Store{}.Images(context.Background(), "shapes")
	if err != nil {
		return err
	}
	order := make([]int, n) // The shapes repeat once they run out.
	for i := range order {
		order[i] = i % shapes.Train.Len()
	}
	set := shapes.Train.Subset(order)
	idx := []byte{0, 0, 8, 3}
	for _, d := range []int{n, set.Height, set.Width} {
		idx = binary.BigEndian.AppendUint32(idx, uint32(d))
	}
	for _, p := range set.Pixels {
		idx = append(idx, byte(255*p))
	}
	var content bytes.Buffer
	err = errors.Join(
		set.WriteNPY(&content),
		os.WriteFile("images.npy", content.Bytes(), 0o666),
		os.WriteFile("images.idx", idx, 0o666),
		os.Mkdir("images", 0o777),
	)
	for i := 0; err == nil && i < n; i++ {
		content.Reset()
		name := fmt.Sprintf("images/%d.png", i)
		err = errors.Join(png.Encode(&content, set.Image(i)), os.WriteFile(name, content.Bytes(), 0o666))
	}
	return err
}
