package selm

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"lmcipher/shared/backend"
	"lmcipher/shared/backend/cpu"
	"lmcipher/shared/envelope"
	"lmcipher/shared/gpt"
	"lmcipher/shared/kernel"
	"lmcipher/shared/models/tiny"
	"lmcipher/shared/selm/internal/samples"
)

var testKey = envelope.Key{1, 2, 3, 4}

func onTiny() backend.Backend { return cpu.New(tiny.Model(), kernel.AllThreads()) }

func encrypt(t *testing.T, b backend.Backend, secret envelope.Secret, text []byte, o Options) []byte {
	t.Helper()
	var out bytes.Buffer
	if _, err := Encrypt(t.Context(), &out, bytes.NewReader(text), secret, b, o); err != nil {
		t.Fatalf("encrypting %q: %v", text, err)
	}
	return out.Bytes()
}

func decrypt(t *testing.T, b backend.Backend, secret envelope.Secret, ciphertext []byte) ([]byte, error) {
	reader, err := envelope.NewReader(bytes.NewReader(ciphertext))
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	err = Decrypt(t.Context(), &out, reader, secret, Using(b), nil)
	return out.Bytes(), err
}

// roundTrips tries each kind of message at each length in turn, n in all. The
// ciphertext must be at most ratio times the message plus 512 bytes.
func roundTrips(t *testing.T, b backend.Backend, o Options, lengths []int, n int, ratio float64) {
	source := rand.NewChaCha8([32]byte{1})
	rng, kinds, sizes := rand.New(source), samples.Kinds(b.Model()), map[int]int{}
	var total, last Stats
	o.Salt, o.Progress = source, func(s Stats) { last = s }
	for i := range n {
		kind, length := kinds[i%len(kinds)], lengths[i/len(kinds)%len(lengths)]
		text := kind.Make(rng, length)
		last = Stats{}
		ciphertext := encrypt(t, b, testKey, text, o)
		total.Chunks, total.Steps, total.Retries = total.Chunks+last.Chunks, total.Steps+last.Steps, total.Retries+last.Retries
		if got, err := decrypt(t, b, testKey, ciphertext); err != nil || !bytes.Equal(got, text) {
			t.Fatalf("%s: %q came back as %q, %v", kind.Name, text, got, err)
		}
		if size, ok := sizes[length]; ok && size != len(ciphertext) || float64(len(ciphertext)) > ratio*float64(length)+512 {
			t.Fatalf("%s: %d bytes gave %d; another message of that length gave %d", kind.Name, length, len(ciphertext), size)
		}
		sizes[length] = len(ciphertext)
	}
	t.Logf("%d round trips: %d chunks, %d steps, %d retries", n, total.Chunks, total.Steps, total.Retries)
}

var trips = flag.Int("trips", 330, "round trips with the default settings")

func TestRoundTrips(t *testing.T) {
	lengths := []int{0, 1, 2, 63, 64, 65, 127, 128, 129, 500}
	for i := range 260 {
		lengths = append(lengths, i*97%260) // every length below 260, scattered
	}
	roundTrips(t, onTiny(), Options{}, lengths, *trips, 2.6)
}

func TestRoundTripsTuningAll(t *testing.T) {
	roundTrips(t, onTiny(), Options{Tune: envelope.TuneAll}, []int{0, 1, 128, 129}, 44, 20)
}

func TestRoundTripsAtAGroupsEdge(t *testing.T) {
	b, rng := onTiny(), rand.New(rand.NewPCG(1, 1))
	for i, n := range []int{16383, 16384, 16385} {
		text := samples.Kinds(b.Model())[3+i].Make(rng, n)
		if got, err := decrypt(t, b, testKey, encrypt(t, b, testKey, text, Options{})); err != nil || !bytes.Equal(got, text) {
			t.Errorf("%d bytes came back as %d, %v", n, len(got), err)
		}
	}
}

func TestAModelWithAShortContextAndNoTraining(t *testing.T) {
	c := tiny.Model().Config
	c.Context, c.Width, c.Heads, c.Tied = 10, 12, 3, false
	b := cpu.New(&gpt.Model{Weights: gpt.RandomWeights(c, 1), Tokenizer: gpt.NumberTokenizer(256)}, 2)
	roundTrips(t, b, Options{}, []int{9, 10, 35}, 30, 5)
	roundTrips(t, b, Options{Tune: envelope.TuneAll}, []int{21}, 10, 40)
}

// tampering changes each θ before it is recited.
type tampering struct {
	backend.Backend
	change func(backend.Recital)
}

func (b tampering) Recite(ctx context.Context, recitals []backend.Recital) ([][]byte, error) {
	for _, r := range recitals {
		b.change(r)
	}
	return b.Backend.Recite(ctx, recitals)
}

func TestTuningAllNeedsTheBackbonesCoordinates(t *testing.T) {
	ciphertext := encrypt(t, onTiny(), testKey, []byte(sentence+sentence), Options{Tune: envelope.TuneAll, Salt: rand.NewChaCha8([32]byte{})})
	withoutBackbone := tampering{onTiny(), func(r backend.Recital) { clear(r.Theta[r.Space.Head.Dim():]) }}
	if got, err := decrypt(t, withoutBackbone, testKey, ciphertext); !errors.Is(err, envelope.ErrDigest) || len(got) > 0 {
		t.Errorf("released %q, %v", got, err)
	}
}

func TestEachCiphertextIsFresh(t *testing.T) {
	first, second := encrypt(t, onTiny(), testKey, []byte(sentence), Options{}), encrypt(t, onTiny(), testKey, []byte(sentence), Options{})
	if tail := first[len(first)-100:]; slices.ContainsFunc(slices.Collect(slices.Chunk(tail, 10)), func(run []byte) bool { return bytes.Contains(second, run) }) {
		t.Error("two ciphertexts of one message share bytes")
	}
}

func TestTooSmallADimensionWritesNothing(t *testing.T) {
	var out bytes.Buffer
	stats, err := Encrypt(t.Context(), &out, strings.NewReader(strings.Repeat(sentence, 20)), testKey, onTiny(), Options{Dim: 64})
	if !errors.Is(err, ErrNoFit) || out.Len() > 0 {
		t.Errorf("wrote %d bytes, %v", out.Len(), err)
	}
	if stats.Retries > 80 {
		t.Errorf("%d attempts before giving up", stats.Retries)
	}
}

func TestAFailingSourceIsNotTheEndOfTheMessage(t *testing.T) {
	src := io.MultiReader(strings.NewReader(sentence), iotest.ErrReader(io.ErrUnexpectedEOF))
	if _, err := Encrypt(t.Context(), io.Discard, src, testKey, onTiny(), Options{}); !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("got %v", err)
	}
}

func TestStreamsAndStopsWhenCancelled(t *testing.T) {
	b := cpu.New(tiny.Model(), 1)
	batch := b.Batch(false) * 64
	// A batch is written once its last retry has fitted. The salts decide
	// whether it needs one, and both cases must occur.
	seen := map[bool]bool{}
	for salt := byte(0); len(seen) < 2; salt++ {
		if salt == 100 {
			t.Fatalf("retried: only %v", seen)
		}
		ctx, cancel := context.WithCancel(t.Context())
		o := Options{Set: map[string]float64{"group": 2}, Salt: rand.NewChaCha8([32]byte{salt}), Progress: func(s Stats) {
			if s.Bytes >= int64(batch) {
				cancel()
			}
		}}
		var out bytes.Buffer
		endless := rand.NewChaCha8([32]byte{})
		stats, err := Encrypt(ctx, &out, endless, testKey, b, o)
		if !errors.Is(err, context.Canceled) {
			t.Fatalf("salt %d: got %v", salt, err)
		}
		if got, err := decrypt(t, onTiny(), testKey, out.Bytes()); len(got) != batch || !errors.Is(err, envelope.ErrDamaged) {
			t.Errorf("salt %d: the unfinished ciphertext gave %d bytes, %v", salt, len(got), err)
		}
		seen[stats.Retries > 0] = true
	}
}

func TestNoModelIsOpenedForAForgery(t *testing.T) {
	ciphertext := encrypt(t, onTiny(), testKey, []byte(sentence), Options{})
	for _, at := range []int{70, len(ciphertext) - 30} { // the model's ID, and θ
		forged := slices.Clone(ciphertext)
		forged[at] ^= 1
		reader, err := envelope.NewReader(bytes.NewReader(forged))
		if err != nil {
			t.Fatal(err)
		}
		open := func(envelope.Params) (backend.Backend, error) {
			t.Errorf("byte %d: the model was opened", at)
			return onTiny(), nil
		}
		if err := Decrypt(t.Context(), io.Discard, reader, testKey, open, nil); err == nil {
			t.Errorf("byte %d: no error", at)
		}
	}
}
