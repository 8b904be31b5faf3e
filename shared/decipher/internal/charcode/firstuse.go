package charcode

import "slices"

// firstUseRun returns the length of the run at the start of text, up to the end of its line, whose codes
// are numbered by first use from 0 or 1. It is zero if the run is too short to be no accident.
func (d *document) firstUseRun(text []id) (length int) {
	const fewestCodes = 5
	if !d.symbols[text[0]].suspect || d.symbols[text[0]].code > 1 {
		return 0
	}
	next := d.symbols[text[0]].code
	for _, s := range text {
		if code := d.symbols[s].code; code == next && (s != newline || length+1 < len(text) && d.symbols[text[length+1]].code == next+1) {
			next++
		} else if s == newline || code > next && s != blank {
			break
		}
		length++
	}
	if next < fewestCodes {
		return 0
	}
	return length
}

// disownRestarts marks as unread the runs that start a font numbered by first use, when they have been given to
// a font that starts elsewhere. A short heading in a font of its own may read tolerably under another's key.
func (s *search) disownRestarts(owners []owner) {
	const longest = 200 // symbols
	type start struct{ at, length, cost int }
	var starts [unread + 1][]start
	for at := 0; at < len(s.text); at++ {
		run := s.text[at:min(len(s.text), at+longest)]
		if at > 0 && s.text[at-1] != newline && s.text[at-1] != blank && s.text[at-1] != pageBreak {
			continue
		}
		if n := s.firstUseRun(run); n > 0 {
			if o := slices.Min(owners[at : at+n]); o != unread && o != 0 {
				starts[o] = append(starts[o], start{at, n, int(s.fonts[o].skimCost(run[:n])) / n})
			}
			at += n - 1
		}
	}
	for _, all := range starts {
		// A font's first words may come again, and then read as well.
		sortBy(all, func(st start) int { return st.cost })
		for i, st := range all {
			if i > 0 && 4*st.cost > 3*unreadCost && st.cost > all[0].cost {
				for at := range st.length {
					owners[st.at+at] = unread
				}
			}
		}
	}
}
