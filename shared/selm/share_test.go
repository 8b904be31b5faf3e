package selm

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"lmcipher/shared/backend"
	"lmcipher/shared/envelope"
	"lmcipher/shared/internal/share/sharetest"
)

// helped is a Sharer whose one helper takes every second part.
type helped struct {
	backend.Backend
	*sharetest.Team
	t *testing.T
}

func (h helped) Offer(work []byte) {
	if err := Help(h.t.Context(), onTiny(), work, h.Helper(2)); err != nil {
		h.t.Fatal(err)
	}
}

func (h helped) Share(step string, do func() any) []byte { return h.Leader(step, do) }

func TestHelpersChangeNoByte(t *testing.T) {
	text := bytes.Repeat([]byte("The tide is out at six, señor. "), 400)
	for name, c := range map[string]struct {
		Options
		length  int
		retries bool
	}{
		"sealed":                  {length: 7000},
		"compact":                 {Options: Options{Variant: envelope.Compact}, length: 4500},
		"groups that end a part":  {Options: Options{Set: map[string]float64{"group": 40}}, length: 2 * 40 * 64},
		"chunks that are retried": {Options: Options{Set: map[string]float64{"max-steps": 22}}, length: 7000, retries: true},
	} {
		t.Run(name, func(t *testing.T) {
			run := func(b backend.Backend) ([]byte, Stats) {
				var out bytes.Buffer
				c.Salt = rand.NewChaCha8([32]byte{})
				stats, err := Encrypt(t.Context(), &out, bytes.NewReader(text[:c.length]), testKey, b, c.Options)
				if err != nil {
					t.Fatal(err)
				}
				return out.Bytes(), stats
			}
			want, wantStats := run(onTiny())
			writer := helped{onTiny(), sharetest.New(t), t}
			if got, stats := run(writer); !bytes.Equal(got, want) || stats != wantStats || c.retries && stats.Retries == 0 {
				t.Errorf("with help the work is %+v, and alone %+v; the bytes are equal: %v", stats, wantStats, bytes.Equal(got, want))
			}
			reader := helped{onTiny(), sharetest.New(t), t}
			if got, err := decrypt(t, reader, testKey, want); err != nil || !bytes.Equal(got, text[:c.length]) {
				t.Errorf("decrypting with help gave %d bytes and %v", len(got), err)
			}
			for _, h := range []helped{writer, reader} {
				if h.Received == 0 || h.Own == 0 {
					t.Errorf("the leader received %d parts and did %d", h.Received, h.Own)
				}
			}
		})
	}
}
