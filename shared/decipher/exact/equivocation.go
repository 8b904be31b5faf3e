package exact

import (
	"errors"
	"fmt"
	"math"
)

// An Equivocation is the doubt that remains, in bits, to one who holds the cipher,
// as Shannon (1949) defined it. It is measured for problems without hints.
type Equivocation struct {
	// Message is H(M|C), and Key is H(K|C), which adds the letters that the cipher does not use.
	Message, Key float64
	// Messages is the number of plaintexts that were summed over.
	Messages int
}

// keyBits returns log2 of the number of keys for so many letters.
func keyBits(letters int) float64 {
	ln, _ := math.Lgamma(float64(letters + 1))
	return ln / math.Ln2
}

// A tally sums the weights of messages, and their weights times their bits.
type tally struct {
	weight, bits float64
	messages     int
}

// result takes the weight of each message to be 2^-bits.
func (t tally) result(p Problem) Equivocation {
	h := max(t.bits/t.weight+math.Log2(t.weight), 0)
	return Equivocation{Message: h, Key: h + keyBits(p.Letters-p.Symbols), Messages: t.messages}
}

// A window is the last few letters of a text, as six bits each. It holds a letter
// plus one, so that zero can stand for what comes before the start.
type window uint32

// A windowTable is a model laid out by window.
type windowTable struct {
	probability, bits []float64
	mask, start       window
	space             uint8
	spaces            bool
}

func (t *windowTable) push(w window, letter uint8) window { return (w<<6 | window(letter+1)) & t.mask }

func newWindowTable(m Model, letters, order int) (*windowTable, error) {
	if order < 1 || order > MaxEquivocationOrder {
		return nil, fmt.Errorf("the order must be from 1 to %d, not %d", MaxEquivocationOrder, order)
	}
	t := &windowTable{mask: 1<<(6*order) - 1, space: uint8(letters), spaces: m.Size() > letters}
	t.probability, t.bits = make([]float64, t.mask+1), make([]float64, t.mask+1)
	if t.spaces {
		t.start = t.push(0, t.space)
	}
	var fill func(context []uint8, w window)
	fill = func(context []uint8, w window) {
		for letter, p := range m.Next(context) {
			next := t.push(w, uint8(letter))
			t.probability[next], t.bits[next] = p, -math.Log2(max(p, math.SmallestNonzeroFloat64))
			if len(context)+1 < order {
				fill(append(context, uint8(letter)), next)
			}
		}
	}
	fill(nil, 0)
	return t, nil
}

// prepareEquivocation returns a problem's table, and its cipher with the end symbol. The
// space has the number Symbols, so that a key with the space appended deciphers it.
func prepareEquivocation(p Problem) (*windowTable, []uint8, error) {
	if err := p.Check(); err != nil {
		return nil, nil, err
	}
	if p.Allowed != nil {
		return nil, nil, errors.New("equivocation takes no hints")
	}
	t, err := newWindowTable(p.Model, p.Letters, p.Order)
	if err != nil {
		return nil, nil, err
	}
	var text []uint8
	var seen uint64
	for _, c := range p.Cipher {
		if c == Break {
			c = int32(p.Symbols)
		}
		text, seen = append(text, uint8(c)), seen|1<<c
	}
	if all := uint64(1)<<p.Symbols - 1; seen&all != all {
		return nil, nil, errors.New("every symbol must occur in the cipher")
	}
	if t.spaces {
		text = append(text, uint8(p.Symbols))
	}
	return t, text, nil
}
