package study

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/vv/vv/vvlib/internal/atomicfile"
)

// folder is where a run keeps its results. Several runs may share one.
type folder struct {
	study Study
	path  string
}

// begin records a run, unless the folder holds results that it must not join.
// It returns what the folder holds.
func (f folder) begin(run RunRecord, planned fingerprints) (*Results, error) {
	if err := atomicfile.MkdirAll(f.path); err != nil {
		return nil, err
	}
	return f.update(f.study.runsFile(), func(r *Results, w io.Writer) error {
		if err := r.admit(run, planned); err != nil {
			return fmt.Errorf("%s: %w; choose another folder", f.path, err)
		}
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", " ")
		return encoder.Encode(runsFile{resultsFormat, r.Runs})
	})
}

func (f folder) record(t Trial) error {
	_, err := f.update(f.study.trialsFile(), func(r *Results, w io.Writer) error {
		if err := r.add(nil, []Trial{t}); err != nil {
			return fmt.Errorf("%s: %w", f.path, err)
		}
		return f.study.writeTrials(w, r.Trials)
	})
	return err
}

// update rewrites one file from the folder's latest results. The system drops
// the lock of a process that is killed.
func (f folder) update(name string, write func(*Results, io.Writer) error) (*Results, error) {
	lock := flock.New(filepath.Join(f.path, ".lock"), flock.SetPermissions(0o666))
	if err := lock.Lock(); err != nil {
		return nil, fmt.Errorf("cannot lock %s: %w", f.path, err)
	}
	defer lock.Close()
	// The folder's own permissions say who may share it, so the empty lock must shut no one out.
	// This fails for all but its owner, who has done it already.
	_ = os.Chmod(lock.Path(), 0o666)
	results, err := f.study.read(os.DirFS(f.path), ".")
	if err != nil {
		return nil, fmt.Errorf("%s: %w", f.path, err)
	}
	err = atomicfile.Write(filepath.Join(f.path, name), func(w io.Writer) error { return write(results, w) })
	return results, err
}
