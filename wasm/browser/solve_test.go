package main

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestReadingAPuzzleNeedsNoModel(t *testing.T) {
	h := new(testHost)
	l, _ := ask[layout](t, h, "readPuzzle", solveArgs{Text: "Qeb hbv fp ebob.", Hints: []string{"QEB=the"}}, nil)
	if want := (symbol{Name: "B", Text: "b", Count: 4, Given: "e"}); l.Symbols[0] != want || len(l.Symbols) != 8 {
		t.Errorf("the symbols are %v", l.Symbols)
	}
	if h.languages != nil {
		t.Errorf("it loaded %v", h.languages)
	}
}

func TestAHugeProgramIsRefused(t *testing.T) {
	args := `{"text": "Gur pbssrr vf va gur oyhr gva, oruvaq gur sybhe naq gur fhtne.", "language": "en", "exact": true, "program": true}`
	c := call{host: new(testHost)}
	if _, _, err := c.run("solve", []byte(args)); err == nil || !strings.Contains(err.Error(), "limit of 64 MB") {
		t.Errorf("got %v", err)
	}
}

type slowHost struct{ testHost }

func (h *slowHost) language(code string) ([]byte, error) {
	time.Sleep(time.Minute)
	return h.testHost.language(code)
}

func TestADownloadDoesNotUseUpTheTimeLimit(t *testing.T) {
	delete(languages, "la")
	// On this clock only the download takes time.
	synctest.Test(t, func(t *testing.T) {
		s, _ := ask[solution](t, new(slowHost), "solve", solveArgs{Text: "Tnyyvn rfg bzavf qvivfn va cnegrf gerf", Language: "la", Timeout: 2}, nil)
		if s.Result.TimedOut || s.Result.Plaintext != "Gallia est omnis divisa in partes tres" {
			t.Errorf("got %q; timed out: %v", s.Result.Plaintext, s.Result.TimedOut)
		}
	})
}
