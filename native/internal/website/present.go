//go:build site

package website

import (
	"io/fs"

	"lmcipher/site"
)

// Embedded returns the site's files.
func Embedded() fs.FS {
	files, _ := fs.Sub(site.Files, "dist") // fails only on a malformed name
	return files
}
