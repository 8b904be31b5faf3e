package envelope

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
)

var (
	testKey       = Key{1, 2, 3}
	compactParams = Params{Variant: Compact, ChunkTokens: 100, GroupChunks: 3, ModelID: [32]byte{1, 2, 3, 4, 5, 6, 7, 8, 9}, ModelName: "tiny"}
)

// sealCompact stores each chunk's bytes as its θ, so that no model is needed.
func sealCompact(t testing.TB, secret Secret, message []byte) []byte {
	t.Helper()
	var out bytes.Buffer
	w, err := NewWriter(&out, secret, compactParams, rand.NewChaCha8([32]byte{}))
	for more := true; more && err == nil; {
		group := message[:min(len(message), compactParams.GroupBytes())]
		var records []Record
		for chunk := range slices.Chunk(group, compactParams.ChunkTokens) {
			records = append(records, Record{Length: len(chunk), Gain: chunk[0], Theta: chunk})
		}
		err, more, message = w.WriteGroup(group, records), len(group) == compactParams.GroupBytes(), message[len(group):]
	}
	if err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func openCompact(secret Secret, src io.Reader) (message []byte, err error) {
	r, err := NewReader(src)
	if err == nil {
		err = r.Unlock(secret)
	}
	for err == nil {
		var g *Group
		if g, err = r.Next(); err != nil {
			break
		}
		var text []byte
		for _, record := range g.Records {
			text = append(text, record.Theta...)
		}
		if err = g.Verify(text); err == nil {
			message = append(message, text...)
		}
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return message, err
}

func noise(n int) []byte {
	b := make([]byte, n)
	_, _ = rand.NewChaCha8([32]byte{}).Read(b)
	return b
}

func isRefusal(err error) bool {
	return errors.Is(err, ErrFormat) || errors.Is(err, ErrKey) || errors.Is(err, ErrDamaged)
}

func TestPadmeMatchesItsDefinition(t *testing.T) {
	for size, want := range map[int64]int64{2: 2, 9: 10, 81: 88, 128: 128, 129: 144, 1025: 1088, 65537: 67584, 1<<32 + 1: 1<<32 + 1<<26} {
		if got := padme(size); got != want {
			t.Errorf("%d is padded to %d, not %d", size, got, want)
		}
	}
}

func TestFormat2OpensAtEveryEdgeAndHasAPaddedSize(t *testing.T) {
	lengths := []int{0, 1, 99, 100, 101, 299, 300, 301, 600, 1 << 20} // the last is padded by more than a segment
	for n := 14_900; n < 15_600; n += 3 {
		lengths = append(lengths, n) // the stream ends on both sides of a segment's end
	}
	for _, n := range lengths {
		message := noise(n)
		sealed := sealCompact(t, testKey, message)
		if got, err := openCompact(testKey, iotest.HalfReader(bytes.NewReader(sealed))); !bytes.Equal(got, message) || err != nil {
			t.Fatalf("%d bytes came back as %d, %v", n, len(got), err)
		}
		if size := int64(len(sealed)); padme(size) != size || size > int64(n)*6/5+116 {
			t.Fatalf("%d bytes took %d", n, size)
		}
	}
}

func TestPaddingAlwaysLeavesRoomForTheLastTag(t *testing.T) {
	// This header puts the first segment's end just before the Padmé size 17,408.
	for header := int64(985); header < 1015; header++ {
		w := segmentWriter{headerSize: header, pending: make([]byte, segmentSize-100)}
		stream := int64(len(w.pending)) + w.padding()
		if size := header + stream + 16*(stream/segmentSize+1); padme(size) != size || w.padding() < 0 {
			t.Errorf("after a header of %d, %d zeros give the size %d", header, w.padding(), size)
		}
	}
}

func TestFormat2NoticesEveryChange(t *testing.T) {
	message := noise(17_000)
	good := sealCompact(t, testKey, message)
	refused := func(what string, at int, data []byte) {
		if got, err := openCompact(testKey, bytes.NewReader(data)); !isRefusal(err) || len(got) == len(message) || !bytes.HasPrefix(message, got) {
			t.Errorf("%s at %d: released %d bytes, %v", what, at, len(got), err)
		}
	}
	const header = 76
	for i := range good {
		if edge := header + storedSegmentSize; i > 2*header && i%97 != 0 && (i < edge-20 || i > edge+20) && i < len(good)-20 {
			continue
		}
		refused("cut", i, good[:i])
		for bit := range 8 {
			bad := slices.Clone(good)
			bad[i] ^= 1 << bit
			refused("flip", i, bad)
		}
	}
	refused("extension", len(good), append(slices.Clone(good), 0))
	refused("dropped segment", header, slices.Concat(good[:header], good[header+storedSegmentSize:]))
	refused("repeated segment", header, slices.Concat(good[:header+storedSegmentSize], good[header:]))
}

func TestFormat2WithAPassphrase(t *testing.T) {
	sealed := sealCompact(t, Passphrase("sesame"), []byte("open"))
	if got, err := openCompact(Passphrase("sesame"), bytes.NewReader(sealed)); string(got) != "open" || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
	if _, err := openCompact(testKey, bytes.NewReader(sealed)); !errors.Is(err, ErrKey) {
		t.Errorf("with a key: %v", err)
	}
}

func TestWhatFormat2ShowsWithNoKey(t *testing.T) {
	sealed := sealCompact(t, testKey, noise(1000))
	if other := sealCompact(t, testKey, noise(1003)); len(other) != len(sealed) {
		t.Errorf("near lengths gave %d and %d bytes", len(sealed), len(other))
	}
	skim := func(data []byte) (*Reader, int64, error) {
		r, err := NewReader(bytes.NewReader(data))
		if err != nil {
			t.Fatal(err)
		}
		length, err := r.Skim(nil)
		return r, length, err
	}
	r, length, err := skim(sealed)
	if length != -1 || err != nil || r.Estimate(int64(len(sealed))) != -1 {
		t.Errorf("the length is %d, %v", length, err)
	}
	if !r.Header.IsFor(compactParams.ModelID) || r.Header.IsFor([32]byte{1, 2, 3, 4, 5, 6, 7, 0}) {
		t.Errorf("the model is %x", r.Header.StoredModelID())
	}
	if _, _, err := skim(sealed[:len(sealed)-1]); !errors.Is(err, ErrDamaged) {
		t.Errorf("a cut file gave %v", err)
	}
}

func TestFormat2WritesNoGroupThatItWouldRefuse(t *testing.T) {
	for name, records := range map[string][]Record{
		"more tokens than bytes": {{Length: 100}, {Length: 51}},
		"a short chunk first":    {{Length: 50}, {Length: 100}},
		"a long chunk":           {{Length: 101}},
		"a large θ":              {{Length: 1, Theta: make([]byte, 73)}},
	} {
		var out bytes.Buffer
		w, err := NewWriter(&out, testKey, compactParams, rand.NewChaCha8([32]byte{}))
		if err != nil {
			t.Fatal(err)
		}
		if err := w.WriteGroup(noise(150), records); !errors.Is(err, errLayout) || out.Len() > 0 {
			t.Errorf("%s: wrote %d bytes, %v", name, out.Len(), err)
		}
	}
}

// FuzzFormat2 holds that only the one encoding of a message opens, and that all
// else is refused with one of the documented errors.
func FuzzFormat2(f *testing.F) {
	message := noise(450)
	good := sealCompact(f, testKey, message)
	f.Add(good[1:])
	f.Add(sealCompact(f, Passphrase("sesame"), message)[1:])
	f.Fuzz(func(t *testing.T, rest []byte) {
		data := append(good[:1:1], rest...)
		got, err := openCompact(testKey, bytes.NewReader(data))
		if !bytes.HasPrefix(message, got) || (err == nil) != bytes.Equal(data, good) || err != nil && !isRefusal(err) {
			t.Fatalf("released %d bytes, with the error %v", len(got), err)
		}
		if r, err := NewReader(bytes.NewReader(data)); err == nil {
			if _, err := r.Skim(nil); err != nil && !isRefusal(err) {
				t.Fatal(err)
			}
		}
	})
}

// FuzzFormat2Stream seals any bytes as the stream, as a holder of the key could.
// Whatever groups are read from them must be within the format's limits.
func FuzzFormat2Stream(f *testing.F) {
	digest := strings.Repeat("d", format2DigestSize)
	f.Add([]byte("\x05\x03" + digest + "g\x02θ\x00\x00"))
	f.Add([]byte("\xac\x02\x65" + digest + "g\x00g\x01x" + "\x00\x00" + digest))
	f.Add([]byte("\xff\xff\xff\xff\x01"))
	f.Fuzz(func(t *testing.T, stream []byte) {
		var sealed bytes.Buffer
		w, err := NewWriter(&sealed, testKey, compactParams, rand.NewChaCha8([32]byte{}))
		if err != nil {
			t.Fatal(err)
		}
		segments := &w.encoder.(*encoder2).segments
		if err := segments.close(&sealed, segments.write(w.header, stream)); err != nil {
			t.Fatal(err)
		}
		r, err := NewReader(&sealed)
		if err != nil || r.Unlock(testKey) != nil {
			t.Fatal(err)
		}
		for {
			g, err := r.Next()
			if errors.Is(err, io.EOF) || errors.Is(err, ErrDamaged) {
				return
			} else if err != nil {
				t.Fatal(err)
			}
			tokens := 0
			for _, record := range g.Records {
				if tokens += record.Length; record.Length < 1 || record.Length > 100 || len(record.Theta) > 8*record.Length+64 {
					t.Fatalf("a chunk of %d tokens has %d bytes of θ", record.Length, len(record.Theta))
				}
			}
			if tokens > g.Length || g.Length > 300 {
				t.Fatalf("a group of %d bytes has %d tokens", g.Length, tokens)
			}
		}
	})
}
