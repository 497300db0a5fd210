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
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/vv/vv/vvlib/internal/atomicfile"
)

const (
	// stallTime is how long a download may go without a byte.
	stallTime = time.Minute
	// rounds is how often the addresses of a file are tried, while one of them fails in a way that may pass.
	rounds = 3
)

// firstPause comes between the first round and the second, and later pauses are longer. Tests shorten it.
var firstPause = time.Second

// download tries each address in turn. Only a verified file reaches the cache.
func (s Store) download(ctx context.Context, set Set, file dataFile) ([]byte, error) {
	advice := "set VV_DATA to a folder that has " + file.Path
	if s.Cache == "" {
		return nil, fmt.Errorf("there is no cache folder to download %s into; %s", set.Name, advice)
	}
	failures := make([]error, len(file.Sources)) // The last of each address.
	round := func() ([]byte, error) {
		for i, source := range file.Sources {
			if failures[i] != nil && !mayPass(failures[i]) {
				continue
			}
			content, err := s.get(ctx, source, path.Base(file.Path))
			if err == nil {
				err = backoff.Permanent(set.verify(content, file, false))
			}
			if err == nil {
				return content, nil
			}
			failures[i] = fmt.Errorf("%s: %w", source.URL, err)
		}
		err := errors.New(strings.ReplaceAll(fmt.Sprint(errors.Join(failures...)), "\n", "; "))
		if !slices.ContainsFunc(failures, mayPass) {
			err = backoff.Permanent(err)
		}
		return nil, err
	}
	pauses := backoff.NewExponentialBackOff()
	pauses.InitialInterval = firstPause
	content, err := backoff.Retry(ctx, round, backoff.WithBackOff(pauses), backoff.WithMaxTries(rounds),
		backoff.WithMaxElapsedTime(0))
	switch {
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case err != nil:
		return nil, fmt.Errorf("cannot download %s (%w); %s", set.Name, err, advice)
	}
	return content, s.keep(file, content)
}

// mayPass is false for a failure that another try would only repeat.
func mayPass(err error) bool {
	_, isPermanent := errors.AsType[*backoff.PermanentError](err)
	return !isPermanent
}

// statusError lets a server be tried again that is busy or failing, but not one that lacks the file.
func statusError(response *http.Response) error {
	err, code := errors.New(response.Status), response.StatusCode
	if code >= http.StatusInternalServerError || code == http.StatusTooManyRequests || code == http.StatusRequestTimeout {
		return err
	}
	return backoff.Permanent(err)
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
		return nil, statusError(response)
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
	if err := atomicfile.MkdirAll(filepath.Dir(target)); err != nil {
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
