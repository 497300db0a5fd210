package images

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/gomlx/compute/support/xslices"
	"golang.org/x/sync/semaphore"

	"github.com/vv/vv/vvlib/internal/parallel"
)

func isPicture(name string) bool {
	return slices.Contains([]string{".png", ".jpg", ".jpeg"}, strings.ToLower(filepath.Ext(name)))
}

// listPictures names the pictures at or below a folder, in order, and passes over hidden files.
func listPictures(folder string) ([]string, error) {
	var names []string
	err := fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return fmt.Errorf("%s: %w", folder, err)
		}
		hidden := name != "." && strings.HasPrefix(entry.Name(), ".")
		if hidden && entry.IsDir() {
			return fs.SkipDir
		}
		if !hidden && !entry.IsDir() && isPicture(name) {
			names = append(names, name)
		}
		return nil
	})
	if err == nil && len(names) == 0 {
		err = fmt.Errorf("%s holds no PNG or JPEG files", folder)
	}
	return names, err
}

// album is the pictures of one folder. Their headers are all read first, so that a wrong size is refused quickly.
type album struct {
	folder   string
	names    []string
	pictures []picture
}

// each calls use with every file, on all cores.
func (a album) each(ctx context.Context, use func(i int, file *os.File) error) error {
	var failed atomic.Bool
	return parallel.Chunks(len(a.names), 1, func(i, _ int) error {
		if failed.Load() || ctx.Err() != nil {
			return context.Cause(ctx)
		}
		err := a.withFile(i, use)
		if err != nil {
			failed.Store(true)
		}
		return err
	})
}

func (a album) withFile(i int, use func(i int, file *os.File) error) error {
	path := filepath.Join(a.folder, a.names[i])
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	if err := use(i, file); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

// read decodes the pictures at the size that choose gives. Without it, they must all have one size.
func (a album) read(ctx context.Context, source string, choose func(Size) Size) (Set, error) {
	a.pictures = make([]picture, len(a.names))
	err := a.each(ctx, func(i int, file *os.File) (err error) {
		a.pictures[i], err = readPictureHeader(file)
		return err
	})
	if err != nil {
		return Set{}, err
	}
	var size Size
	if choose == nil {
		size, err = a.onlySize()
	} else {
		size, err = a.chosenSize(choose)
	}
	if err != nil {
		return Set{}, err
	}
	if err := checkTotal(source, size, len(a.names)); err != nil {
		return Set{}, err
	}

	decoded := make([]Set, len(a.names))
	memory := semaphore.NewWeighted(maxPixels) // Large pictures take turns.
	var colour atomic.Bool
	err = a.each(ctx, func(i int, file *os.File) error {
		pixels := int64(a.pictures[i].stored.Values())
		if memory.Acquire(ctx, pixels) != nil {
			return context.Cause(ctx)
		}
		defer memory.Release(pixels)
		one, err := a.pictures[i].decode(bufio.NewReader(file))
		if err != nil {
			return err
		}
		decoded[i] = one.Resized(size)
		if one.Channels == 3 && !colour.Swap(true) {
			return checkTotal("in colour, the set", decoded[i].Size, len(a.names))
		}
		return nil
	})
	if err != nil {
		return Set{}, err
	}
	size.Channels = 1
	if colour.Load() { // One colour picture turns the whole set to colour.
		size.Channels = 3
	}
	return a.join(source, size, decoded)
}

func (a album) onlySize() (Size, error) {
	first := a.pictures[0].upright()
	for i, p := range a.pictures {
		size, path := p.upright(), filepath.Join(a.folder, a.names[i])
		if err := size.Validate(); err != nil {
			return size, fmt.Errorf("%s: %w", path, err)
		}
		if size != first {
			return size, fmt.Errorf("%s is %d×%d, but %s is %d×%d; all images must have one size",
				path, size.Width, size.Height, a.names[0], first.Width, first.Height)
		}
	}
	return first, nil
}

// chosenSize gives choose the size of the median picture, so that no thumbnail decides for all.
func (a album) chosenSize(choose func(Size) Size) (Size, error) {
	order := xslices.Iota(0, len(a.pictures))
	slices.SortStableFunc(order, func(i, j int) int {
		return cmp.Compare(a.pictures[i].stored.Values(), a.pictures[j].stored.Values())
	})
	median := order[len(order)/2]
	var size Size
	err := a.withFile(median, func(_ int, file *os.File) error {
		one, err := a.pictures[median].decode(bufio.NewReader(file)) // Only its pixels tell whether it is grey.
		if err == nil {
			size = choose(one.Size)
			size.Channels = one.Channels
		}
		return err
	})
	return size, err
}

func (a album) join(source string, size Size, decoded []Set) (Set, error) {
	all := New(size, len(decoded))
	all.Source, all.Names = source, a.names
	for i, one := range decoded {
		one, err := one.As(size)
		if err != nil {
			return Set{}, err
		}
		copy(all.At(i), one.Pixels)
		if found := a.pictures[i].upright(); found.Height != size.Height || found.Width != size.Width {
			all.Shrunk++
		}
	}
	return all, nil
}

func checkTotal(source string, size Size, images int) error {
	if err := size.Validate(); err != nil {
		return fmt.Errorf("%s: %w", source, err)
	}
	if images > size.MostImages() {
		return fmt.Errorf("%s has %d images of %s; the limit is %d", source, images, size, size.MostImages())
	}
	return nil
}
