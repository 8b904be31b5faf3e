package hub

import (
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"lmcipher/shared/gpt"
	"lmcipher/shared/models/tiny"
)

var commit = strings.Repeat("ab", 20)

// fakeHub serves tiny as me/model. Like the Hub, it redirects for the weights.
type fakeHub struct {
	mu       sync.Mutex
	files    map[string][]byte
	requests []string
	// sendWeights may be replaced to misbehave.
	sendWeights func(http.ResponseWriter, *http.Request, []byte)
	// commit is what every revision but "gone" resolves to.
	commit string
	// storage is the address that the weights are redirected to, if not the Hub's own.
	storage string
	// intercept may answer a request first, and says whether it did.
	intercept func(http.ResponseWriter, *http.Request) bool
}

func (h *fakeHub) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	h.mu.Lock()
	h.requests = append(h.requests, r.URL.EscapedPath()+" "+r.Header.Get("Authorization"))
	h.mu.Unlock()
	name := path.Base(r.URL.Path)
	data, ok := h.files[name]
	w.Header().Set("X-Repo-Commit", h.commit)
	switch {
	case h.intercept != nil && h.intercept(w, r):
	case strings.HasPrefix(r.URL.Path, "/storage/"):
		w.Header().Set("Etag", `"the-storage-server's-own"`)
		h.sendWeights(w, r, data)
	case !strings.HasPrefix(r.URL.Path, "/me/model/resolve/"):
		w.WriteHeader(http.StatusUnauthorized)
	case strings.Contains(r.URL.Path, "/gone/"):
		w.Header().Set("X-Error-Code", "RevisionNotFound")
		w.WriteHeader(http.StatusNotFound)
	case !ok:
		w.Header().Set("X-Error-Code", "EntryNotFound")
		w.WriteHeader(http.StatusNotFound)
	case name == gpt.WeightsFile:
		w.Header().Set("X-Linked-Etag", fmt.Sprintf(`"%x"`, sha256.Sum256(data)))
		w.Header().Set("X-Linked-Size", fmt.Sprint(len(data)))
		http.Redirect(w, r, h.storage+"/storage/"+name, http.StatusFound)
	default:
		if r.Method == http.MethodHead { // as some mirrors do
			w.Header().Set("Etag", fmt.Sprintf(`W/"%x"`, sha1.Sum(fmt.Appendf(nil, "blob %d\x00%s", len(data), data))))
		}
		w.Header().Set("Content-Length", fmt.Sprint(len(data)))
		_, _ = w.Write(data)
	}
}

func start(t *testing.T) (*fakeHub, *Client) {
	files, err := tiny.Model().Files()
	if err != nil {
		t.Fatal(err)
	}
	h := &fakeHub{files: files, commit: commit, sendWeights: func(w http.ResponseWriter, _ *http.Request, data []byte) { _, _ = w.Write(data) }}
	server := httptest.NewServer(h)
	t.Cleanup(server.Close)
	return h, &Client{Endpoint: server.URL, Cache: t.TempDir(), Timeout: time.Minute}
}

func mustLoad(t *testing.T, c *Client, name string) {
	t.Helper()
	model, err := c.Load(t.Context(), name)
	if err != nil {
		t.Error(err)
	} else if model.ID() != tiny.Model().ID() || model.Name != "me/model@"+commit {
		t.Errorf("loaded %s, with ID %x", model.Name, model.ID())
	}
}

func mustFail(t *testing.T, c *Client, name, want string) {
	t.Helper()
	if _, err := c.Load(t.Context(), name); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("%s: got %v, want an error with %q", name, err, want)
	}
}

func TestDownloadsOnceAndThenNeedsNoNetwork(t *testing.T) {
	h, c := start(t)
	progress := map[string]int64{}
	c.Token, c.Progress = "sesame", func(file string, size int64) func(int) {
		return func(done int) {
			if int64(done) == size {
				progress[file] = size
			}
		}
	}
	mustLoad(t, c, "me/model")
	if h.requests[2] != "/me/model/resolve/"+commit+"/vocab.json Bearer sesame" || progress[gpt.WeightsFile] != int64(len(h.files[gpt.WeightsFile])) {
		t.Errorf("requests %q, progress %v", h.requests, progress)
	}
	h.requests = nil
	mustLoad(t, c, "me/model")
	mustLoad(t, c, "me/model@"+commit)
	if len(h.requests) > 0 {
		t.Errorf("a cached model made requests: %q", h.requests)
	}
}

func TestDownloadsAtOnce(t *testing.T) {
	_, c := start(t)
	var wg sync.WaitGroup
	for range 4 {
		wg.Go(func() { mustLoad(t, c, "me/model") })
	}
	wg.Wait()
}

func TestABadDownloadIsNotKept(t *testing.T) {
	for want, send := range map[string]func(http.ResponseWriter, *http.Request, []byte){
		"does not match its checksum": func(w http.ResponseWriter, _ *http.Request, data []byte) { _, _ = w.Write(append(data[1:], 0)) },
		"unexpected EOF": func(w http.ResponseWriter, _ *http.Request, data []byte) {
			w.Header().Set("Content-Length", fmt.Sprint(len(data)))
			_, _ = w.Write(data[:50000])
		},
		"no data for": func(w http.ResponseWriter, r *http.Request, data []byte) {
			_, _ = w.Write(data[:50000])
			<-r.Context().Done()
		},
	} {
		h, c := start(t)
		if h.sendWeights = send; want == "no data for" {
			c.Timeout = 300 * time.Millisecond
		}
		if want == "no data for" { // the small files are fetched first, with time to spare
			patient := Client{Endpoint: c.Endpoint, Cache: c.Cache, Timeout: time.Minute}
			h.sendWeights = func(w http.ResponseWriter, _ *http.Request, _ []byte) { w.WriteHeader(http.StatusTeapot) }
			mustFail(t, &patient, "me/model", "418")
			h.sendWeights = send
		}
		mustFail(t, c, "me/model@"+commit, want)
		_ = filepath.Walk(c.Cache, func(path string, info fs.FileInfo, _ error) error {
			if info.Size() >= 50000 || strings.HasSuffix(path, ".tmp") {
				t.Errorf("%s: %s was left", want, path)
			}
			return nil
		})
	}
}

// What is in the cache half way through a download is what a kill would leave.
func TestADownloadAfterAKill(t *testing.T) {
	h, c := start(t)
	after := *c
	after.Cache = t.TempDir()
	var once sync.Once
	c.Progress = func(file string, size int64) func(int) {
		return func(done int) {
			if file == gpt.WeightsFile && int64(done) > size/2 {
				once.Do(func() {
					if err := os.CopyFS(after.Cache, os.DirFS(c.Cache)); err != nil {
						t.Error(err)
					}
				})
			}
		}
	}
	mustLoad(t, c, "me/model")
	after.Offline = true
	mustFail(t, &after, "me/model@"+commit, "not complete in the cache")
	after.Offline, h.requests = false, nil
	mustLoad(t, &after, "me/model@"+commit)
	if slices.ContainsFunc(h.requests, func(r string) bool { return strings.Contains(r, gpt.VocabFile) }) {
		t.Errorf("fetched again what was whole: %q", h.requests)
	}
}

func TestADamagedCacheIsNeverUsed(t *testing.T) {
	h, c := start(t)
	mustLoad(t, c, "me/model")
	weights := append([]byte(nil), h.files[gpt.WeightsFile]...)
	weights[len(weights)-2] ^= 1
	if err := os.WriteFile(filepath.Join(c.repository("me/model", commit).snapshot(), gpt.WeightsFile), weights, 0o600); err != nil {
		t.Fatal(err)
	}
	c.Offline = true
	mustFail(t, c, "me/model", "model.safetensors does not match its checksum")
	c.Offline = false
	mustLoad(t, c, "me/model")
}

// Windows gives hard links to those who may not make symbolic ones.
func TestAHardLinkedCacheIsCheckedToo(t *testing.T) {
	h, c := start(t)
	mustLoad(t, c, "me/model")
	path := filepath.Join(c.repository("me/model", commit).snapshot(), gpt.WeightsFile)
	blob, err := filepath.EvalSymlinks(path)
	if err == nil && blob != path { // where symbolic links are refused, it is a hard link already
		err = errors.Join(os.Remove(path), os.Link(blob, path))
	}
	if err != nil {
		t.Fatal(err)
	}
	weights := slices.Clone(h.files[gpt.WeightsFile])
	weights[len(weights)-2] ^= 1
	for range 2 { // the repaired cache must keep its checksum
		if err := os.WriteFile(path, weights, 0o600); err != nil {
			t.Fatal(err)
		}
		mustLoad(t, c, "me/model")
	}
}

func TestAMistypedFolderIsNotSentToTheHub(t *testing.T) {
	h, c := start(t)
	t.Chdir(t.TempDir())
	if err := os.Mkdir("me", 0o700); err != nil {
		t.Fatal(err)
	}
	mustFail(t, c, "me/model", "no such folder; if you mean a model on the Hugging Face Hub, write hf://me/model")
	mustFail(t, c, "mymodle", "no such folder")
	if len(h.requests) > 0 {
		t.Errorf("made requests: %q", h.requests)
	}
	mustFail(t, c, "distilgpt2", "no such model or needs HF_TOKEN")
	mustLoad(t, c, "hf://me/model")
	mustLoad(t, c, "me/model")
}

func TestAPinIsHeldToItsID(t *testing.T) {
	_, c := start(t)
	id := tiny.Model().ID()
	if _, err := c.loadPinned(t.Context(), pin{"me/model", commit, hex.EncodeToString(id[:])}); err != nil {
		t.Error(err)
	}
	if _, err := c.loadPinned(t.Context(), pin{"me/model", commit, pins[GPT2].id}); err == nil || !strings.Contains(err.Error(), "not the pinned model") {
		t.Errorf("got %v", err)
	}
}

func TestRefusals(t *testing.T) {
	h, c := start(t)
	for _, name := range []string{"./missing", "a/b/c", "a/b..c", "me/model@../x", "me/model@", "has space"} {
		mustFail(t, c, name, "not tiny, gpt2, smollm2, a folder or a Hugging Face id")
	}
	mustFail(t, c, "hub.go", "it is a file")
	mustFail(t, c, t.TempDir(), "config.json")
	c.Offline = true
	mustFail(t, c, GPT2, "HF_HUB_OFFLINE")
	if c.Offline = false; len(h.requests) > 0 {
		t.Errorf("made requests: %q", h.requests)
	}

	h.files[gpt.ConfigFile] = []byte(`{"model_type": "bert"}`)
	mustFail(t, c, "me/model", `architecture is "bert"`)
	if len(h.requests) != 2 {
		t.Errorf("fetched more than the configuration: %q", h.requests)
	}
	mustFail(t, c, "nobody/model", "no such model or needs HF_TOKEN")
}

func TestEnvironment(t *testing.T) {
	home := t.TempDir()
	for _, name := range []string{"HF_HOME", "HF_HUB_CACHE", "HUGGINGFACE_HUB_CACHE", "XDG_CACHE_HOME"} {
		t.Setenv(name, "")
	}
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	// Each variable overrides those before it.
	for _, c := range [][3]string{
		{"HF_HOME", "", ".cache/huggingface/hub"},
		{"XDG_CACHE_HOME", "~/x", "x/huggingface/hub"},
		{"HF_HOME", "~/h", "h/hub"},
		{"HF_HUB_CACHE", "~/c", "c"},
	} {
		t.Setenv(c[0], c[1])
		if got, want := FromEnvironment().Cache, filepath.Join(home, c[2]); got != want {
			t.Errorf("with %s the cache is %s, want %s", c[0], got, want)
		}
	}
}

func TestTokenVariables(t *testing.T) {
	home := t.TempDir()
	if err := os.WriteFile(filepath.Join(home, "token"), []byte("saved\r\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"HF_TOKEN", "HUGGING_FACE_HUB_TOKEN", "HF_TOKEN_PATH", "HF_HUB_DISABLE_IMPLICIT_TOKEN"} {
		t.Setenv(name, "")
	}
	// Each variable overrides those before it.
	for _, c := range [][3]string{
		{"HF_HOME", home, "saved"},
		{"HUGGING_FACE_HUB_TOKEN", "older\n", "older"},
		{"HF_TOKEN", "newer", "newer"},
		{"HF_HUB_DISABLE_IMPLICIT_TOKEN", "1", ""},
	} {
		t.Setenv(c[0], c[1])
		if got := FromEnvironment().Token; got != c[2] {
			t.Errorf("with %s the token is %q, want %q", c[0], got, c[2])
		}
	}
}
