package exact

import "lmcipher/shared/decipher/internal/grams"

// A climber improves keys by swapping two letters at a time. A good key found
// early is what lets the bounds rule out most of the others.
type climber struct {
	*objective
	index grams.Index
}

func newClimber(o *objective) *climber {
	c := &climber{objective: o, index: grams.NewIndex(o.Symbols)}
	for _, g := range o.grams {
		c.index.Add(g.origin, g.count, func(yield func(symbol, stride int32) bool) {
			for axis, v := range g.list() {
				yield(int32(v), g.strides[axis])
			}
		})
	}
	return c
}

// move adds step to a symbol's letter, and returns the change in cost.
func (c *climber) move(symbol int, step int32) (change int64) {
	for _, u := range c.index.Uses[symbol] {
		at := c.index.Entries[u.Gram]
		change += int64(u.Count) * int64(c.costs[at+step*u.Stride]-c.costs[at])
	}
	c.index.Move(symbol, step)
	return change
}

// climb changes key until no swap helps or stop says so.
func (c *climber) climb(key []uint8, stop func(work int) bool) {
	c.index.Set(key)
	var owner [maxLetters]int // the symbol that has each letter, plus one
	for v, letter := range key {
		owner[letter] = v + 1
	}
	for v, idle := 0, 0; idle < len(key) && !stop(4*c.Letters*len(c.index.Uses[v])); v, idle = (v+1)%len(key), idle+1 {
		for letter := range uint8(c.Letters) {
			w, step := owner[letter]-1, int32(letter)-int32(key[v])
			if w >= 0 && (w <= v || c.allowed(w)>>key[v]&1 == 0) || c.allowed(v)>>letter&1 == 0 {
				continue
			}
			change := c.move(v, step)
			if w >= 0 {
				change += c.move(w, -step)
			}
			if change >= 0 {
				c.index.Move(v, -step)
				if w >= 0 {
					c.index.Move(w, step)
				}
				continue
			}
			if w >= 0 {
				key[w] = key[v]
			}
			owner[key[v]], owner[letter], key[v], idle = w+1, v+1, letter, -1
		}
	}
}
