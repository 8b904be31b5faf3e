// Package website serves the static site. The build tag "site" embeds it.
package website

import (
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"path"
	"strings"
	"sync"
)

// Absent tells how to get a binary that has the site.
const Absent = "this lmcipher was built without the site; ./build.sh site builds one with it"

// contentSecurityPolicy keeps the pages from loading or sending anything elsewhere, and from being framed.
const contentSecurityPolicy = "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; style-src 'self' 'unsafe-inline'; " +
	"img-src 'self' data: blob:; worker-src 'self' blob:; object-src 'none'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"

// contentTypes overrides the system's MIME table, which may be wrong: with
// sniffing off, a script under another type does not run.
var contentTypes = map[string]string{
	".js":  "text/javascript; charset=utf-8",
	".css": "text/css; charset=utf-8",
	// The pages unzip these themselves, so they go with no Content-Encoding.
	".gz": "application/octet-stream",
}

type handler struct {
	files fs.FS
	// etags holds each file's ETag, since embedded files have no dates.
	etags sync.Map
}

// Handler serves files, which must not change. If files is nil, the only page says Absent.
func Handler(files fs.FS) http.Handler { return &handler{files: files} }

func (h *handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	header.Set("Content-Security-Policy", contentSecurityPolicy)
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Referrer-Policy", "no-referrer")
	header.Set("Cross-Origin-Opener-Policy", "same-origin")
	header.Set("Cross-Origin-Resource-Policy", "same-origin")
	header.Set("Cache-Control", "no-cache")
	if r.Method != http.MethodGet && r.Method != http.MethodHead {
		header.Set("Allow", "GET, HEAD")
		http.Error(w, "the method must be GET or HEAD", http.StatusMethodNotAllowed)
		return
	}
	if h.files == nil {
		http.Error(w, Absent, http.StatusNotFound)
		return
	}
	name := strings.TrimPrefix(r.URL.Path, "/")
	if name == "" || strings.HasSuffix(name, "/") { // a folder is never listed
		name += "index.html"
	}
	tag, err := h.etag(name)
	if err != nil {
		http.NotFound(w, r)
		return
	}
	header.Set("ETag", tag)
	if t, ok := contentTypes[path.Ext(name)]; ok {
		header.Set("Content-Type", t)
	}
	http.ServeFileFS(w, r, h.files, name)
}

// etag returns the ETag of a file, and fails for a folder or a missing name.
func (h *handler) etag(name string) (string, error) {
	if tag, ok := h.etags.Load(name); ok {
		return tag.(string), nil
	}
	file, err := h.files.Open(name)
	if err != nil {
		return "", err
	}
	defer file.Close()
	sum := sha256.New()
	if _, err := io.Copy(sum, file); err != nil {
		return "", err
	}
	tag := fmt.Sprintf(`"%x"`, sum.Sum(nil)[:16])
	h.etags.Store(name, tag)
	return tag, nil
}
