package tokenizer

import (
	"encoding/json"
	"fmt"
	"strings"

	"lmcipher/shared/gpt/internal/unsupported"
)

// Vocabulary files spell each byte as one visible character: itself where
// Latin-1 has one, and otherwise the next free code point from 256.
var runeOf, byteOf = func() (runes [256]rune, bytes map[rune]byte) {
	bytes = map[rune]byte{}
	spare := rune(256)
	for b := range rune(256) {
		runes[b] = b
		if b <= ' ' || b >= 0x7f && b <= 0xa0 || b == 0xad {
			runes[b] = spare
			spare++
		}
		bytes[runes[b]] = byte(b)
	}
	return runes, bytes
}()

func spell(piece []byte) string {
	var s strings.Builder
	for _, b := range piece {
		s.WriteRune(runeOf[b])
	}
	return s.String()
}

// unspell returns nil for a token that is not spelled in bytes, as an added special one may not be.
func unspell(s string) []byte {
	piece := make([]byte, 0, len(s))
	for _, r := range s {
		b, ok := byteOf[r]
		if !ok {
			return nil
		}
		piece = append(piece, b)
	}
	return piece
}

// A rule is two tokens to merge. tokenizer.json writes it as "a b" or as ["a", "b"].
type rule [2]string

func parseRule(line string) rule {
	left, right, _ := strings.Cut(line, " ")
	return rule{left, right}
}

func (r *rule) UnmarshalJSON(data []byte) error {
	if data[0] == '[' {
		return json.Unmarshal(data, (*[2]string)(r))
	}
	var line string
	err := json.Unmarshal(data, &line)
	*r = parseRule(line)
	return err
}

type vocabulary struct {
	Tokens map[string]int32 `json:"vocab"`
	Rules  []rule           `json:"merges"`
}

// tokenizer checks the vocabulary against a model with size outputs. Tokens
// that the model has no output for are left out.
func (v vocabulary) tokenizer(size int) (*Tokenizer, error) {
	t := &Tokenizer{pieces: make([][]byte, size), merges: make(map[pair]merge, len(v.Rules)), splitters: gpt2Splitters}
	taken := make([]bool, size)
	for s, token := range v.Tokens {
		if token < 0 || int(token) >= size {
			delete(v.Tokens, s)
			continue
		}
		if taken[token] {
			return nil, fmt.Errorf("the vocabulary gives id %d to two tokens", token)
		}
		t.pieces[token], taken[token] = unspell(s), true
	}
	t.rules = make([]pair, 0, len(v.Rules))
	merged := make([]int32, 0, len(v.Rules)) // the token that each rule makes
	for _, r := range v.Rules {
		left, hasLeft := v.Tokens[r[0]]
		right, hasRight := v.Tokens[r[1]]
		both, hasBoth := v.Tokens[r[0]+r[1]]
		if !hasLeft || !hasRight || !hasBoth {
			return nil, fmt.Errorf("the merge of %q and %q needs a token that the vocabulary lacks", r[0], r[1])
		}
		merged = append(merged, both)
		t.rules = append(t.rules, pair{left, right})
	}
	var missing []byte
	for b, r := range runeOf {
		token, ok := v.Tokens[string(r)]
		switch {
		case ok:
			t.single[b] = token
		case b >= ' ' && b <= '~':
			return nil, unsupported.Errorf("the vocabulary is not byte-level: it has no token for byte %#02x", b)
		default:
			missing = append(missing, byte(b))
		}
	}
	merged, err := t.reassign(missing, merged)
	for rank, rule := range t.rules {
		t.merges[rule] = merge{int32(rank), merged[rank]}
	}
	return t, err
}
