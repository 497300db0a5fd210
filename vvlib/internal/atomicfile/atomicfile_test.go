package atomicfile_test

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/vv/vv/vvlib/internal/atomicfile"
	"github.com/vv/vv/vvlib/internal/vvtest"
)

func TestAFailedWriteLeavesTheOldFileAndNothingElse(t *testing.T) {
	folder := t.TempDir()
	path := filepath.Join(folder, "model")
	vvtest.OK(t, atomicfile.WriteBytes(path, []byte("old")))
	vvtest.Fails(t, atomicfile.Write(path, func(w io.Writer) error {
		_, err := w.Write(make([]byte, 1<<16))
		return errors.Join(err, errors.New("disk full"))
	}), "disk full")
	content, entries := vvtest.Must(os.ReadFile(path))(t), vvtest.Must(os.ReadDir(folder))(t)
	if string(content) != "old" || len(entries) != 1 {
		t.Errorf("the file holds %.20q, among %d files", content, len(entries))
	}
}

func TestErrorsNameTheUsersFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "absent", "model")
	vvtest.Fails(t, atomicfile.WriteBytes(path, nil), "cannot write", "model")
}
