package selmstudy

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode"

	encoding "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"lmcipher/native/internal/experiment"
	"lmcipher/shared/gpt"
	"lmcipher/shared/selm"
	"lmcipher/shared/text"
)

// Domains lists the built-in kinds of message.
func Domains() []string { return []string{"prose", "technical", "random-words", "random-bytes"} }

// A message is a text to encrypt, under a name that is safe in paths and tables.
type message struct {
	name string
	text []byte
}

// MarshalJSON gives the name and hash that identify the message in an experiment's settings.
func (m message) MarshalJSON() ([]byte, error) {
	return json.Marshal(fmt.Sprintf("%s sha256:%x", m.name, sha256.Sum256(m.text)))
}

// builtInMessage returns the i-th message of a built-in domain, longer than any that can be asked for.
func builtInMessage(r experiment.Run, domain string, i int) message {
	m := message{name: fmt.Sprintf("%s-%d", domain, i)}
	rng := rand.New(r.Random(m.name))
	var next func() string
	switch domain {
	case "random-bytes":
		// The paper's are code points below 256 in UTF-8, not raw bytes.
		next = func() string { return string(rng.Int32N(256)) }
	case "random-words":
		words := strings.FieldsFunc(experiment.Prose+experiment.Technical, func(c rune) bool { return !unicode.IsLetter(c) })
		slices.Sort(words)
		words = slices.Compact(words)
		next = func() string { return words[rng.IntN(len(words))] + " " }
	default:
		sentences := strings.SplitAfter(map[string]string{"prose": experiment.Prose, "technical": experiment.Technical}[domain], ". ")
		// Steps of the golden ratio spread any number of messages evenly.
		at := int(float64(i) * 0.618034 * float64(len(sentences)))
		next = func() string { at++; return sentences[at%len(sentences)] }
	}
	for len(m.text) <= selm.PaperLimit {
		m.text = append(m.text, next()...)
	}
	return m
}

var unsafeInName = regexp.MustCompile(`[^\pL\pN_-]+`)

func safeName(s string) string {
	return cmp.Or(strings.Trim(unsafeInName.ReplaceAllString(s, "_"), "_"), "_")
}

// readMessages reads a file, or each file in a folder, up to just past the paper's limit.
// Text becomes UTF-8 with line feeds, so that no result is owed to how a file was saved.
func readMessages(path string) ([]message, error) {
	paths := []string{path}
	if entries, err := os.ReadDir(path); err == nil {
		paths = nil
		for _, e := range entries {
			if !e.IsDir() && !strings.HasPrefix(e.Name(), ".") {
				paths = append(paths, filepath.Join(path, e.Name()))
			}
		}
		if len(paths) == 0 {
			return nil, fmt.Errorf("the folder %s has no message files", path)
		}
	}
	messages := make([]message, len(paths))
	for i, path := range paths {
		file, err := os.Open(path)
		if err != nil {
			return nil, fmt.Errorf("message file: %w", err)
		}
		// CRLF to LF can halve a text, so twice the limit is read to tell whether it is too long.
		data, err := io.ReadAll(io.LimitReader(transform.NewReader(file, encoding.BOMOverride(transform.Nop)), 2*(selm.PaperLimit+1)))
		_ = file.Close()
		if err != nil {
			return nil, err
		}
		if bytes.IndexByte(data, 0) < 0 { // binary data has no lines
			data = []byte(text.LineFeeds(string(data)))
		}
		data = data[:min(len(data), selm.PaperLimit+1)]
		if len(data) == 0 {
			return nil, fmt.Errorf("the message file %s is empty", path)
		}
		messages[i] = message{safeName(strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))), data}
	}
	return messages, nil
}

// cut returns the start of the message that has exactly n tokens, or for 0 all of it.
func (m message) cut(model *gpt.Model, n int) (message, error) {
	tokenizer := model.Tokenizer
	if n > 0 {
		tokens := tokenizer.Encode(m.text)
		if len(tokens) < n {
			return m, fmt.Errorf("the message %s has %d tokens within the limit of %d bytes, and %d were asked for", m.name, len(tokens), selm.PaperLimit, n)
		}
		// A word that is cut can be tokenised differently, so nearby ends are tried, on each side in turn.
		const mostSteps = 32 // which reach 16 bytes each way, the length of a long word
		end := len(tokenizer.Decode(tokens[:n]))
		for step := 0; len(tokenizer.Encode(m.text[:end])) != n; step++ {
			end += (step + 1) * (1 - 2*(step%2))
			if step > mostSteps || end < 1 || end > len(m.text) {
				return m, fmt.Errorf("the message %s cannot be cut to exactly %d tokens", m.name, n)
			}
		}
		m.text = m.text[:end]
	}
	if len(m.text) > selm.PaperLimit {
		return m, fmt.Errorf("the message %s is longer than the limit of %d bytes; cut it with --length", m.name, selm.PaperLimit)
	}
	return m, nil
}
