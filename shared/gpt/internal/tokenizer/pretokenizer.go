package tokenizer

import (
	"bytes"
	"encoding/json"
	"slices"
	"unicode"
	"unicode/utf8"

	"lmcipher/shared/gpt/internal/unsupported"
)

// A splitter is one stage of a pre-tokenizer. It returns the length in bytes of
// the first word of a text that is not empty.
type splitter func(text []byte) int

var gpt2Splitters = []splitter{wordLength}

// A stage is a pre-tokenizer as tokenizer.json writes it.
type stage struct {
	Type             string
	Stages           []stage `json:"pretokenizers"`
	UseRegex         *bool   `json:"use_regex"`
	IndividualDigits bool    `json:"individual_digits"`
	Pattern          struct{ Regex, String string }
	Behavior         string
	Invert           bool
}

// parsePretokenizer returns the splitters that a pre_tokenizer asks for. It does
// not apply add_prefix_space, which changes the text.
func parsePretokenizer(data json.RawMessage) ([]splitter, error) {
	var root *stage
	if len(data) > 0 {
		if err := json.Unmarshal(data, &root); err != nil {
			return nil, err
		}
	}
	if root == nil {
		return gpt2Splitters, nil
	}
	stages := root.flatten()
	var splitters []splitter
	for _, s := range stages {
		switch s.Type {
		case "ByteLevel":
			if s.UseRegex == nil || *s.UseRegex {
				splitters = append(splitters, wordLength)
			}
		case "Digits":
			splitters = append(splitters, s.digitsLength)
		case "Split":
			split, err := s.patternSplitter()
			if err != nil {
				return nil, err
			}
			splitters = append(splitters, split)
		default:
			return nil, unsupported.Errorf("the pre_tokenizer %q is not supported; ByteLevel, Digits and Split are", s.Type)
		}
	}
	// A stage after ByteLevel would see the stand-ins for bytes, not the text.
	if i := slices.IndexFunc(stages, func(s stage) bool { return s.Type == "ByteLevel" }); i < 0 || i < len(stages)-1 {
		return nil, unsupported.Errorf("the pre_tokenizer must have one ByteLevel, at its end")
	}
	return splitters, nil
}

func (s stage) flatten() (stages []stage) {
	if s.Type != "Sequence" {
		return []stage{s}
	}
	for _, inner := range s.Stages {
		stages = append(stages, inner.flatten()...)
	}
	return stages
}

// digitsLength parts digits from all else, and from each other if the stage says so.
func (s stage) digitsLength(text []byte) int {
	first, n := classify(text)
	if first == number && s.IndividualDigits {
		return n
	}
	for n < len(text) {
		c, size := classify(text[n:])
		if (c == number) != (first == number) {
			break
		}
		n += size
	}
	return n
}

type class int

const (
	other class = iota
	letter
	number
	space
)

// classify returns the class and size of text's first character. A byte that is
// not valid UTF-8 is a character of its own, of class other.
func classify(text []byte) (class, int) {
	r, size := utf8.DecodeRune(text)
	switch {
	case unicode.IsLetter(r):
		return letter, size
	case unicode.IsNumber(r):
		return number, size
	case unicode.IsSpace(r):
		return space, size
	}
	return other, size
}

var contractions = bytes.Fields([]byte("'s 't 're 've 'm 'll 'd"))

// wordLength returns the length of the first word of text, by GPT-2's rule: a
// contraction, or an optional space and a run of one class, or a run of white
// space that leaves its last character to the word that follows. Go's regexp
// has no look-ahead for that last case.
func wordLength(text []byte) int {
	for _, c := range contractions {
		if bytes.HasPrefix(text, c) {
			return len(c)
		}
	}
	n, last := 0, 0
	if text[0] == ' ' && len(text) > 1 {
		n = 1
	}
	kind, _ := classify(text[n:])
	for n < len(text) {
		c, size := classify(text[n:])
		if c != kind {
			break
		}
		last, n = n, n+size
	}
	if kind == space && n < len(text) && last > 0 {
		return last
	}
	return n
}
