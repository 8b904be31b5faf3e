// Package endpoint decrypts over HTTP. New returns the handler that both
// "lmcipher serve" and the Cloudflare Worker run; docs/edge.md describes its
// requests and answers.
//
// The handler bounds its own memory and work, but has no timer and opens no
// connection. TLS and time-outs are for the server around it: it gives up on a
// request when the request's context ends.
package endpoint

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"time"

	"lmcipher/shared/envelope"
	"lmcipher/shared/gpt"
)

// The paths that the handler answers.
const (
	DecryptPath = "/v1/decrypt"
	HealthPath  = "/healthz"
)

// Config describes a deployment. Decryption is off unless it has both a key and a token.
type Config struct {
	// Keys are all tried, so that an old one can overlap with its successor.
	Keys []envelope.Key
	// Token is the bearer token, of at least 32 visible ASCII characters. White
	// space around it is ignored.
	Token string
	// Models are the only ones that a ciphertext can use.
	Models []Model
	// Origins are the sites, such as "https://example.com", whose pages may call the
	// handler from a browser. There are no wildcards, and a page still needs the token.
	Origins []string
	// Jobs is how many requests are decrypted at once; the default is 2.
	Jobs int
	// Requests is how many are held at once, whether arriving, waiting, being
	// decrypted or being answered; the default is 64. One more gets status 429.
	Requests int
	// Observe, if set, is told of each request to DecryptPath. It is called concurrently.
	Observe func(Outcome)
}

// A Model is a loaded model and the work that a request may ask of it.
type Model struct {
	*gpt.Model
	// MaxMessage is the longest message, in bytes.
	MaxMessage int
}

// An Outcome is what is safe to log about a request. Nothing in it comes from the client.
type Outcome struct {
	Status int
	// Code is the "error" of the answer, or empty on success.
	Code    string
	Elapsed time.Duration
}

// LongestMessage is the most that MaxMessage can be, in bytes, since a request is held in memory.
const LongestMessage = 128 << 20

type handler struct {
	on      bool
	keys    []envelope.Key
	token   token
	models  []Model
	maxBody int64
	// These are semaphores. A request holds a slot in requests from before its body
	// is read, and one in jobs only while the model runs, so that a slow client
	// cannot keep the processor idle.
	requests, jobs chan struct{}
	observe        func(Outcome)
	// Handler is route, behind the check of origins.
	http.Handler
}

// On reports whether c turns decryption on.
func (c Config) On() bool { return len(c.Keys) > 0 && trim(c.Token) != "" }

// Check reports what is unsafe or incomplete in c. Its errors quote no secret.
func (c Config) Check() error {
	for _, m := range c.Models {
		if m.MaxMessage < 1 || m.MaxMessage > LongestMessage {
			return fmt.Errorf("the longest message is %d bytes, outside 1 to %d", m.MaxMessage, LongestMessage)
		}
	}
	if _, err := normaliseOrigins(c.Origins); err != nil {
		return err
	}
	switch {
	case c.Jobs < 0 || c.Requests < 0:
		return errors.New("the numbers of jobs and requests cannot be negative")
	case slices.Contains(c.Keys, envelope.Key{}):
		return errors.New("a key is all zeros")
	case c.On() && len(c.Models) == 0:
		return errors.New("there is no model to decrypt with")
	}
	return checkToken(trim(c.Token))
}

// New returns the handler, or the error of c.Check.
func New(c Config) (http.Handler, error) {
	if err := c.Check(); err != nil {
		return nil, err
	}
	h := &handler{
		on: c.On(), keys: slices.Clone(c.Keys), token: hashToken(c.Token), observe: c.Observe,
		requests: make(chan struct{}, cmp.Or(c.Requests, 64)), jobs: make(chan struct{}, cmp.Or(c.Jobs, 2)),
	}
	for _, m := range c.Models {
		h.models, h.maxBody = append(h.models, m), max(h.maxBody, maxBody(m.MaxMessage))
	}
	origins, _ := normaliseOrigins(c.Origins) // Check has passed them
	h.Handler = allowOrigins(origins, http.HandlerFunc(h.route))
	return h, nil
}

func (h *handler) route(w http.ResponseWriter, r *http.Request) {
	switch r.URL.Path {
	case DecryptPath:
		start, outcome := time.Now(), Outcome{Status: http.StatusOK}
		if refused := h.serveDecrypt(w, r); refused != nil {
			refused.send(w)
			outcome.Status, outcome.Code = refused.status, refused.Code
		}
		if outcome.Elapsed = time.Since(start); h.observe != nil {
			h.observe(outcome)
		}
	case HealthPath:
		if r.Method != http.MethodGet && r.Method != http.MethodHead {
			wrongMethod(w, "GET, HEAD").send(w)
			return
		}
		sendJSON(w, http.StatusOK, map[string]any{"status": "ok", "decrypt": h.on})
	default:
		refuse(http.StatusNotFound, "path", "the paths are %s and %s", DecryptPath, HealthPath).send(w)
	}
}

func (h *handler) serveDecrypt(w http.ResponseWriter, r *http.Request) *refusal {
	switch {
	case r.Method != http.MethodPost:
		return wrongMethod(w, "POST")
	case !h.on:
		return refuse(http.StatusServiceUnavailable, "off", "decryption is off: it needs both a key and a token")
	case !h.token.matches(r.Header):
		w.Header().Set("WWW-Authenticate", `Bearer realm="lmcipher"`)
		return refuse(http.StatusUnauthorized, "token", "send the right token, as in Authorization: Bearer TOKEN")
	case r.ContentLength > h.maxBody:
		return h.bodyTooLarge()
	}
	select {
	case h.requests <- struct{}{}:
		defer func() { <-h.requests }()
	default:
		w.Header().Set("Retry-After", "1")
		return refuse(http.StatusTooManyRequests, "busy", "too many requests are under way; try again")
	}
	ciphertext, refused := h.readBody(w, r)
	if refused != nil {
		return refused
	}
	message, refused := h.decrypt(r.Context(), ciphertext)
	if refused != nil {
		return refused
	}
	w.Header().Set("Content-Disposition", "attachment")
	send(w, http.StatusOK, "application/octet-stream", message)
	return nil
}

// send answers so that no cache keeps the body, and no browser runs it or lets another site embed it.
func send(w http.ResponseWriter, status int, contentType string, body []byte) {
	header := w.Header()
	header.Set("Content-Type", contentType)
	header.Set("Content-Length", strconv.Itoa(len(body)))
	header.Set("Cache-Control", "no-store")
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Content-Security-Policy", "default-src 'none'; sandbox")
	header.Set("Cross-Origin-Resource-Policy", "same-origin")
	w.WriteHeader(status)
	_, _ = w.Write(body) // a client that has gone cannot be told
}

func sendJSON(w http.ResponseWriter, status int, value any) {
	body, _ := json.Marshal(value) // cannot fail on strings and booleans
	send(w, status, "application/json", append(body, '\n'))
}
