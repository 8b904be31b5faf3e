package stretch

import (
	"iter"
	"strings"
	"unicode"

	"lmcipher/shared/decipher/internal/read"
)

// The marks of cells that a puzzle's key does not cover.
const (
	Clear  = "clear"
	OwnKey = "own-key"
	Unread = "unread"
)

// A Patch changes the cells of a range of bytes.
type Patch struct {
	Start, End int
	// Cells replace those of the range. If it is nil, those are kept, and marked as unread.
	Cells iter.Seq[read.Cell]
}

// Overlay applies patches, which are in order, to the cells of text.
func Overlay(text string, cells iter.Seq[read.Cell], all []Patch) iter.Seq[read.Cell] {
	if len(all) == 0 {
		return cells
	}
	return func(yield func(read.Cell) bool) {
		// at is the offset in text of the end of the current cell. done is where the last
		// patch that replaced its cells ended, with the blank space after it.
		at, done, patches := 0, -1, all
		asTyped := func(from, to int, mark string) bool {
			return from >= to || yield(read.Cell{Text: text[from:to], Plain: text[from:to], Mark: mark})
		}
		for cell := range cells {
			start, from := at, max(at, done)
			at += len(cell.Text)
			for ; len(patches) > 0; patches = patches[1:] {
				patch := patches[0]
				if patch.Cells == nil {
					if patch.Start <= start && start < patch.End || start < patch.Start && patch.End <= at {
						cell.Symbol, cell.Mark = "", Unread
					}
					if patch.End > at {
						break
					}
					continue
				}
				// The patch goes in at the first cell that reaches it, or the blank space before it.
				if at <= len(strings.TrimRightFunc(text[:patch.Start], unicode.IsSpace)) && (cell.Text != "" || strings.TrimSpace(text[at:max(at, patch.Start)]) != "") {
					break
				}
				done = len(text) - len(strings.TrimLeftFunc(text[patch.End:], unicode.IsSpace))
				if !asTyped(from, patch.Start, cell.Mark) {
					return
				}
				for cell := range patch.Cells {
					if !yield(cell) {
						return
					}
				}
				if !asTyped(patch.End, done, "") {
					return
				}
				from = done
			}
			// A cell that the last patch covered, wholly or in part, gives only what lies beyond the patch.
			if start > done || start == done && cell.Text != "" {
				if !yield(cell) {
					return
				}
			} else if !asTyped(from, at, cell.Mark) {
				return
			}
		}
	}
}
