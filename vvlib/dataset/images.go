package dataset

import (
	"context"
	"fmt"

	"github.com/vv/vv/vvlib/images"
	"github.com/vv/vv/vvlib/internal/shapes"
)

// Images is a set of images in its usual parts. Only binarized MNIST has Validation.
type Images struct {
	Train, Validation, Test images.Set
	Checksum                string // Of the files' own checksums; empty for generated images.
}

// mnistSize is that of the images of every set in the manifest.
var mnistSize = images.Size{Height: 28, Width: 28, Channels: 1}

// Images loads "mnist" or "fashion-mnist", with their labels, or "binarized-mnist".
// "shapes" are small labelled images that are generated, and need no download.
func (s Store) Images(ctx context.Context, name string) (Images, error) {
	if name == shapes.Name {
		return Images{Train: shapes.Draw(6000, 1), Test: shapes.Draw(1000, 2)}, nil
	}
	set, err := s.Named(name)
	if err != nil {
		return Images{}, err
	}
	if set.IsTable() {
		return Images{}, fmt.Errorf("%s is a table, not a set of images", set.Name)
	}
	var all Images
	contents := make([][]byte, len(set.Files))
	for i, file := range set.Files {
		contents[i], err = s.content(ctx, set, file)
		if err != nil {
			return Images{}, err
		}
		all.Checksum = checksumOf([]byte(all.Checksum + file.SHA256))
	}
	// The files' checksums have vouched for their layout, so the readers below take it on trust.
	if len(contents) == 3 {
		all.Train, all.Validation, all.Test = readBits(contents[0]), readBits(contents[1]), readBits(contents[2])
		return all, nil
	}
	all.Train, err = readLabelled(set.Files[0].Path, contents[0], contents[1])
	if err != nil {
		return Images{}, err
	}
	all.Test, err = readLabelled(set.Files[2].Path, contents[2], contents[3])
	return all, err
}

// readLabelled reads a gzipped IDX file of images and one of their labels. Each ends with its bytes.
func readLabelled(source string, packedLevels, packedLabels []byte) (images.Set, error) {
	const labelsHeader, levelsHeader = 8, 16 // Bytes: four for the type, and four for each dimension.
	levels, err := gunzip(packedLevels)
	if err != nil {
		return images.Set{}, err
	}
	labels, err := gunzip(packedLabels)
	if err != nil {
		return images.Set{}, err
	}
	set := images.New(mnistSize, len(labels)-labelsHeader)
	set.Source, set.Labels = source, labels[labelsHeader:]
	for i, level := range levels[levelsHeader:] {
		set.Pixels[i] = float32(level) / 255
	}
	return set, nil
}

// readBits reads images from text in which each pixel is a 0 or a 1, and a space.
func readBits(text []byte) images.Set {
	set := images.New(mnistSize, len(text)/2/mnistSize.Values()+1)
	set.Pixels = set.Pixels[:0]
	for _, c := range text {
		if c == '0' || c == '1' {
			set.Pixels = append(set.Pixels, float32(c-'0'))
		}
	}
	return set
}
