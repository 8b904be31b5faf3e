package hub

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A Client holds the settings of the Hub and its cache.
type Client struct {
	Endpoint string
	// Cache is empty if there is no folder for one.
	Cache, Token string
	Offline      bool
	// Timeout is the longest wait for the next byte.
	Timeout time.Duration
	// Backoff is the wait before a failed request is first tried again. Later waits
	// double, up to eight times this, unless the Hub names a time.
	Backoff time.Duration
	// Retrying, if set, is told of each such wait and its cause.
	Retrying func(cause error, wait time.Duration)
	// Progress, if set, is called when a download starts, with -1 for an unknown
	// size. What it returns is told the bytes so far, and then -1 at the end.
	Progress func(file string, size int64) func(done int)
}

// FromEnvironment reads the variables that huggingface_hub does.
func FromEnvironment() *Client {
	home, _ := os.UserHomeDir()
	under := func(dir string, names ...string) string {
		if dir == "" {
			return ""
		}
		return filepath.Join(append([]string{dir}, names...)...)
	}
	path := func(variable string) string {
		p := os.ExpandEnv(os.Getenv(variable))
		if rest, ok := strings.CutPrefix(p, "~/"); ok {
			return under(home, rest)
		}
		return p
	}
	isSet := func(value string) bool {
		return slices.Contains([]string{"1", "ON", "YES", "TRUE"}, strings.ToUpper(value))
	}

	root := cmp.Or(path("HF_HOME"), under(cmp.Or(path("XDG_CACHE_HOME"), under(home, ".cache")), "huggingface"))
	c := &Client{
		Endpoint: strings.TrimRight(cmp.Or(os.Getenv("HF_ENDPOINT"), "https://huggingface.co"), "/"),
		Cache:    cmp.Or(path("HF_HUB_CACHE"), path("HUGGINGFACE_HUB_CACHE"), under(root, "hub")),
		Offline:  isSet(cmp.Or(os.Getenv("HF_HUB_OFFLINE"), os.Getenv("TRANSFORMERS_OFFLINE"))),
		Timeout:  30 * time.Second,
		Backoff:  time.Second,
	}
	if seconds, err := strconv.ParseInt(os.Getenv("HF_HUB_DOWNLOAD_TIMEOUT"), 10, 32); err == nil && seconds > 0 {
		c.Timeout = time.Duration(seconds) * time.Second
	}
	if !isSet(os.Getenv("HF_HUB_DISABLE_IMPLICIT_TOKEN")) {
		saved, _ := os.ReadFile(cmp.Or(path("HF_TOKEN_PATH"), under(root, "token")))
		clean := func(token string) string {
			return strings.TrimSpace(strings.NewReplacer("\r", "", "\n", "").Replace(token))
		}
		c.Token = cmp.Or(clean(cmp.Or(os.Getenv("HF_TOKEN"), os.Getenv("HUGGING_FACE_HUB_TOKEN"))), clean(string(saved)))
	}
	return c
}
