package compact

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"lmcipher/shared/backend/subspace"
	"lmcipher/shared/envelope"
	"lmcipher/shared/kernel"
)

// change follows docs/format.md word for word, and returns what a record adds to the logit of token v at step t.
func change(seed subspace.Seed, r envelope.Record, t, v int) (sum float64) {
	sign := func(s subspace.Stream, columns, i, j int) float64 {
		return 1 - 2*float64(s.Word(uint32(i*((columns+31)/32)+j/32))>>(j%32)&1)
	}
	features, flips := seed.Stream(0), seed.Stream(1)
	for i, q := range r.Theta {
		j := int(q % 32)
		sum += (1 - 2*float64(q/128)) * sign(features, r.Length, 4*i+int(q/32%4), t) * sign(flips, 32, t, j) * sign(subspace.Stream{}, 32, v, j)
	}
	return math.Pow(2, float64(r.Gain)/16-2) / math.Sqrt(float64(len(r.Theta))) * sum
}

func biased(seed subspace.Seed, r envelope.Record, logits kernel.Mat) (out kernel.Mat) {
	out.Set(logits)
	one.MatMulAdd(out, kernel.View(biasOf(seed, r), r.Length, rank), subspace.NewCodes(logits.Cols).Mat)
	return out
}

func TestTheBiasIsTheFormats(t *testing.T) {
	r := envelope.Record{Length: 40, Gain: 50}
	for q := range 256 {
		r.Theta = append(r.Theta, byte(q*37))
	}
	got := biased(subspace.Seed{7}, r, kernel.NewMat(r.Length, 300))
	for i, x := range got.Data {
		if want := change(subspace.Seed{7}, r, i/300, i%300); !(math.Abs(float64(x)-want) < 1e-5) {
			t.Fatalf("step %d, token %d: the change is %g, not %g", i/300, i%300, x, want)
		}
	}
	// docs/format.md quotes these.
	r = envelope.Record{Length: 40, Gain: 48, Theta: []byte{0x00, 0x25, 0x9f, 0xff}}
	var changes []float64
	for v := range 8 {
		changes = append(changes, change(subspace.Seed{}, r, 33, 100+v))
	}
	if want := []float64{4, 0, 4, 2, -2, 0, 2, 0}; !slices.Equal(changes, want) || (subspace.Codes{}).Of(1) != 0x2fef5c8f {
		t.Errorf("the changes are %v, and token 1 has the code %#x", changes, subspace.Codes{}.Of(1))
	}
}

// randomChunk returns logits of about 4 bits a token, and tokens that are drawn from them.
func randomChunk(n, vocab int) (kernel.Mat, []int32) {
	rng, logits, tokens := rand.New(rand.NewPCG(1, 1)), kernel.NewMat(n, vocab), make([]int32, n)
	for t := range tokens {
		best := math.Inf(-1)
		for v := range vocab {
			logit := 4 * rng.NormFloat64()
			if drawn := logit - math.Log(rng.ExpFloat64()); drawn > best {
				best, tokens[t] = drawn, int32(v)
			}
			logits.Row(t)[v] = float32(logit)
		}
	}
	return logits, tokens
}

func fit(t *testing.T, logits kernel.Mat, tokens []int32, threads kernel.Threads) (envelope.Record, bool) {
	e, s := &encoder{effort: effort{ratio: 1.5, growth: 0.05, maxSteps: 60}}, new(search)
	s.start(e.effort, subspace.NewCodes(logits.Cols), subspace.Seed{1}, tokens, logits, threads)
	r, bias := e.fit(t.Context(), s)
	return r, bias != nil
}

func TestEveryTokenLeadsTheWholeVocabularyByTheMargin(t *testing.T) {
	// The second vocabulary has several tiles and a ragged last one, as a large model's has.
	for _, vocab := range []int{2, 5000} {
		logits, tokens := randomChunk(150, vocab)
		r, ok := fit(t, logits, tokens, 1)
		if !ok {
			t.Fatalf("a vocabulary of %d does not fit", vocab)
		}
		scores := biased(subspace.Seed{1}, r, logits)
		for i, token := range tokens {
			row := scores.Row(i)
			if lead := row[token] - max(kernel.Max(row[:token]), kernel.Max(row[token+1:])); !(lead > 0.0499) {
				t.Errorf("of %d, token %d leads by %g", vocab, i, lead)
			}
		}
		if again, _ := fit(t, logits, tokens, 3); !slices.Equal(again.Theta, r.Theta) {
			t.Errorf("of %d, θ depends on the threads", vocab)
		}
	}
}

func TestTextThatTheModelRecitesNeedsNoTheta(t *testing.T) {
	logits, tokens := randomChunk(50, 300)
	for i, token := range tokens {
		logits.Row(i)[token] = kernel.Max(logits.Row(i)) + 0.1
	}
	if r, ok := fit(t, logits, tokens, 1); !ok || len(r.Theta) > 0 {
		t.Errorf("θ has %d bytes, %v", len(r.Theta), ok)
	}
}

func TestAFewSurprisesAmongCertainTokensFit(t *testing.T) {
	for _, lead := range []float32{10, 10_000} {
		for _, gap := range []float32{1, 30, 1000} {
			for _, surprises := range []int{1, 2, 5, 9} {
				logits, tokens := randomChunk(50, 300)
				for i, token := range tokens {
					top := kernel.Max(logits.Row(i))
					if logits.Row(i)[token] = top + lead; i < surprises {
						logits.Row(i)[token] = top - gap
					}
				}
				if r, ok := fit(t, logits, tokens, 1); !ok || len(r.Theta) > 2*len(tokens)+20 {
					t.Errorf("%d tokens %g logits behind, and the rest %g ahead: θ has %d bytes, %v", surprises, gap, lead, len(r.Theta), ok)
				}
			}
		}
	}
}

// This is what a large model makes of a run that breaks: it is sure of every
// token but one, which it finds less likely than all its vocabulary.
func TestATokenFarBehindTheWholeVocabularyStaysCheap(t *testing.T) {
	logits, tokens := randomChunk(64, 20_000)
	kernel.Affine(logits.Data, logits.Data, 0.4, 0)
	for i, token := range tokens {
		logits.Row(i)[token] = 17
	}
	logits.Row(30)[tokens[30]] = -14
	if r, ok := fit(t, logits, tokens, 1); !ok || len(r.Theta) > 3*len(tokens) {
		t.Errorf("θ has %d bytes, %v", len(r.Theta), ok)
	}
}

func TestLogitsThatAreNotNumbersDoNotFit(t *testing.T) {
	for _, bad := range []float64{math.NaN(), math.Inf(1)} {
		logits, tokens := randomChunk(20, 300)
		logits.Row(3)[(tokens[3]+1)%300] = float32(bad)
		if _, ok := fit(t, logits, tokens, 1); ok {
			t.Errorf("a logit of %v was accepted", bad)
		}
	}
}
