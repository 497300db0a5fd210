//go:build !unix

package atomicfile

import "io/fs"

func groupOf(fs.FileInfo) int { return -1 }
