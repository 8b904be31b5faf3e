package hub

import (
	"bytes"
	"encoding/json"
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"lmcipher/shared/gpt"
	"lmcipher/shared/models/tiny"
)

func TestRevisions(t *testing.T) {
	for revision, sent := range map[string]string{"main": "main", "v1.0": "v1.0", "refs/pr/3": "refs%2Fpr%2F3", commit[:7]: commit[:7]} {
		h, c := start(t)
		mustLoad(t, c, "me/model@"+revision)
		ref, _ := os.ReadFile(filepath.Join(c.Cache, "models--me--model", "refs", revision))
		if string(ref) != commit || !strings.Contains(h.requests[0], "/resolve/"+sent+"/") {
			t.Errorf("@%s: the ref is %q, after %q", revision, ref, h.requests[0])
		}
		h.intercept = func(w http.ResponseWriter, _ *http.Request) bool { w.WriteHeader(http.StatusBadGateway); return true }
		mustLoad(t, c, "me/model@"+revision)
		c.Offline = true
		mustLoad(t, c, "me/model@"+revision)
	}
	_, c := start(t)
	mustFail(t, c, "me/model@gone", "no such branch, tag or commit as gone")
}

func TestAMovedBranchIsFollowedAndItsBlobsReused(t *testing.T) {
	h, c := start(t)
	mustLoad(t, c, "me/model")
	h.commit = strings.Repeat("cd", 20)
	mustLoad(t, c, "me/model") // with no revision named, the cached commit stands
	h.intercept = func(_ http.ResponseWriter, r *http.Request) bool {
		if r.Method != http.MethodHead {
			t.Errorf("fetched %s again", r.URL)
		}
		return false
	}
	if model, err := c.Load(t.Context(), "me/model@main"); err != nil || model.Name != "me/model@"+h.commit {
		t.Errorf("got %v, %v", model, err)
	}
}

// addTokenizerFile gives the repository a tokenizer.json in which two tokens have
// changed places, and returns the ID that the model has with that vocabulary.
func addTokenizerFile(t *testing.T, h *fakeHub) [32]byte {
	var vocab map[string]int
	if err := json.Unmarshal(h.files[gpt.VocabFile], &vocab); err != nil {
		t.Fatal(err)
	}
	vocab["a"], vocab["b"] = vocab["b"], vocab["a"]
	h.files[gpt.TokenizerFile], _ = json.Marshal(map[string]any{"model": map[string]any{"vocab": vocab}})
	model, err := gpt.Load(func(name string) ([]byte, error) {
		if data, ok := h.files[name]; ok && name != gpt.VocabFile {
			return data, nil
		}
		return nil, os.ErrNotExist
	})
	if err != nil || model.ID() == tiny.Model().ID() {
		t.Fatal("no second ID: ", err)
	}
	return model.ID()
}

func TestTheIDDoesNotDependOnWhatIsCached(t *testing.T) {
	h, c := start(t)
	other := addTokenizerFile(t, h)
	mustLoad(t, c, "me/model")
	mustOpen := func(id [32]byte) {
		t.Helper()
		if model, err := c.LoadFor(t.Context(), "me/model", id[:8]); err != nil || model.ID() != id {
			t.Errorf("a ciphertext for %x would not open: %v", id[:4], err)
		}
	}
	mustOpen(other)
	mustOpen(tiny.Model().ID())
	if all, err := c.LoadAll(t.Context(), "me/model"); err != nil || len(all) != 2 {
		t.Errorf("%d readings, %v", len(all), err)
	}

	snapshot := c.repository("me/model", commit).snapshot()
	if err := errors.Join(os.Remove(filepath.Join(snapshot, gpt.VocabFile)), os.Remove(filepath.Join(snapshot, gpt.MergesFile))); err != nil {
		t.Fatal(err)
	}
	c.Offline = true
	mustFail(t, c, "me/model", "no record of vocab.json")
	mustOpen(other)
	c.Offline = false
	mustLoad(t, c, "me/model")

	if err := os.Remove(filepath.Join(snapshot, gpt.TokenizerFile)); err != nil {
		t.Fatal(err)
	}
	c.Offline = true
	mustLoad(t, c, "me/model")
	c.Offline = false
	mustOpen(other)
}

func TestAbsentFilesAreRemembered(t *testing.T) {
	h, c := start(t)
	id := addTokenizerFile(t, h)
	delete(h.files, gpt.VocabFile)
	for _, c.Offline = range []bool{false, true} {
		if model, err := c.Load(t.Context(), "me/model"); err != nil || model.ID() != id {
			t.Fatalf("offline %v: %v", c.Offline, err)
		}
	}
	if !exists(filepath.Join(c.Cache, "models--me--model", ".no_exist", commit, gpt.VocabFile)) {
		t.Error("huggingface_hub would not find the record")
	}
}

func TestAnUnsupportedTokenizerIsRefusedBeforeTheWeights(t *testing.T) {
	h, c := start(t)
	addTokenizerFile(t, h)
	h.files[gpt.TokenizerFile] = bytes.Replace(h.files[gpt.TokenizerFile], []byte("{"), []byte(`{"pre_tokenizer": {"type": "Whitespace"},`), 1)
	mustFail(t, c, "me/model", `"Whitespace" is not supported`)
	if slices.ContainsFunc(h.requests, func(r string) bool { return strings.Contains(r, gpt.WeightsFile) }) {
		t.Errorf("requests: %q", h.requests)
	}
}
