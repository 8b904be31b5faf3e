package hub

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	// maxRetries is how often a request is tried again without receiving new bytes, as in huggingface_hub.
	maxRetries = 5
	// longestWait bounds the time that the Hub can ask us to wait. Its rate limits reset every five minutes.
	longestWait = 10 * time.Minute
)

var errNoRevision = errors.New("the repository has no such branch, tag or commit")

// A transientError is a failure that may pass. The Hub may have said when.
type transientError struct {
	error
	retryAfter time.Duration
}

func (e transientError) Unwrap() error { return e.error }

// retry calls attempt until it succeeds, fails for good, or has failed retries + 1
// times since it last made progress.
func (c *Client) retry(ctx context.Context, retries int, attempt func() (progressed bool, err error)) error {
	for failures := 0; ; failures++ {
		progressed, err := attempt()
		if progressed {
			failures = 0
		}
		transient, ok := errors.AsType[transientError](err)
		if !ok || failures >= retries || ctx.Err() != nil {
			return err
		}
		if transient.retryAfter > longestWait {
			return fmt.Errorf("%w; try again in %v", err, transient.retryAfter)
		}
		wait := cmp.Or(transient.retryAfter, c.Backoff<<min(failures, 3))
		if c.Retrying != nil {
			c.Retrying(err, wait)
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(wait):
		}
	}
}

// idleTimeout returns a context that ends unless alive is called within every Timeout.
func (c *Client) idleTimeout(parent context.Context) (ctx context.Context, alive, stop func()) {
	ctx, cancel := context.WithCancelCause(parent)
	timer := time.AfterFunc(c.Timeout, func() { cancel(fmt.Errorf("no data for %v", c.Timeout)) })
	return ctx, func() { timer.Reset(c.Timeout) }, func() { timer.Stop(); cancel(nil) }
}

var httpClient = http.Client{CheckRedirect: func(next *http.Request, via []*http.Request) error {
	// net/http would keep the token for another port, scheme or subdomain of the host.
	if origin(next.URL) != origin(via[0].URL) {
		next.Header.Del("Authorization")
	}
	switch {
	case next.Method == http.MethodHead && next.Response.StatusCode == http.StatusFound && next.Response.Header.Get("X-Linked-Etag") != "":
		// The Hub has described a large file, so the server that stores it need not be asked.
		return http.ErrUseLastResponse
	case len(via) >= 10:
		return errors.New("too many redirects")
	}
	return nil
}}

func origin(u *url.URL) [3]string {
	port := cmp.Or(u.Port(), map[string]string{"http": "80", "https": "443"}[u.Scheme])
	return [3]string{u.Scheme, strings.ToLower(u.Hostname()), port}
}

// request asks for a file from an offset on. The caller closes the body unless there is an error.
func (r *repository) request(ctx context.Context, method, name string, offset int64) (*http.Response, error) {
	c := r.client
	address := fmt.Sprintf("%s/%s/resolve/%s/%s", c.Endpoint, r.id, url.PathEscape(cmp.Or(r.commit, r.ref())), url.PathEscape(name))
	request, err := http.NewRequestWithContext(ctx, method, address, nil)
	if err != nil {
		return nil, err
	}
	// Sizes and offsets count the file's own bytes.
	request.Header.Set("Accept-Encoding", "identity")
	if offset > 0 {
		request.Header.Set("Range", fmt.Sprintf("bytes=%d-", offset))
	}
	if c.Token != "" {
		request.Header.Set("Authorization", "Bearer "+c.Token)
	}
	response, err := httpClient.Do(request)
	if err != nil {
		// The URL is left out, since that of a large file carries a signature.
		err = fmt.Errorf("%s is not in the cache, and its download from %s failed: %w", name, c.Endpoint, errors.Unwrap(err))
		if op, ok := errors.AsType[*net.OpError](err); ok && op.Op == "dial" && !r.reached {
			return nil, err // most likely there is no network, and waiting would not help
		}
		return nil, transientError{error: err}
	}
	r.reached = true
	if slices.Contains([]int{http.StatusOK, http.StatusPartialContent, http.StatusFound}, response.StatusCode) {
		return response, nil
	}
	_ = response.Body.Close()
	return response, r.refusal(response, name, method)
}

// transientStatuses are those that huggingface_hub tries again after.
var transientStatuses = []int{408, 429, 500, 502, 503, 504}

// refusal explains an answer that is not the file.
func (r *repository) refusal(response *http.Response, name, method string) error {
	code, message := response.Header.Get("X-Error-Code"), response.Header.Get("X-Error-Message")
	answer := fmt.Sprintf("%d %s", response.StatusCode, http.StatusText(response.StatusCode))
	if message != "" {
		answer += fmt.Sprintf(": %.300q", message)
	}
	hub := r.client.Endpoint
	switch status := response.StatusCode; {
	case code == "RevisionNotFound":
		return fmt.Errorf("%w as %s (%s)", errNoRevision, r.ref(), answer)
	case code == "GatedRepo":
		return fmt.Errorf("the model is gated: ask for access at %s/%s, and set HF_TOKEN (%s)", hub, r.id, answer)
	case message == "Invalid credentials in Authorization header":
		return fmt.Errorf("%s refused the token; check HF_TOKEN, or log in again (%s)", hub, answer)
	case code == "RepoNotFound" || status == http.StatusUnauthorized:
		// The Hub does not tell strangers whether a private repository exists.
		return fmt.Errorf("it is not a folder here, and %s has no such model or needs HF_TOKEN for it (%s)", hub, answer)
	case method == http.MethodHead && (code == "EntryNotFound" || code == "" && status == http.StatusNotFound):
		// A mirror may answer thus for an unknown repository or revision too, so both are named.
		return fmt.Errorf("%s has no %s for %s at revision %s: %w", hub, name, r.id, r.ref(), fs.ErrNotExist)
	}
	err := fmt.Errorf("downloading %s: %s answered %s", name, hub, answer)
	if slices.Contains(transientStatuses, response.StatusCode) {
		return transientError{err, retryAfter(response)}
	}
	return err
}

// spentRateLimit matches a RateLimit header with no requests left, and finds the seconds until it resets.
var spentRateLimit = lazyRegexp(`;\s*r\s*=\s*0\s*;\s*t\s*=\s*(\d+)`)

// retryAfter returns how long the server asks us to wait, or 0 if it does not say.
func retryAfter(response *http.Response) time.Duration {
	value := response.Header.Get("Retry-After")
	if limit := spentRateLimit().FindStringSubmatch(response.Header.Get("RateLimit")); limit != nil {
		value = limit[1]
	}
	if seconds, err := strconv.ParseUint(value, 10, 31); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if date, err := http.ParseTime(value); err == nil {
		return max(time.Until(date), 0)
	}
	return 0
}

// header looks back through redirects, any of which may describe the file.
func header(response *http.Response, name string) string {
	for ; response != nil; response = response.Request.Response {
		if value := response.Header.Get(name); value != "" {
			return value
		}
	}
	return ""
}
