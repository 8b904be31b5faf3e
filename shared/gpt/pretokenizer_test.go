package gpt

import (
	"slices"
	"strings"
	"testing"
)

func split(text string, splitters []splitter) (words []string) {
	if len(splitters) == 0 {
		return []string{text}
	}
	for text != "" {
		n := splitters[0]([]byte(text))
		words, text = append(words, split(text[:n], splitters[1:])...), text[n:]
	}
	return words
}

// The expected words are those of pre_tokenize_str in the tokenizers library.
func TestPretokenizersSplitAsTokenizersDoes(t *testing.T) {
	const text = "In 1984's  ½٣ x12\n\n 7 cats"
	for pretokenizer, want := range map[string]string{
		`{"type": "ByteLevel"}`:                     "In| 1984|'s| | ½٣| x|12|\n\n| 7| cats",
		`{"type": "ByteLevel", "use_regex": false}`: text,
		`{"type": "Sequence", "pretokenizers": [{"type": "Digits", "individual_digits": true}, {"type": "ByteLevel"}]}`: "In| |1|9|8|4|'s|  |½|٣| x|1|2|\n\n |7| cats",
		`{"type": "Sequence", "pretokenizers": [{"type": "Digits"}, {"type": "ByteLevel", "use_regex": false}]}`:        "In |1984|'s  |½٣| x|12|\n\n |7| cats",
	} {
		splitters, err := parsePretokenizer([]byte(`{"pre_tokenizer": ` + pretokenizer + `}`))
		if got := split(text, splitters); err != nil || !slices.Equal(got, strings.Split(want, "|")) {
			t.Errorf("%s: got %q, %v", pretokenizer, got, err)
		}
	}
}
