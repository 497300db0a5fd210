//go:build unix

package atomicfile

import (
	"io/fs"
	"syscall"
)

// groupOf is a file's group, or −1, which Chown takes for no change.
func groupOf(info fs.FileInfo) int {
	if stat, ok := info.Sys().(*syscall.Stat_t); ok {
		return int(stat.Gid)
	}
	return -1
}
