package tokenizer

import (
	"encoding/json"
	"errors"
	"fmt"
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
		splitters, err := parsePretokenizer([]byte(pretokenizer))
		if got := split(text, splitters); err != nil || !slices.Equal(got, strings.Split(want, "|")) {
			t.Errorf("%s: got %q, %v", pretokenizer, got, err)
		}
	}
}

func splitStage(pattern, behavior string) []byte {
	quoted, _ := json.Marshal(pattern)
	return []byte(strings.Replace(fmt.Sprintf(splitByPattern, quoted), "Isolated", behavior, 1))
}

// These too are the words of pre_tokenize_str.
func TestPatternsSplitAsTokenizersDoes(t *testing.T) {
	const text = "I'LL pay\u00a0\u00a0٣45!!\r\n\u3000 x  "
	for pattern, want := range map[string]string{
		`(?i:'s|'ll)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+`: "I|'LL| pay|\u00a0|\u00a0|٣|4|5|!!\r\n|\u3000| x|  ",
		`\d{1,2}`: "I'LL pay\u00a0\u00a0|٣4|5|!!\r\n\u3000 x  ",
		`\S+`:     "I'LL| |pay|\u00a0\u00a0|٣45!!|\r\n\u3000 |x|  ",
	} {
		splitters, err := parsePretokenizer(splitStage(pattern, "Isolated"))
		if got := split(text, splitters); err != nil || !slices.Equal(got, strings.Split(want, "|")) {
			t.Errorf("%s: got %q, %v", pattern, got, err)
		}
	}
}

func TestPatternsThatWouldBeMisreadAreRefused(t *testing.T) {
	for _, pattern := range []string{`\w+`, `a(?=b)`, `\p{L}++`, `^a`, `a$`, `[a-z&&[^b]]`, `a*`, `(?m:.)`, `a{,2}`, `[\S]`, ``} {
		if _, err := parsePretokenizer(splitStage(pattern, "Isolated")); !errors.Is(err, errors.ErrUnsupported) {
			t.Errorf("%s: got %v", pattern, err)
		}
	}
	if _, err := parsePretokenizer(splitStage("a", "Removed")); err == nil || !strings.Contains(err.Error(), `"Removed"`) {
		t.Errorf("got %v", err)
	}
}
