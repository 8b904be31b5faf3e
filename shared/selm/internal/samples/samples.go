// Package samples makes the awkward messages that round trips are tested on.
package samples

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"lmcipher/shared/gpt"
	"lmcipher/shared/kernel"
)

// A Kind makes messages of one kind, of at least n bytes.
type Kind struct {
	Name string
	make func(rng *rand.Rand, n int) []byte
}

// Make returns a message of exactly n bytes.
func (k Kind) Make(rng *rand.Rand, n int) []byte { return k.make(rng, n+1)[:n] }

const (
	prose = "It was late in the autumn when the ferry stopped running, and the island was left to itself. " +
		"Nobody minded much. The shop kept its hours, the school kept its seven pupils, and the doctor, " +
		"who had meant to leave in the spring, found that she had planted onions. \"They'll want lifting " +
		"in August,\" she said, as though that settled it; and it did.\n\n"
	code = "func (q *queue) pop() (int, bool) {\n\tif len(q.items) == 0 {\n\t\treturn 0, false\n\t}\n" +
		"\tx := q.items[0] // oldest\n\tq.items = q.items[1:]\n\treturn x, true\n}\n\n" +
		"for i, row in enumerate(rows):\r\n        totals[row[\"id\"]] += 0.5 * (i % 7)\r\n"
	cjk = "渡し船が止まると、島は静かになった。医者は春に去るつもりだったが、玉ねぎを植えてしまった。" +
		"渡船停航以后，岛上安静下来。医生本想春天离开，却种下了洋葱。나룻배가 끊기자 섬은 조용해졌다."
)

// Kinds lists every kind. The model is the one whose least likely text is wanted.
func Kinds(model *gpt.Model) []Kind {
	return []Kind{
		{"prose", excerpt(prose)},
		{"code", excerpt(code)},
		{"CJK", excerpt(cjk)},
		{"binary", executable},
		{"CSV", func(rng *rand.Rand, n int) []byte {
			return bytes.Repeat(fmt.Appendf(nil, "%d,%.1f,ok\n", rng.IntN(100), rng.Float64()), n)
		}},
		{"random bytes", random},
		{"two symbols", func(rng *rand.Rand, n int) []byte { return over(rng, n, []string{"01", "ab", "\x00\xff"}[rng.IntN(3)]) }},
		{"four symbols", func(rng *rand.Rand, n int) []byte { return over(rng, n, "ACGT") }},
		{"broken run", func(rng *rand.Rand, n int) []byte { return brokenLate(rng, n, 1) }},
		{"broken period", func(rng *rand.Rand, n int) []byte { return brokenLate(rng, n, 2+rng.IntN(7)) }},
		{"least likely", func(rng *rand.Rand, n int) []byte { return leastLikely(model, rng, n) }},
	}
}

func excerpt(text string) func(*rand.Rand, int) []byte {
	return func(rng *rand.Rand, n int) []byte {
		return []byte(strings.Repeat(text, n/len(text)+2)[rng.IntN(len(text)):])
	}
}

func random(rng *rand.Rand, n int) []byte {
	b := make([]byte, n)
	for i := range b {
		b[i] = byte(rng.Uint32())
	}
	return b
}

func over(rng *rand.Rand, n int, symbols string) []byte {
	b := random(rng, n)
	for i := range b {
		b[i] = symbols[int(b[i])%len(symbols)]
	}
	return b
}

// executable mixes what programs are made of: padding, tables of addresses, and noise.
func executable(rng *rand.Rand, n int) (b []byte) {
	for address := uint64(0x401000); len(b) < n; {
		b = append(b, make([]byte, rng.IntN(40))...)
		for range rng.IntN(6) {
			address += uint64(16 * rng.IntN(9))
			b = binary.LittleEndian.AppendUint64(b, address)
		}
		b = append(b, random(rng, rng.IntN(20))...)
	}
	return b
}

// brokenLate repeats a period, and changes one byte near the end of every 64.
func brokenLate(rng *rand.Rand, n, period int) []byte {
	b := bytes.Repeat(random(rng, period), n)[:n]
	for end := 64; end < n+64; end += 64 {
		b[max(min(end, n-1)-1-rng.IntN(4), 0)] ^= byte(1 + rng.IntN(255))
	}
	return b
}

// leastLikely starts every 64 bytes at a random token, and then takes the token that the model expects least.
func leastLikely(model *gpt.Model, rng *rand.Rand, n int) (b []byte) {
	decoder := gpt.Pass{Threads: kernel.AllThreads()}
	var cache gpt.Cache
	var logits kernel.Mat
	next := func(token int32) int32 {
		model.Logits(decoder.Threads, &logits, decoder.Step(model.Weights, []*gpt.Cache{&cache}, []int32{token}).Hidden)
		return int32(slices.Index(logits.Data, slices.Min(logits.Data)))
	}
	for len(b) < n {
		end := min(len(b)+64, len(b)+model.Context-1, n)
		cache.Reset()
		next(model.Start)
		for token := rng.Int32N(256); len(b) < end; token = next(token) {
			b = append(b, model.Tokenizer.Piece(token)...)
		}
		b = b[:end]
	}
	return b
}
