//go:build !site

package website

import "io/fs"

// Embedded returns nil: this binary was built without the site, and so needed no Node.
func Embedded() fs.FS { return nil }
