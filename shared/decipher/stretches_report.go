package decipher

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"lmcipher/shared/decipher/internal/read"
	"lmcipher/shared/decipher/internal/stretch"
	"lmcipher/shared/decipher/internal/verdict"
)

// patches returns what the attempt's stretches change in its cells.
func (a *attempt) patches() (patches []stretch.Patch) {
	for _, st := range a.stretches {
		patch, text := stretch.Patch{Start: st.start, End: st.end}, a.split.Text[st.start:st.end]
		if st.own != nil {
			patch.Cells = st.own.cellsAsStretch
		} else if st.kind == stretch.Clear || st.underKey != "" {
			patch.Cells = slices.Values([]read.Cell{{Text: text, Plain: text, Mark: st.kind}})
		}
		patches = append(patches, patch)
	}
	return patches
}

// cellsAsStretch yields the attempt's cells as they appear in the answer of a longer text, whose key is another.
func (a *attempt) cellsAsStretch(yield func(read.Cell) bool) {
	unsure := a.assess(verdict.Rank(a.Candidates())).unsure
	for cell := range a.bestCells() {
		cell.Mark = cmp.Or(markOf(cell, unsure), stretch.OwnKey)
		if cell.Symbol = ""; !yield(cell) {
			return
		}
	}
}

// listed returns all that the attempt's key does not cover, in order. Text with its
// own key is parted around any stretches of its own, so that none overlap.
func (a *attempt) listed() (all []part) {
	runs, around := a.split.Parts()
	at := 0
	for i, text := range around {
		if body := strings.TrimSpace(text); body != "" {
			start := at + strings.Index(text, body)
			all = append(all, part{start: start, end: start + len(body), kind: stretch.Clear})
		}
		if at += len(text); i < len(runs) {
			at += len(runs[i])
		}
	}
	for _, st := range a.stretches {
		offset := st.start
		add := func(st part) {
			text := a.split.Text[st.start:st.end]
			if body := strings.TrimSpace(text); body != "" {
				st.start += strings.Index(text, body)
				st.end = st.start + len(body)
				all = append(all, st)
			}
		}
		if st.own != nil {
			for _, inner := range st.own.listed() {
				inner.start, inner.end = inner.start+offset, inner.end+offset
				add(part{start: st.start, end: max(st.start, inner.start), kind: stretch.OwnKey, own: st.own})
				add(inner)
				st.start = inner.end
			}
		}
		add(st)
	}
	slices.SortStableFunc(all, func(a, b part) int { return a.start - b.start })
	return all
}

// plaintexts returns what cells make of each stretch.
func plaintexts(cells iter.Seq[read.Cell], stretches []part) []string {
	plain := make([]string, len(stretches))
	var text strings.Builder
	at, i := 0, 0
	for cell := range cells {
		if i == len(stretches) {
			break
		}
		if at+len(cell.Text) > stretches[i].start {
			text.WriteString(cell.Plain)
		}
		for at += len(cell.Text); i < len(stretches) && at >= stretches[i].end; i++ {
			plain[i] = strings.TrimSpace(text.String())
			text.Reset()
		}
	}
	return plain
}

// describeStretches lists the stretches as a result does, with the notes on them.
func (a *attempt) describeStretches(cells iter.Seq[read.Cell]) (all []Stretch, notes []Note) {
	const mostNoted = 5 // unread stretches that get a note each; the rest share one
	stretches, text := a.listed(), a.split.Text
	if len(stretches) == 0 {
		return nil, nil
	}
	line, at, unnoted, notes := 1, 0, 0, a.joinNotes()
	for i, plain := range plaintexts(cells, stretches) {
		st := stretches[i]
		line, at = line+strings.Count(text[at:st.start], "\n"), st.start
		out := Stretch{Kind: st.kind, Line: line, Text: text[st.start:st.end], Plaintext: plain}
		if st.own != nil {
			answer := st.own.describe(st.own.Best())
			out.Key, out.Rule, out.Unsure = answer.Key, answer.Rule, st.own.assess(verdict.Rank(st.own.Candidates())).unsure
		}
		if all = append(all, out); st.kind == stretch.Unread && len(notes) < mostNoted {
			notes = append(notes, unreadNote(out, st.underKey))
		} else if st.kind == stretch.Unread {
			unnoted++
		}
	}
	return all, append(notes, stretchNotes(all, unnoted)...)
}
