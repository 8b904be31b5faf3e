package gpt

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"strings"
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

// readTokenizer takes the vocabulary from VocabFile and MergesFile if the folder
// has both, and the pre-tokenizer from TokenizerFile if it has that.
func readTokenizer(folder Folder, size int) (*Tokenizer, error) {
	v, vocabErr := readVocabAndMerges(folder)
	if vocabErr != nil && !errors.Is(vocabErr, fs.ErrNotExist) {
		return nil, vocabErr
	}
	data, err := folder.text(TokenizerFile)
	switch {
	case errors.Is(err, fs.ErrNotExist) && vocabErr == nil:
		return v.tokenizer(size)
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("%s, or %s with %s: %w", TokenizerFile, VocabFile, MergesFile, fs.ErrNotExist)
	case err != nil:
		return nil, err
	}
	splitters, err := parsePretokenizer(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", TokenizerFile, err)
	}
	if vocabErr != nil {
		if v, err = readTokenizerFile(folder); err != nil {
			return nil, err
		}
	}
	t, err := v.tokenizer(size)
	if err == nil {
		t.splitters = splitters
	}
	return t, err
}

// vocabularies returns a tokenizer for each sound vocabulary in the folder.
func vocabularies(folder Folder, size int) (found []*Tokenizer) {
	for _, read := range []func(Folder) (vocabulary, error){readVocabAndMerges, readTokenizerFile} {
		if v, err := read(folder); err == nil {
			if t, err := v.tokenizer(size); err == nil {
				found = append(found, t)
			}
		}
	}
	return found
}

func readTokenizerFile(folder Folder) (vocabulary, error) {
	data, err := folder.text(TokenizerFile)
	if err != nil {
		return vocabulary{}, err
	}
	var file struct{ Model vocabulary }
	if err := json.Unmarshal(data, &file); err != nil {
		return vocabulary{}, fmt.Errorf("%s is not a byte-pair tokenizer: %w", TokenizerFile, err)
	}
	return file.Model, nil
}

func readVocabAndMerges(folder Folder) (v vocabulary, err error) {
	data, err := folder.text(VocabFile)
	if err != nil {
		return v, err
	}
	if err := json.Unmarshal(data, &v.Tokens); err != nil {
		return v, fmt.Errorf("%s: %w", VocabFile, err)
	}
	if data, err = folder.text(MergesFile); err != nil {
		return v, err
	}
	for line := range strings.Lines(string(data)) {
		if line = strings.TrimRight(line, "\r\n"); line != "" && !strings.HasPrefix(line, "#version") {
			v.Rules = append(v.Rules, parseRule(line))
		}
	}
	return v, nil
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
	for b, r := range runeOf {
		token, ok := v.Tokens[string(r)]
		if !ok {
			return nil, fmt.Errorf("the vocabulary is not byte-level: it has no token for byte %#02x", b)
		}
		t.single[b] = token
	}
	for _, r := range v.Rules {
		left, hasLeft := v.Tokens[r[0]]
		right, hasRight := v.Tokens[r[1]]
		both, hasBoth := v.Tokens[r[0]+r[1]]
		if !hasLeft || !hasRight || !hasBoth {
			return nil, fmt.Errorf("the merge of %q and %q needs a token that the vocabulary lacks", r[0], r[1])
		}
		t.merges[pair{left, right}] = merge{int32(len(t.rules)), both}
		t.rules = append(t.rules, pair{left, right})
	}
	return t, nil
}

// marshal returns the contents of VocabFile and MergesFile.
func (t *Tokenizer) marshal() (vocab, merges []byte, err error) {
	tokens := map[string]int{}
	for token, piece := range t.pieces {
		if len(piece) > 0 {
			tokens[spell(piece)] = token
		}
	}
	merges = []byte("#version: 0.2\n")
	for _, r := range t.rules {
		merges = fmt.Appendf(merges, "%s %s\n", spell(t.pieces[r[0]]), spell(t.pieces[r[1]]))
	}
	vocab, err = json.Marshal(tokens)
	return vocab, merges, err
}
