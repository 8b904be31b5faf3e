package decipher

import (
	"iter"
	"regexp"
	"slices"
	"strings"

	"lmcipher/shared/decipher/puzzle"
)

// A frame sets aside the pieces of a text that are not enciphered, such as a
// heading, instructions or an attribution, and puts them back in the answer.
type frame struct {
	text   string
	pieces []piece
}

// A piece is what lies between two seams.
type piece struct {
	start, end int
	aside      bool
}

// seam matches at the end of a line or a sentence, after a colon, and before a dash
// or a link. Its one group that takes part is the blank space between the pieces.
var seam = regexp.MustCompile(`(\s*\n\s*)|(?::|\pL{3}[.?!]["”]?)(\s+)|(\s+)(?:[-–—―~]|https?://|www\.)|[.?!"”]()[–—―]`)

// longestFrame is how far from the ends of a text, in bytes, seams are looked for.
const longestFrame = 2000

// newFrame cuts text at its seams, and sets nothing aside.
func newFrame(text string) frame {
	f, start := frame{text: text}, 0
	near := longestFrame
	if f.short() {
		near = len(text)
	}
	for _, part := range [...][2]int{{0, near}, {max(near, len(text)-longestFrame), len(text)}} {
		for _, m := range seam.FindAllStringSubmatchIndex(text[part[0]:part[1]], -1) {
			if end := part[0] + max(m[2], m[4], m[6], m[8]); end > start {
				f.pieces = append(f.pieces, piece{start: start, end: end})
				start = part[0] + max(m[3], m[5], m[7], m[9])
			}
		}
	}
	f.pieces = append(f.pieces, piece{start: start, end: len(text)})
	return f
}

func (f frame) short() bool { return len(f.text) <= 2*longestFrame }

func (f frame) of(p piece) string { return f.text[p.start:p.end] }

// with returns the frame that sets aside the pieces that aside picks.
func (f frame) with(aside func(i int) bool) frame {
	f.pieces = slices.Clone(f.pieces)
	for i := range f.pieces {
		f.pieces[i].aside = aside(i)
	}
	return f
}

// without returns a frame whose puzzle also lacks the misfits.
func (f frame) without(misfits []misfit) frame {
	var pieces []piece
	for _, p := range f.pieces {
		for ; len(misfits) > 0 && misfits[0].start < p.end; misfits = misfits[1:] {
			m := misfits[0]
			if m.start > p.start {
				pieces = append(pieces, piece{p.start, m.start, p.aside})
			}
			pieces = append(pieces, piece{max(m.start, p.start), min(m.end, p.end), true})
			if p.start = m.end; m.end > p.end {
				break
			}
		}
		if p.start < p.end {
			pieces = append(pieces, p)
		}
	}
	return frame{f.text, pieces}
}

func (f frame) empty() bool {
	return !slices.ContainsFunc(f.pieces, func(p piece) bool { return p.aside })
}

// parts returns the runs of pieces that are the puzzle, and what lies before, between and after them.
func (f frame) parts() (runs, around []string) {
	from, last := 0, 0
	for i, p := range f.pieces {
		if p.aside {
			continue
		}
		if i == 0 || f.pieces[i-1].aside {
			around, from = append(around, f.text[last:p.start]), p.start
		}
		if i+1 == len(f.pieces) || f.pieces[i+1].aside {
			runs, last = append(runs, f.text[from:p.end]), p.end
		}
	}
	return runs, append(around, f.text[last:])
}

// puzzle returns the text that is left, with a line's end for each gap in it.
func (f frame) puzzle() string {
	runs, _ := f.parts()
	return strings.Join(runs, "\n")
}

// around turns the cells of f.puzzle() into those of the whole text.
func (f frame) around(cells iter.Seq[puzzle.Cell]) iter.Seq[puzzle.Cell] {
	return func(yield func(puzzle.Cell) bool) {
		asIs := func(text string) bool { return text == "" || yield(puzzle.Cell{Text: text, Plain: text}) }
		aside := func(text string) bool {
			return text == "" || yield(puzzle.Cell{Text: text, Plain: text, Mark: clearText})
		}
		runs, around := f.parts()
		if !aside(around[0]) {
			return
		}
		run, left, parted := 0, len(runs[0]), false
		for cell := range cells {
			// The cell that holds a gap's line end is kept as it was written, with the gap in its place.
			for len(cell.Text) > left {
				if !asIs(cell.Text[:left]) || !aside(around[run+1]) {
					return
				}
				rest := cell.Text[left+1:]
				cell, run, left, parted = puzzle.Cell{Text: rest, Plain: rest}, run+1, len(runs[run+1]), true
			}
			if cell.Text == "" && parted { // a restored word break would be a second one
				continue
			}
			if left, parted = left-len(cell.Text), false; !yield(cell) {
				return
			}
		}
		aside(around[len(runs)])
	}
}
