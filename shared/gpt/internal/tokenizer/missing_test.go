package tokenizer

import (
	"bytes"
	"slices"
	"strings"
	"testing"
)

// lacking returns a vocabulary with no token for some bytes. After the other
// bytes come a special token, and then the tokens of the merges.
func lacking(missing string) vocabulary {
	v := vocabulary{Tokens: map[string]int32{}}
	add := func(piece string) { v.Tokens[spell([]byte(piece))] = int32(len(v.Tokens)) }
	for b := range 256 {
		if strings.IndexByte(missing, byte(b)) < 0 {
			add(string([]byte{byte(b)}))
		}
	}
	add("<end>")
	for _, r := range [][2]string{{"a", "b"}, {"\r", "\r"}, {"c", "d"}, {"ab", "e"}} {
		add(r[0] + r[1])
		v.Rules = append(v.Rules, rule{spell([]byte(r[0])), spell([]byte(r[1]))})
	}
	return v
}

func TestMissingBytesTakeTheLeastUsefulTokens(t *testing.T) {
	const missing = "\x04\xc0\xf5\xfe\xff\x06"
	// As more bytes are missing, these lose their tokens one by one.
	lost := []string{"\r\r", "<end>", "abe", "cd", "ab"}
	for n := range len(lost) + 1 {
		v := lacking(missing[:n])
		tokenizer, err := v.tokenizer(len(v.Tokens))
		if err != nil {
			t.Fatal(err)
		}
		for i, piece := range lost {
			if kept := slices.ContainsFunc(tokenizer.pieces, func(p []byte) bool { return string(p) == piece }); kept != (i >= n) {
				t.Errorf("with %d bytes missing, %q kept its token: %v", n, piece, kept)
			}
		}
		text := []byte("abe cd\r\r<end>" + missing + "ab" + missing[:n] + "e")
		if tokens := tokenizer.Encode(text); !bytes.Equal(tokenizer.Decode(tokens), text) || len(tokens) > len(text) {
			t.Errorf("with %d bytes missing, the text came back as %q", n, tokenizer.Decode(tokens))
		}
	}
	v := lacking(missing)
	if _, err := v.tokenizer(len(v.Tokens)); err == nil || !strings.Contains(err.Error(), "none to spare") {
		t.Errorf("with more bytes missing than there are tokens, got %v", err)
	}
}
