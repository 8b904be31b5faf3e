package selm

import (
	"bytes"
	"context"
	"errors"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"lmcipher/shared/backend"
	"lmcipher/shared/backend/cpu"
	"lmcipher/shared/envelope"
	"lmcipher/shared/gpt"
	"lmcipher/shared/kernel"
	"lmcipher/shared/models/tiny"
	"lmcipher/shared/selm/internal/samples"
)

func compactWith(set map[string]float64) Options {
	return Options{Variant: envelope.Compact, Set: set, Salt: rand.NewChaCha8([32]byte{})}
}

// compactRoundTrips tries each kind of message at each length in turn, n in all.
// No ciphertext may be more than 5% larger than the default's of that length.
func compactRoundTrips(t *testing.T, b backend.Backend, lengths []int, n int) {
	o, rng, kinds := compactWith(nil), rand.New(rand.NewPCG(1, 1)), samples.Kinds(b.Model())
	_, usual, err := Options{}.encoder(b.Model())
	if err != nil {
		t.Fatal(err)
	}
	worst := 0.0
	for i := range n {
		kind, length := kinds[i%len(kinds)], lengths[i/len(kinds)%len(lengths)]
		text := kind.Make(rng, length)
		ciphertext := encrypt(t, b, testKey, text, o)
		if got, err := decrypt(t, b, testKey, ciphertext); err != nil || !bytes.Equal(got, text) {
			t.Fatalf("%s: %q came back as %q, %v", kind.Name, text, got, err)
		}
		usualSize := 127 + 36 // the header, and one group's framing
		for _, chunk := range usual.Chunks(length) {
			usualSize += 1 + (usual.Dim(chunk)+7)/8
		}
		if worst = max(worst, float64(len(ciphertext))/float64(usualSize)); worst > 1.05 {
			t.Fatalf("%s: %d bytes gave %d, and the default gives %d", kind.Name, length, len(ciphertext), usualSize)
		}
	}
	t.Logf("%d round trips; the largest ciphertext was %.2f of the default's", n, worst)
}

func TestCompactRoundTrips(t *testing.T) {
	lengths := []int{0, 1, 63, 64, 65, 127, 128, 129, 1000}
	for i := range 260 {
		lengths = append(lengths, i*97%260) // every length below 260, scattered
	}
	compactRoundTrips(t, onTiny(), lengths, *trips)
}

// The shortest messages have the fewest bytes of θ, and so the least room for luck.
func TestCompactRoundTripsOfAFewBytes(t *testing.T) {
	compactRoundTrips(t, onTiny(), []int{1, 2, 3, 4, 5, 7}, 6**trips)
}

func TestCompactOnAModelWithAShortContextAndNoTraining(t *testing.T) {
	c := tiny.Model().Config
	c.Context, c.Width, c.Heads, c.Tied = 10, 12, 3, false
	compactRoundTrips(t, cpu.New(&gpt.Model{Weights: gpt.RandomWeights(c, 1), Tokenizer: gpt.NumberTokenizer(256)}, 2), []int{9, 10, 35}, 33)
}

func prose(n int) []byte {
	return samples.Kinds(tiny.Model())[0].Make(rand.New(rand.NewPCG(1, 1)), n)
}

func readThetas(t *testing.T, ciphertext []byte) (all []backend.Recital) {
	src, err := envelope.NewReader(bytes.NewReader(ciphertext))
	if err == nil {
		err = ReadThetas(src, testKey, Using(onTiny()), func(r backend.Recital) error {
			all = append(all, r)
			return nil
		})
	}
	if err != nil {
		t.Fatal(err)
	}
	return all
}

func TestCompactThetaFollowsTheCrossEntropy(t *testing.T) {
	text := prose(4096)
	tokens, costs, err := Surprisal(t.Context(), onTiny(), text, 0)
	if err != nil || !bytes.Equal(tiny.Model().Tokenizer.Decode(tokens), text) || len(costs) != len(tokens) {
		t.Fatalf("%d tokens have %d costs, %v", len(tokens), len(costs), err)
	}
	var entropy, thetaBits float64
	for _, bits := range costs {
		entropy += bits
	}
	ciphertext := encrypt(t, onTiny(), testKey, text, compactWith(nil))
	for _, r := range readThetas(t, ciphertext) {
		thetaBits += 8 * float64(kernel.Dot(r.Theta, r.Theta)) // a byte for each entry that is not 0
	}
	if ratio := thetaBits / entropy; ratio < 1 || ratio > 1.75 || len(ciphertext) > len(text)*55/100 {
		t.Errorf("θ has %.2f of the cross-entropy, in a ciphertext of %d bytes", ratio, len(ciphertext))
	}
}

func TestSurprisalIsTheModelsLoss(t *testing.T) {
	model, text := tiny.Model(), prose(100)
	_, costs, err := Surprisal(t.Context(), onTiny(), text, 50)
	if err != nil {
		t.Fatal(err)
	}
	for i, half := range slices.Collect(slices.Chunk(text, 50)) {
		var got float64
		for _, bits := range costs[50*i:][:50] {
			got += bits
		}
		want := new(gpt.Pass).Loss(model.Weights, nil, [][]int32{append([]int32{model.Start}, model.Tokenizer.Encode(half)...)}) * 50 / math.Ln2
		if !(math.Abs(got-want) < 0.01) {
			t.Errorf("chunk %d costs %g bits, not %g", i, got, want)
		}
	}
}

func TestReadThetasGivesWhatRecites(t *testing.T) {
	text := prose(70)
	for _, o := range []Options{{}, {Variant: envelope.Original, Dim: 3000}, compactWith(map[string]float64{"chunk": 20, "group": 2})} {
		texts, err := onTiny().Recite(t.Context(), readThetas(t, encrypt(t, onTiny(), testKey, text, o)))
		if got := slices.Concat(texts...); !bytes.Equal(got, text) || err != nil {
			t.Errorf("%v: got %q, %v", o.Variant, got, err)
		}
	}
}

func TestCompactAtAGroupsEdge(t *testing.T) {
	for _, n := range []int{63, 64, 65, 128, 200} {
		text := prose(n)
		ciphertext := encrypt(t, onTiny(), testKey, text, compactWith(map[string]float64{"chunk": 32, "group": 2}))
		if got, err := decrypt(t, onTiny(), testKey, ciphertext); !bytes.Equal(got, text) || err != nil {
			t.Errorf("%d bytes came back as %q, %v", n, got, err)
		}
	}
}

func TestCompactStreamsAndStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	text, o := prose(3<<16), compactWith(map[string]float64{"ratio": 2})
	o.Progress = func(s Stats) {
		if s.Bytes >= 1<<16 {
			cancel()
		}
	}
	var out bytes.Buffer
	src := bytes.NewReader(text)
	if _, err := Encrypt(ctx, &out, src, testKey, onTiny(), o); !errors.Is(err, context.Canceled) || src.Len() < 1<<16 || out.Len() < 1<<14 {
		t.Errorf("wrote %d bytes and left %d unread, %v", out.Len(), src.Len(), err)
	}
	if got, err := decrypt(t, onTiny(), testKey, out.Bytes()); !bytes.HasPrefix(text, got) || !errors.Is(err, envelope.ErrDamaged) {
		t.Errorf("the unfinished ciphertext gave %d bytes, %v", len(got), err)
	}
}

func TestCompactEnlargesAThetaThatIsTooSmall(t *testing.T) {
	var mu sync.Mutex
	var accepted []Step
	o := compactWith(map[string]float64{"ratio": 0.5})
	o.Trace = func(s Step) {
		mu.Lock()
		defer mu.Unlock()
		if s.Accepted {
			accepted = append(accepted, s)
		}
	}
	var out bytes.Buffer
	stats, err := Encrypt(t.Context(), &out, bytes.NewReader(prose(60)), testKey, onTiny(), o)
	if err != nil || stats.Retries == 0 || stats.Bytes != 60 || len(accepted) != 1 {
		t.Fatalf("%+v with %d acceptances, %v", stats, len(accepted), err)
	}
	if s := accepted[0]; s.Attempt != int(stats.Retries) || s.Wrong > 0 || s.Margin < 0.049 {
		t.Errorf("attempt %d was accepted with the margin %g", s.Attempt, s.Margin)
	}
	o.Trace, o.Salt = nil, rand.NewChaCha8([32]byte{})
	if !bytes.Equal(encrypt(t, onTiny(), testKey, prose(60), o), out.Bytes()) {
		t.Error("tracing changed the ciphertext")
	}
}

func TestCompactRefuses(t *testing.T) {
	for want, o := range map[string]Options{
		"its own dimensions":    {Variant: envelope.Compact, Dim: 1000},
		"only the output layer": {Variant: envelope.Compact, Tune: envelope.TuneAll},
		"model's context":       compactWith(map[string]float64{"chunk": 129}),
		"does not fit":          compactWith(map[string]float64{"gain": 0.25, "max-steps": 5}),
	} {
		if _, err := Encrypt(t.Context(), io.Discard, strings.NewReader("\xfe\x01"), testKey, onTiny(), o); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestAGuessAtCompactIsBabble(t *testing.T) {
	text := prose(200)
	ciphertext := encrypt(t, onTiny(), testKey, text, compactWith(nil))
	if got, err := guess(t, ciphertext, wrongSeed, 50); err != nil || len(got) != 50 || bytes.Contains(text, got[:10]) {
		t.Errorf("got %q, %v", got, err)
	}
	if bits, err := Intercept(bytes.NewReader(ciphertext)); err != nil || len(bits) != 8*(len(ciphertext)-72) {
		t.Errorf("%d bits were intercepted from %d bytes, %v", len(bits), len(ciphertext), err)
	}
}
