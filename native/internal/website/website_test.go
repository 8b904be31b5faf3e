package website

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/fstest"
)

var files = fstest.MapFS{
	"index.html":         {Data: []byte("home")},
	"solve.html":         {Data: []byte("solve")},
	"assets/main.js":     {Data: []byte("script")},
	"assets/app.wasm.gz": {Data: []byte("\x1f\x8b\x08")},
}

func fetch(h http.Handler, method, path, tag string) *httptest.ResponseRecorder {
	r, w := httptest.NewRequest(method, path, nil), httptest.NewRecorder()
	r.Header.Set("Accept-Encoding", "gzip")
	r.Header.Set("If-None-Match", tag)
	h.ServeHTTP(w, r)
	return w
}

func TestFiles(t *testing.T) {
	h := Handler(files)
	for path, want := range map[string][2]string{
		"/": {"home", "text/html"}, "/solve.html": {"solve", "text/html"},
		"/assets/main.js": {"script", "text/javascript"}, "/assets/app.wasm.gz": {"\x1f\x8b\x08", "application/octet-stream"},
	} {
		w := fetch(h, "GET", path, "")
		header := w.Header()
		if w.Body.String() != want[0] || !strings.HasPrefix(header.Get("Content-Type"), want[1]) || header.Get("Content-Encoding") != "" ||
			header.Get("X-Content-Type-Options") != "nosniff" || !strings.Contains(header.Get("Content-Security-Policy"), "default-src 'self'") {
			t.Errorf("%s gave %d %q with %v", path, w.Code, w.Body, header)
		}
		if again := fetch(h, "GET", path, header.Get("ETag")); again.Code != http.StatusNotModified {
			t.Errorf("%s was sent again, with status %d", path, again.Code)
		}
	}
}

func TestNothingElseIsServed(t *testing.T) {
	h := Handler(files)
	for _, path := range []string{"/assets", "/assets/", "/missing.html", "/../website.go", "/assets/../solve.html", "//solve.html"} {
		if w := fetch(h, "GET", path, ""); w.Code != http.StatusNotFound {
			t.Errorf("%s gave %d %q", path, w.Code, w.Body)
		}
	}
	if w := fetch(h, "POST", "/", ""); w.Code != http.StatusMethodNotAllowed {
		t.Errorf("POST gave %d", w.Code)
	}
}

func TestAbsentSiteSaysHowToGetIt(t *testing.T) {
	if body := fetch(Handler(nil), "GET", "/", "").Body.String(); !strings.Contains(body, "./build.sh site") {
		t.Errorf("got %q", body)
	}
}
