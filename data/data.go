// Package data embeds the project's data files. README.md describes them.
package data

import "embed"

// Files holds the manifest, the embedded table, the papers' printed figures and
// our recorded results.
//
//go:embed manifest.json concrete.csv published results/*/*.csv results/*/*.json results/*/*_images
var Files embed.FS
