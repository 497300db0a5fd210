// Package parallel shares a range of rows among the cores, and waits for work that cannot be canceled.
package parallel

import (
	"cmp"
	"runtime"

	"golang.org/x/sync/errgroup"
)

// Chunks calls f on the parts of 0 to n−1, which hold size rows but for the last.
// It returns the error of the earliest part that has one.
func Chunks(n, size int, f func(first, end int) error) error {
	if 0 < n && n <= size {
		return f(0, n)
	}
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	errs := make([]error, (n+size-1)/size)
	for i := range errs {
		group.Go(func() error {
			errs[i] = f(i*size, min(n, (i+1)*size))
			return nil
		})
	}
	return cmp.Or(group.Wait(), cmp.Or(errs...))
}
