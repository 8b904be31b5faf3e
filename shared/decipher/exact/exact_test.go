package exact

import (
	"context"
	"errors"
	"flag"
	"hash/fnv"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func init() { _ = flag.Set("rapid.seed", "1") }

// A noise is a model with arbitrary probabilities. With few levels many are
// equal, so that keys tie.
type noise struct {
	size, levels int
	seed         uint64
}

func (m noise) Size() int { return m.size }

func (m noise) Next(context []uint8) []float64 {
	hash := fnv.New64a()
	hash.Write(context)
	r := rand.New(rand.NewPCG(m.seed, hash.Sum64()))
	next, sum := make([]float64, m.size), 0.0
	for i := range next {
		next[i] = math.Exp2(-12 * float64(r.IntN(m.levels)) / float64(m.levels))
		sum += next[i]
	}
	for i := range next {
		next[i] /= sum
	}
	return next
}

// cachedModel makes a model fast enough for brute force.
type cachedModel struct {
	Model
	rows map[string][]float64
}

func (m cachedModel) Next(context []uint8) []float64 {
	if m.rows[string(context)] == nil {
		m.rows[string(context)] = m.Model.Next(context)
	}
	return m.rows[string(context)]
}

// plainBits is the objective as the paper states it.
func plainBits(p Problem, key []uint8) (bits float64) {
	var text []uint8
	for _, c := range p.Cipher {
		if c == Break {
			text = append(text, uint8(p.Letters))
		} else {
			text = append(text, key[c])
		}
	}
	from := 0
	if p.Model.Size() > p.Letters {
		text, from = slices.Concat([]uint8{uint8(p.Letters)}, text, []uint8{uint8(p.Letters)}), 1
	}
	for i := from; i < len(text); i++ {
		bits -= math.Log2(p.Model.Next(text[max(i-p.Order+1, 0):i])[text[i]])
	}
	return bits
}

func permits(p Problem, key []uint8) bool {
	for v, letter := range key {
		if int(letter) >= p.Letters || slices.Contains(key[:v], letter) || p.Allowed != nil && p.Allowed[v]>>letter&1 == 0 {
			return false
		}
	}
	return true
}

// bruteForce returns the least cost of the keys that start with key.
func bruteForce(p Problem, key []uint8) float64 {
	switch {
	case !permits(p, key):
		return math.Inf(1)
	case len(key) == p.Symbols:
		return plainBits(p, key)
	}
	best := math.Inf(1)
	for letter := range uint8(p.Letters) {
		best = min(best, bruteForce(p, append(key, letter)))
	}
	return best
}

func smallProblem(t *rapid.T) Problem {
	r := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
	p := Problem{Letters: 7 - r.IntN(1+r.IntN(7)), Order: 1 + r.IntN(MaxOrder)}
	p.Symbols = p.Letters - r.IntN(1+r.IntN(p.Letters))
	spaces := r.IntN(2)
	p.Model = cachedModel{noise{p.Letters + spaces, []int{1, 2, 1000, 1000}[r.IntN(4)], r.Uint64()}, map[string][]float64{}}
	for n := 1 + r.IntN(40); n > 0; n-- {
		if p.Cipher = append(p.Cipher, r.Int32N(int32(p.Symbols))); n > 1 && r.IntN(5) < spaces {
			p.Cipher = append(p.Cipher, Break)
		}
	}
	hints, start := r.IntN(3) == 0, r.IntN(3) == 0
	for range p.Symbols {
		if hints {
			p.Allowed = append(p.Allowed, []uint64{r.Uint64(), r.Uint64() | r.Uint64(), 1 << r.IntN(p.Letters)}[r.IntN(3)])
		}
		if start {
			p.Start = append(p.Start, uint8(r.IntN(p.Letters+1)))
		}
	}
	return p
}

// withoutFirstKey returns a search with less help, so that the bounds must do the work:
// it cannot climb, and may be so short of memory that grams wait and tables are dropped.
func withoutFirstKey(ctx context.Context, t *rapid.T, p Problem) *search {
	s := newSearch(ctx, p, nil)
	s.limit = rapid.SampledFrom([]int{memoryLimit, memoryLimit, 30_000, 3000, 0}).Draw(t, "limit")
	if rapid.Bool().Draw(t, "no climbing") {
		clear(s.climber.index.Uses)
	}
	return s
}

func TestEqualsBruteForce(t *testing.T) {
	for range 5 {
		rapid.Check(t, func(t *rapid.T) {
			p := smallProblem(t)
			want := bruteForce(p, nil)
			got, err := withoutFirstKey(context.Background(), t, p).run()
			if math.IsInf(want, 1) {
				if !errors.Is(err, errNoKey) {
					t.Fatalf("there is no key, and got %+v, %v", got, err)
				}
				return
			}
			if err != nil || !got.Optimal || got.Bound != got.Bits || len(got.Key) != p.Symbols || !permits(p, got.Key) ||
				!(math.Abs(got.Bits-want) < 1e-5) || !(math.Abs(got.Bits-plainBits(p, got.Key)) < 1e-9) {
				t.Fatalf("got %+v, %v; want %v bits", got, err, want)
			}
		})
	}
}

// A expiringContext is a context that ends after it has been asked a number of times.
type expiringContext struct {
	context.Context
	left int
}

func (f *expiringContext) Err() error {
	if f.left--; f.left < 0 {
		return context.Canceled
	}
	return nil
}

func TestBoundsHoldWheneverItStops(t *testing.T) {
	stopped, bounded := 0, 0
	rapid.Check(t, func(t *rapid.T) {
		p := smallProblem(t)
		want := bruteForce(p, nil)
		for polls := 0; !math.IsInf(want, 1); polls += 1 + polls/4 {
			s := withoutFirstKey(&expiringContext{Context: context.Background(), left: polls}, t, p)
			s.poll = 0
			got, err := s.run()
			if err != nil || len(got.Key) != p.Symbols || !permits(p, got.Key) || !(math.Abs(got.Bits-plainBits(p, got.Key)) < 1e-9) ||
				!(got.Bound <= want+1e-5) || got.Optimal && got.Bits > want+1e-5 {
				t.Fatalf("after %d polls got %+v, %v; the optimum is %v", polls, got, err, want)
			}
			if got.Optimal {
				break
			}
			if stopped++; got.Bound > want/2 {
				bounded++
			}
		}
	})
	if bounded < 100 {
		t.Errorf("of %d searches that were stopped, only %d had a useful bound", stopped, bounded)
	}
}

// hardProblem is a problem too hard to finish.
func hardProblem(letters, length int) Problem {
	p := Problem{Symbols: letters, Letters: letters, Order: 3, Model: cachedModel{noise{letters, 1000, 1}, map[string][]float64{}}}
	for r := rand.New(rand.NewPCG(1, 2)); len(p.Cipher) < length; {
		p.Cipher = append(p.Cipher, r.Int32N(int32(letters)))
	}
	return p
}

// pastDeadline has a deadline and never says that it has passed, like a context in wasm.
type pastDeadline struct {
	context.Context
	at time.Time
}

func (l pastDeadline) Deadline() (time.Time, bool) { return l.at, true }

func TestStopsAtTheDeadlineAndReportsOnTheWay(t *testing.T) {
	p := hardProblem(maxLetters, 300)
	ctx := &pastDeadline{t.Context(), time.Now().Add(time.Hour)}
	last := Result{Bits: math.Inf(1)}
	got, err := Solve(ctx, p, func(r Result) {
		if r.Bits > last.Bits || r.Bound < last.Bound || r.Bound > r.Bits || r.Optimal || !permits(p, r.Key) {
			t.Errorf("after %+v came %+v", last, r)
		}
		if last = r; r.Bound > 0 {
			ctx.at = time.Now()
		}
	})
	if err != nil || got.Optimal || got.Bound < last.Bound || got.Bits > last.Bits+1e-4 || math.Abs(got.Bits-plainBits(p, got.Key)) > 1e-6 {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestRefusals(t *testing.T) {
	for want, change := range map[string]func(*Problem){
		"order must be":       func(p *Problem) { p.Order = MaxOrder + 1 },
		"from 1 to 62":        func(p *Problem) { p.Letters = 63 },
		"not one of 4":        func(p *Problem) { p.Model = noise{size: 9} },
		"empty":               func(p *Problem) { p.Cipher = nil },
		"longer than":         func(p *Problem) { p.Cipher = make([]int32, maxLength+1) },
		"5 different symbols": func(p *Problem) { p.Symbols = 5 },
		"holds symbol 3":      func(p *Problem) { p.Cipher[0] = 3 },
		"model has none":      func(p *Problem) { p.Model = noise{size: 4} },
		"starts or ends":      func(p *Problem) { p.Cipher[0] = Break },
		"hints for 1":         func(p *Problem) { p.Allowed = []uint64{1} },
		"contradict":          func(p *Problem) { p.Allowed = []uint64{3, 3, 3} },
	} {
		p := Problem{Cipher: []int32{0, 1, Break, 2}, Symbols: 3, Letters: 4, Order: 2, Model: noise{5, 9, 1}}
		change(&p)
		if _, err := Solve(t.Context(), p, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
