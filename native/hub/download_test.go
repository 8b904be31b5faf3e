package hub

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"lmcipher/shared/gpt"
)

// cutAfter sends at most n bytes of each answer, and notes the ranges asked for.
func cutAfter(n int, ranges *[]string) func(http.ResponseWriter, *http.Request, []byte) {
	return func(w http.ResponseWriter, r *http.Request, data []byte) {
		*ranges = append(*ranges, r.Header.Get("Range"))
		whole := httptest.NewRecorder()
		http.ServeContent(whole, r, "", time.Time{}, bytes.NewReader(data))
		for name, values := range whole.Header() {
			w.Header()[name] = values
		}
		w.WriteHeader(whole.Code)
		_, _ = w.Write(whole.Body.Next(n))
	}
}

func TestACutDownloadResumes(t *testing.T) {
	h, c := start(t)
	var ranges []string
	h.sendWeights = cutAfter(100_000, &ranges) // more cuts than retries, but each gains ground
	mustLoad(t, c, "me/model")
	want := []string{""}
	for at := 100_000; at < len(h.files[gpt.WeightsFile]); at += 100_000 {
		want = append(want, fmt.Sprintf("bytes=%d-", at))
	}
	if !slices.Equal(ranges, want) {
		t.Errorf("asked for %q", ranges)
	}
}

func TestTheNextRunResumes(t *testing.T) {
	for _, damaged := range []bool{false, true} {
		h, c := start(t)
		var ranges []string
		h.sendWeights = func(w http.ResponseWriter, r *http.Request, data []byte) {
			if r.Header.Get("Range") != "" {
				w.WriteHeader(http.StatusBadGateway)
			} else if cut := cutAfter(70_000, &ranges); damaged {
				cut(w, r, make([]byte, len(data)))
			} else {
				cut(w, r, data)
			}
		}
		mustFail(t, c, "me/model", "502 Bad Gateway")
		ranges, h.sendWeights = nil, cutAfter(1<<30, &ranges)
		mustLoad(t, c, "me/model")
		want := []string{"bytes=70000-"}
		if damaged {
			want = append(want, "")
		}
		if !slices.Equal(ranges, want) {
			t.Errorf("damaged %v: asked for %q", damaged, ranges)
		}
	}
}

func TestAServerThatIgnoresRangesStartsAgain(t *testing.T) {
	h, c := start(t)
	first := true
	h.sendWeights = func(w http.ResponseWriter, _ *http.Request, data []byte) {
		if first {
			first, data = false, data[:50_000]
		}
		_, _ = w.Write(data)
	}
	mustLoad(t, c, "me/model")
}

func TestRetriesWaitAsTold(t *testing.T) {
	h, c := start(t)
	answers := []func(http.ResponseWriter){
		func(w http.ResponseWriter) { w.WriteHeader(http.StatusServiceUnavailable) },
		func(w http.ResponseWriter) { w.WriteHeader(http.StatusServiceUnavailable) },
		func(w http.ResponseWriter) {
			w.Header().Set("Retry-After", "1")
			w.WriteHeader(http.StatusTooManyRequests)
		},
	}
	h.intercept = func(w http.ResponseWriter, _ *http.Request) bool {
		if len(answers) == 0 {
			return false
		}
		answers[0](w)
		answers = answers[1:]
		return true
	}
	var waits []time.Duration
	c.Backoff, c.Retrying = time.Millisecond, func(_ error, wait time.Duration) { waits = append(waits, wait) }
	mustLoad(t, c, "me/model")
	if !slices.Equal(waits, []time.Duration{time.Millisecond, 2 * time.Millisecond, time.Second}) {
		t.Errorf("waited %v", waits)
	}
}

func TestRefusalsAreExplained(t *testing.T) {
	for _, c := range []struct {
		status   int
		headers  map[string]string
		want     string
		requests int
	}{
		{403, map[string]string{"X-Error-Code": "GatedRepo", "X-Error-Message": "Ask first."}, `the model is gated`, 1},
		{404, map[string]string{"X-Error-Code": "RepoNotFound"}, "no such model", 1},
		{404, map[string]string{"X-Error-Code": "RevisionNotFound"}, "no such branch, tag or commit as main", 1},
		{404, nil, "has no config.json for me/model at revision main", 1},
		{401, map[string]string{"X-Error-Message": "Invalid credentials in Authorization header"}, "refused the token", 1},
		{403, map[string]string{"X-Error-Message": "Disabled\u009b2J"}, `403 Forbidden: "Disabled\u009b2J"`, 1},
		{429, map[string]string{"RateLimit": `"resolvers";r=0;t=3600`}, "try again in 1h", 1},
		{500, nil, "500 Internal Server Error", 1 + maxRetries},
	} {
		h, client := start(t)
		h.intercept = func(w http.ResponseWriter, _ *http.Request) bool {
			for name, value := range c.headers {
				w.Header().Set(name, value)
			}
			w.WriteHeader(c.status)
			return true
		}
		if mustFail(t, client, "me/model", c.want); len(h.requests) != c.requests {
			t.Errorf("%s: %d requests", c.want, len(h.requests))
		}
	}
}

func TestTheTokenGoesToTheHubAlone(t *testing.T) {
	h, c := start(t)
	otherPort := httptest.NewServer(h)
	defer otherPort.Close()
	h.storage, c.Token = otherPort.URL, "sesame"
	mustLoad(t, c, "me/model")
	if !slices.Contains(h.requests, "/storage/model.safetensors ") {
		t.Errorf("requests: %q", h.requests)
	}
	for _, r := range h.requests {
		if strings.HasPrefix(r, "/me/") != strings.HasSuffix(r, "sesame") {
			t.Errorf("request %q", r)
		}
	}
}
