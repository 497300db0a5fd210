package dataset

import (
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/vv/vv/data"
	"github.com/vv/vv/vvlib/table"
)

// Store is where data sets are kept.
type Store struct {
	// Folder is tried first, and is only read. It may be empty.
	Folder string
	// Cache receives downloads.
	Cache string
	// Progress, if not nil, follows a download. total is −1 where it is unknown.
	Progress func(file string, done, total int64)
}

// DefaultStore reads $VV_DATA, and downloads into the user's cache.
func DefaultStore() Store {
	store := Store{Folder: os.Getenv("VV_DATA")}
	if cache, err := os.UserCacheDir(); err == nil {
		store.Cache = filepath.Join(cache, "vv", "data")
	}
	return store
}

// Where says where a set is: "embedded", a folder, or "" if it needs a download.
func (s Store) Where(set Set) string {
	if set.Embedded != "" {
		return "embedded"
	}
	folder := ""
	for _, file := range set.Files {
		folder = s.folderOf(file)
		if folder == "" {
			return ""
		}
	}
	return folder
}

func (s Store) folderOf(file dataFile) string {
	for _, folder := range []string{s.Folder, s.Cache} {
		_, err := os.Stat(filepath.Join(folder, file.Path))
		if folder != "" && !errors.Is(err, fs.ErrNotExist) {
			return folder
		}
	}
	return ""
}

// Fetch verifies a set's files, and downloads those that are missing.
func (s Store) Fetch(ctx context.Context, set Set) error {
	for _, file := range set.Files {
		if _, err := s.content(ctx, set, file); err != nil {
			return err
		}
	}
	return nil
}

// Table loads a regression set, and returns the SHA-256 of the bytes that it read.
func (s Store) Table(ctx context.Context, set Set) (t *table.Table, checksum string, err error) {
	if !set.IsTable() {
		return nil, "", fmt.Errorf("%s is a set of images, not a table", set.Name)
	}
	content, err := s.content(ctx, set, set.Files[0])
	if err != nil {
		return nil, "", err
	}
	t, err = set.parse(content)
	return t, checksumOf(content), err
}

// content returns a file as upstream has it, verified.
func (s Store) content(ctx context.Context, set Set, file dataFile) ([]byte, error) {
	if set.Embedded != "" {
		return data.Files.ReadFile(set.Embedded)
	}
	folder := s.folderOf(file)
	if folder == "" {
		return s.download(ctx, set, file)
	}
	path := filepath.Join(folder, file.Path)
	content, err := readStored(path, file.Compress)
	if err == nil {
		err = set.verify(content, file, folder == s.Folder && file.CopiesDiffer)
	}
	switch {
	case err == nil:
		return content, nil
	case folder != s.Folder: // The cache is ours to mend.
		return s.download(ctx, set, file)
	}
	return nil, fmt.Errorf("%s is not the %s data: %w", path, set.Name, err)
}

func readStored(path string, compressed bool) ([]byte, error) {
	content, err := os.ReadFile(path)
	if err != nil || !compressed {
		return content, err
	}
	return gunzip(content)
}

func gunzip(content []byte) ([]byte, error) {
	unpacked, err := gzip.NewReader(bytes.NewReader(content))
	if err != nil {
		return nil, err
	}
	return readBounded(unpacked)
}

// readBounded refuses anything much larger than the largest file of the manifest.
func readBounded(r io.Reader) ([]byte, error) {
	const limit = 256 << 20
	content, err := io.ReadAll(io.LimitReader(r, limit+1))
	if len(content) > limit {
		return nil, fmt.Errorf("it is larger than the limit of %d MiB", limit>>20)
	}
	return content, err
}

func (s Set) verify(content []byte, file dataFile, byShape bool) error {
	if byShape || file.SHA256 == "" {
		_, err := s.parse(content)
		return err
	}
	if got := checksumOf(content); got != file.SHA256 {
		return fmt.Errorf("its SHA-256 is %s, not %s", got, file.SHA256)
	}
	return nil
}

func (s Set) parse(content []byte) (*table.Table, error) {
	t, err := table.Read(bytes.NewReader(content), s.Name)
	if err != nil {
		return nil, err
	}
	columns := s.Inputs + s.Targets
	if t.Len() != s.Rows || len(t.Columns) != columns {
		return nil, fmt.Errorf("it has %d rows of %d columns, not %d of %d", t.Len(), len(t.Columns), s.Rows, columns)
	}
	return t, nil
}

func checksumOf(content []byte) string { return fmt.Sprintf("%x", sha256.Sum256(content)) }

// Concrete returns the embedded table of Yeh (1998), CC BY 4.0: eight
// ingredients and ages of 1,030 mixes, and their compressive_strength in MPa.
func Concrete() *table.Table {
	set, err := Store{}.Named("concrete")
	if err != nil {
		panic(err)
	}
	t, _, err := Store{}.Table(context.Background(), set)
	if err != nil {
		panic(err) // The table is part of the program.
	}
	return t
}
