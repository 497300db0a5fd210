//go:build unix

package atomicfile_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/vv/vv/vvlib/internal/atomicfile"
	"github.com/vv/vv/vvlib/internal/vvtest"
)

func TestAReplacedFileKeepsItsPermissionsWhateverTheUmask(t *testing.T) {
	defer syscall.Umask(syscall.Umask(0o077))
	path := filepath.Join(t.TempDir(), "trials.csv")
	vvtest.OK(t, atomicfile.WriteBytes(path, nil))
	for _, mode := range []fs.FileMode{0o664, 0o600} {
		vvtest.OK(t, os.Chmod(path, mode))
		vvtest.OK(t, atomicfile.WriteBytes(path, nil))
		if got := vvtest.Must(os.Stat(path))(t).Mode(); got != mode {
			t.Errorf("%v became %v", mode, got)
		}
	}
}

func TestFoldersInASharedOneAreShared(t *testing.T) {
	defer syscall.Umask(syscall.Umask(0))
	for _, c := range []struct {
		umask       int
		outer, want fs.FileMode
	}{
		{0o022, 0o777, 0o777}, {0o022, 0o775, 0o775}, {0o027, 0o777, 0o770},
		{0o022, 0o755, 0o755}, {0o077, 0o777, 0o700}, {0o022, 0o777 | fs.ModeSticky, 0o755},
	} {
		outer := t.TempDir()
		vvtest.OK(t, os.Chmod(outer, c.outer))
		syscall.Umask(c.umask)
		inner := filepath.Join(outer, "results", "images")
		vvtest.OK(t, atomicfile.MkdirAll(inner))
		if got := vvtest.Must(os.Stat(inner))(t).Mode().Perm(); got != c.want {
			t.Errorf("in %v under umask %o, a folder has %v", c.outer, c.umask, got)
		}
	}
}
