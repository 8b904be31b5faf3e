package tokenizer

import (
	"bytes"
	"slices"

	"lmcipher/shared/gpt/internal/unsupported"
)

// reassign gives each missing byte a token that had another meaning, so that any
// bytes can be encoded in one token each. It takes first the tokens that only damaged
// text has; then those that encode no text, such as special ones; and only then the
// rarest of the rest. The first kind go to the lowest bytes, which are the commonest,
// because the model was trained on them and can tell them apart. docs/format.md
// fixes the order, since a model's ID covers the result.
//
// merged has the token that each rule makes. Rules that make or use a reassigned
// token are removed, from t and from the merged that is returned.
func (t *Tokenizer) reassign(missing []byte, merged []int32) ([]int32, error) {
	if len(missing) == 0 {
		return merged, nil
	}
	isMerged := make([]bool, len(t.pieces))
	for _, token := range merged {
		isMerged[token] = true
	}
	var unused, damaged, ordinary []int32
	for token, piece := range t.pieces {
		switch {
		case len(piece) == 1:
		case !isMerged[token]:
			unused = append(unused, int32(token))
		case bytes.Contains(piece, []byte("\uFFFD")) || bytes.Contains(piece, []byte("\r\r")):
			damaged = append(damaged, int32(token))
		default:
			ordinary = append(ordinary, int32(token))
		}
	}
	slices.Reverse(ordinary)
	spare := slices.Concat(damaged, unused, ordinary)
	if len(spare) < len(missing) {
		return merged, unsupported.Errorf("the vocabulary has no token for byte %#02x, and none to spare", missing[len(spare)])
	}
	taken := make([]bool, len(t.pieces))
	for i, b := range missing {
		t.single[b], t.pieces[spare[i]], taken[spare[i]] = spare[i], []byte{b}, true
	}
	kept := 0
	for rank, rule := range t.rules {
		if !taken[rule[0]] && !taken[rule[1]] && !taken[merged[rank]] {
			t.rules[kept], merged[kept] = rule, merged[rank]
			kept++
		}
	}
	t.rules = t.rules[:kept]
	return merged[:kept], nil
}
