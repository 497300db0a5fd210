package dataset

import (
	"archive/zip"
	"bytes"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"gonum.org/v1/gonum/stat"

	"github.com/vv/vv/vvlib/internal/vvtest"
)

const tiny = "x,y\n1,2\n3,4\n"

// serve starts a loopback server, and returns a set whose sources are its paths.
func serve(t *testing.T, paths ...string) (Set, *atomic.Int32) {
	t.Helper()
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	vvtest.Must(vvtest.Must(archive.Create("inner/tiny.csv"))(t).Write([]byte(tiny)))(t)
	vvtest.OK(t, archive.Close())
	bodies := map[string]string{
		"/good": tiny, "/busy": tiny, "/zip": packed.String(), "/altered": "x,y\n1,2\n3,5\n", "/cut": tiny[:6],
	}
	firstPause = time.Millisecond

	requests := &atomic.Int32{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		isEarly := requests.Add(1) < rounds
		if r.URL.Path == "/busy" && isEarly {
			w.WriteHeader(http.StatusServiceUnavailable)
		} else if r.URL.Path == "/cut" {
			w.Header().Set("Content-Length", "12")
		} else if bodies[r.URL.Path] == "" {
			w.WriteHeader(http.StatusNotFound)
		}
		if _, err := w.Write([]byte(bodies[r.URL.Path])); err != nil {
			t.Error(err)
		}
	}))
	t.Cleanup(server.Close)
	file := dataFile{Path: "uci/tiny.csv", SHA256: checksumOf([]byte(tiny))}
	for _, path := range paths {
		source := address{URL: server.URL + path}
		if path == "/zip" {
			source.Member = "inner/tiny.csv"
		}
		file.Sources = append(file.Sources, source)
	}
	return Set{Name: "tiny", Rows: 2, Inputs: 1, Targets: 1, Files: []dataFile{file}}, requests
}

func TestDownloadFallsBackThenUsesTheCache(t *testing.T) {
	for _, compress := range []bool{false, true} {
		set, requests := serve(t, "/absent", "/altered", "/zip")
		set.Files[0].Compress = compress
		var progress int64
		store := Store{Cache: t.TempDir(), Progress: func(_ string, done, _ int64) { progress = done }}
		for range 2 {
			table, checksum, err := store.Table(t.Context(), set)
			vvtest.OK(t, err)
			if table.Columns[1].Numbers[1] != 4 || checksum != set.Files[0].SHA256 {
				t.Errorf("got %+v with checksum %s", table, checksum)
			}
		}
		if requests.Load() != 3 || progress == 0 || store.Where(set) != store.Cache {
			t.Errorf("%d requests, %d bytes of progress, kept in %q", requests.Load(), progress, store.Where(set))
		}
	}
}

func TestFailedDownloadsLeaveNothing(t *testing.T) {
	set, requests := serve(t, "/absent", "/altered", "/cut")
	store := Store{Cache: t.TempDir()}
	vvtest.Fails(t, store.Fetch(t.Context(), set), "404", "SHA-256", "unexpected EOF", "VV_DATA")
	if requests.Load() != 2+rounds { // Only the download that broke off is worth another try.
		t.Errorf("%d requests", requests.Load())
	}
	if entries := vvtest.Must(os.ReadDir(store.Cache))(t); len(entries) > 0 {
		t.Errorf("the cache holds %v", entries)
	}
}

func TestABusyServerIsTriedAgain(t *testing.T) {
	set, requests := serve(t, "/busy")
	vvtest.OK(t, Store{Cache: t.TempDir()}.Fetch(t.Context(), set))
	if requests.Load() != rounds {
		t.Errorf("%d requests", requests.Load())
	}
}

func place(t *testing.T, content string) string {
	t.Helper()
	folder := t.TempDir()
	vvtest.OK(t, os.Mkdir(filepath.Join(folder, "uci"), 0o755))
	vvtest.OK(t, os.WriteFile(filepath.Join(folder, "uci", "tiny.csv"), []byte(content), 0o644))
	return folder
}

func TestADamagedCacheIsMended(t *testing.T) {
	set, requests := serve(t, "/good")
	store := Store{Cache: place(t, "x,y\n1,")}
	vvtest.OK(t, store.Fetch(t.Context(), set))
	vvtest.OK(t, store.Fetch(t.Context(), set))
	if requests.Load() != 1 {
		t.Errorf("%d requests", requests.Load())
	}
}

func TestTheUsersFolderIsVerifiedAndNeverReplaced(t *testing.T) {
	const respelled = "x,y\n1.0,2.0\n3.0,4.0\n"
	set, requests := serve(t, "/good")
	store := Store{Folder: place(t, respelled), Cache: t.TempDir()}
	vvtest.Fails(t, store.Fetch(t.Context(), set), "tiny.csv", "SHA-256")

	set.Files[0].CopiesDiffer = true
	_, checksum, err := store.Table(t.Context(), set)
	if err != nil || checksum != checksumOf([]byte(respelled)) || requests.Load() != 0 {
		t.Errorf("checksum %s after %d requests: %v", checksum, requests.Load(), err)
	}
	vvtest.Fails(t, Store{Folder: place(t, "x,y\n1,2\n")}.Fetch(t.Context(), set), "1 rows of 2 columns")
}

func TestEveryRealSetVerifies(t *testing.T) {
	store := Store{Folder: vvtest.Folder(t, "VV_DATA")} // Without a cache, nothing is downloaded.
	for _, set := range store.Sets() {
		vvtest.OK(t, store.Fetch(t.Context(), set))
		if set.IsTable() {
			table, _, err := store.Table(t.Context(), set)
			vvtest.OK(t, err)
			for column := range table.Columns {
				vvtest.Must(table.Numbers(column))(t)
			}
		}
	}
}

func TestMNISTHasItsKnownLabelsAndBrightness(t *testing.T) {
	store := Store{Folder: vvtest.Folder(t, "VV_DATA")}
	mnist := vvtest.Must(store.Images(t.Context(), "mnist"))(t)
	if mnist.Train.Len() != 60_000 || !bytes.HasPrefix(mnist.Test.Labels, []byte{7, 2, 1, 0, 4}) {
		t.Errorf("%d images, and test labels %v", mnist.Train.Len(), mnist.Test.Labels[:5])
	}
	vvtest.Near(t, "mean of the test pixels", stat.Mean(mnist.Test.Matrix().RawMatrix().Data, nil), 0.13251, 1e-5)
}

func TestConcreteHasYehsMeanStrength(t *testing.T) {
	vvtest.Near(t, "mean strength", stat.Mean(Concrete().Columns[8].Numbers, nil), 35.82, 0.005)
}
