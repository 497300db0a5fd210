package dataset

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/vv/vv/vvlib/internal/atomicfile"
)

// stallTime is how long a download may go without a byte.
const stallTime = time.Minute

// download tries each source in turn. Only a verified file reaches the cache.
func (s Store) download(ctx context.Context, set Set, file dataFile) ([]byte, error) {
	advice := "set VV_DATA to a folder that has " + file.Path
	if s.Cache == "" {
		return nil, fmt.Errorf("there is no cache folder to download %s into; %s", set.Name, advice)
	}
	var failures []string
	for _, source := range file.Sources {
		content, err := s.get(ctx, source, path.Base(file.Path))
		if err == nil {
			err = set.verify(content, file, false)
		}
		if err == nil {
			return content, s.keep(file, content)
		}
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		failures = append(failures, fmt.Sprintf("%s: %v", source.URL, err))
	}
	return nil, fmt.Errorf("cannot download %s (%s); %s", set.Name, strings.Join(failures, "; "), advice)
}

func (s Store) get(ctx context.Context, source address, name string) ([]byte, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stall := time.AfterFunc(stallTime, func() { cancel(errors.New("the server stopped sending")) })
	defer stall.Stop()

	request, err := http.NewRequestWithContext(ctx, http.MethodGet, source.URL, nil)
	if err != nil {
		return nil, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, errors.Unwrap(err) // Always a *url.Error, which repeats the address.
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, errors.New(response.Status)
	}
	var done int64
	arrived := countingWriter(func(n int) {
		stall.Reset(stallTime)
		done += int64(n)
		if s.Progress != nil {
			s.Progress(name, done, response.ContentLength)
		}
	})
	content, err := readBounded(io.TeeReader(response.Body, arrived))
	if err != nil || source.Member == "" {
		return content, err
	}
	return unzip(content, source.Member)
}

type countingWriter func(n int)

func (w countingWriter) Write(p []byte) (int, error) {
	w(len(p))
	return len(p), nil
}

func unzip(content []byte, member string) ([]byte, error) {
	archive, err := zip.NewReader(bytes.NewReader(content), int64(len(content)))
	if err != nil {
		return nil, err
	}
	file, err := archive.Open(member)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return readBounded(file)
}

func (s Store) keep(file dataFile, content []byte) error {
	target := filepath.Join(s.Cache, file.Path)
	if err := os.MkdirAll(filepath.Dir(target), 0o777); err != nil {
		return err
	}
	if !file.Compress {
		return atomicfile.WriteBytes(target, content)
	}
	return atomicfile.Write(target, func(w io.Writer) error {
		packed := gzip.NewWriter(w)
		_, err := packed.Write(content)
		return errors.Join(err, packed.Close())
	})
}
