// Package stretch finds the parts of a text that a puzzle's key does not cover, takes
// them out for the search, and puts them back in the answer.
package stretch

import (
	"iter"
	"regexp"
	"slices"
	"strings"

	"lmcipher/shared/decipher/internal/read"
)

// A Split is a text cut into pieces, each of which is part of the cipher or is
// excluded from it, as a heading, instructions or an attribution are.
type Split struct {
	Text   string
	Pieces []Piece
}

// A Piece is a range of bytes: a line, a sentence or a label.
type Piece struct {
	Start, End int
	Excluded   bool
}

// pieceBoundary matches at the end of a line or a sentence, after a colon, and before a dash
// or a link. Its one group that takes part is the blank space between the pieces.
var pieceBoundary = regexp.MustCompile(`(\s*\n\s*)|(?::|\pL{3}[.?!]["”]?)(\s+)|(\s+)(?:[-–—―~]|https?://|www\.)|[.?!"”]()[–—―]`)

// LongestClear is the most bytes of clear text that are looked for at each end of a text.
const LongestClear = 2000

// NewSplit cuts text into pieces, and excludes none.
func NewSplit(text string) Split {
	f, start := Split{Text: text}, 0
	near := LongestClear
	if f.Short() {
		near = len(text)
	}
	for _, part := range [...][2]int{{0, near}, {max(near, len(text)-LongestClear), len(text)}} {
		for _, m := range pieceBoundary.FindAllStringSubmatchIndex(text[part[0]:part[1]], -1) {
			if end := part[0] + max(m[2], m[4], m[6], m[8]); end > start {
				f.Pieces = append(f.Pieces, Piece{Start: start, End: end})
				start = part[0] + max(m[3], m[5], m[7], m[9])
			}
		}
	}
	f.Pieces = append(f.Pieces, Piece{Start: start, End: len(text)})
	return f
}

// Short reports whether all of the text, and not only its ends, has been cut into pieces.
func (f Split) Short() bool { return len(f.Text) <= 2*LongestClear }

// Of returns the text of a piece.
func (f Split) Of(p Piece) string { return f.Text[p.Start:p.End] }

// Excluding returns the split that excludes just the pieces for which pick is true.
func (f Split) Excluding(pick func(i int) bool) Split {
	f.Pieces = slices.Clone(f.Pieces)
	for i := range f.Pieces {
		f.Pieces[i].Excluded = pick(i)
	}
	return f
}

// Without returns a split whose cipher also lacks the misfits.
func (f Split) Without(misfits []Misfit) Split {
	var pieces []Piece
	for _, p := range f.Pieces {
		for ; len(misfits) > 0 && misfits[0].Start < p.End; misfits = misfits[1:] {
			m := misfits[0]
			if m.Start > p.Start {
				pieces = append(pieces, Piece{p.Start, m.Start, p.Excluded})
			}
			pieces = append(pieces, Piece{max(m.Start, p.Start), min(m.End, p.End), true})
			if p.Start = m.End; m.End > p.End {
				break
			}
		}
		if p.Start < p.End {
			pieces = append(pieces, p)
		}
	}
	return Split{f.Text, pieces}
}

// Whole reports whether no piece is excluded.
func (f Split) Whole() bool {
	return !slices.ContainsFunc(f.Pieces, func(p Piece) bool { return p.Excluded })
}

// Parts returns the runs of pieces that are the cipher, and what lies before, between and after them.
func (f Split) Parts() (runs, around []string) {
	from, last := 0, 0
	for i, p := range f.Pieces {
		if p.Excluded {
			continue
		}
		if i == 0 || f.Pieces[i-1].Excluded {
			around, from = append(around, f.Text[last:p.Start]), p.Start
		}
		if i+1 == len(f.Pieces) || f.Pieces[i+1].Excluded {
			runs, last = append(runs, f.Text[from:p.End]), p.End
		}
	}
	return runs, append(around, f.Text[last:])
}

// Cipher returns the text that is not excluded, with a line's end for each gap in it.
func (f Split) Cipher() string {
	runs, _ := f.Parts()
	return strings.Join(runs, "\n")
}

// Restore turns the cells of f.Cipher() into those of the whole text.
func (f Split) Restore(cells iter.Seq[read.Cell]) iter.Seq[read.Cell] {
	if f.Whole() && f.Pieces[0].Start == 0 && f.Pieces[len(f.Pieces)-1].End == len(f.Text) {
		return cells
	}
	return func(yield func(read.Cell) bool) {
		asIs := func(text string) bool { return text == "" || yield(read.Cell{Text: text, Plain: text}) }
		excluded := func(text string) bool {
			return text == "" || yield(read.Cell{Text: text, Plain: text, Mark: Clear})
		}
		runs, around := f.Parts()
		if !excluded(around[0]) {
			return
		}
		run, left, parted := 0, len(runs[0]), false
		for cell := range cells {
			// The cell that holds a gap's line end is kept as it was written, with the gap in its place.
			for len(cell.Text) > left {
				if !asIs(cell.Text[:left]) || !excluded(around[run+1]) {
					return
				}
				rest := cell.Text[left+1:]
				cell, run, left, parted = read.Cell{Text: rest, Plain: rest}, run+1, len(runs[run+1]), true
			}
			if cell.Text == "" && parted { // a restored word break would be a second one
				continue
			}
			if left, parted = left-len(cell.Text), false; !yield(cell) {
				return
			}
		}
		excluded(around[len(runs)])
	}
}
