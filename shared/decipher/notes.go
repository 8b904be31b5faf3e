package decipher

import (
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"

	"lmcipher/shared/decipher/internal/keyprior"
	"lmcipher/shared/decipher/internal/read"
	"lmcipher/shared/decipher/internal/stretch"
)

// A Note is something that the reader of an answer should be told. Some of
// Solve's errors are Notes too.
type Note struct {
	// Text is one sentence, without its capital and full stop. It names no flag or control.
	Text string `json:"text"`
	// Option, if not empty, is the option that may help, by the name of the command's
	// flag: cipher, crib, homophonic, hint, lines, save-key, timeout or top.
	Option string `json:"option,omitempty"`
}

func (n Note) Error() string { return n.Text }

var (
	mayBeAnotherCipher = Note{"this is a guess: the text is too short, or too odd, to be sure of, and it may be another kind of cipher", "hint"}
	manyKeysFit        = Note{"it reads, but so do many keys that differ in the marked letters, and this one is probably not exactly right", "top"}
	nearlyRight        = Note{Text: "it reads badly at one place in every row, so the key is only nearly right, or this is a kindred cipher"}
	nearlyHill         = Note{Text: "some pairs of letters are wrong wherever they occur, so this is a kindred cipher, such as an affine cipher of pairs"}
	mayBeOutOfOrder    = Note{"each column reads by itself, and only their ends show their order, so parts of this may be out of order", "top"}
	lacksCrib          = Note{"this reads, but the crib is not in it", "crib"}
	stoppedEarly       = Note{"the search stopped early, and this is the best so far", "timeout"}
)

func notTheBestReading(order int) Note {
	return Note{Text: fmt.Sprintf("the best key under a %d-gram model is not the one that reads best: the default search, which also knows words, solves this puzzle", order)}
}

// quote returns the start of text, on one line and in quotation marks.
func quote(text string) string {
	const longest = 70 // bytes
	start := wholeWords(text, 0, longest)
	if len(text) > longest {
		start += "…"
	}
	return "“" + strings.Join(strings.Fields(start), " ") + "”"
}

// unreadNote takes the quoted start of what the key makes of a stretch that is left as typed.
func unreadNote(st Stretch, underKey string) Note {
	if underKey == "" {
		return Note{Text: fmt.Sprintf("%s, in line %d, does not read under the key, and may be another kind of cipher", quote(st.Plaintext), st.Line)}
	}
	return Note{Text: fmt.Sprintf("%s, from line %d, is left as it was typed, and may be another kind of cipher: the key makes %s of it", quote(st.Text), st.Line, underKey)}
}

// stretchNotes tells of the stretches with keys of their own, and of the unread ones that have no note.
func stretchNotes(all []Stretch, unnoted int) (notes []Note) {
	if unnoted > 0 {
		notes = append(notes, Note{fmt.Sprintf("%d more stretches do not read under the key", unnoted), "lines"})
	}
	var lines []string
	for _, st := range all {
		if st.Kind == stretch.OwnKey && len(lines) <= mostOwnKeys {
			lines = append(lines, strconv.Itoa(st.Line))
		}
	}
	if len(lines) > 0 {
		notes = append(notes, Note{Text: "another key takes over in line " + strings.Join(slices.Compact(lines), ", ")})
	}
	return notes
}

// digitNotes says that the digits among cells were left alone. ROT13 is often paired
// with a shift of the digits by five, so then that reading is offered too.
func digitNotes(answer Answer, cells iter.Seq[read.Cell]) []Note {
	const before, longest = 60, 400 // bytes of the other reading: before its first digit, and in all
	var other strings.Builder
	first := -1
	for cell := range cells {
		if mark := markOf(cell, nil); mark == keptDigits {
			if first < 0 {
				first = other.Len()
			}
			cell.Plain = strings.Map(func(r rune) rune {
				if r >= '0' && r <= '9' {
					return '0' + (r-'0'+5)%10
				}
				return r
			}, cell.Plain)
		}
		if other.WriteString(cell.Plain); first >= 0 && other.Len() > first+longest {
			break
		}
	}
	shifted := answer.Alphabet == string(keyprior.Caesar)
	if first < 0 || shifted && answer.Shift == 0 {
		return nil
	}
	notes := []Note{{Text: "the digits are left alone: the text cannot show whether they were enciphered"}}
	if shifted && answer.Shift == 13 {
		reading := strings.Join(strings.Fields(wholeWords(other.String(), max(0, first-before), longest)), " ")
		notes = append(notes, Note{Text: "if they were moved by five, as in ROT18, it reads “" + reading + "”"})
	}
	return notes
}

func (s *solver) whyUnreadable(cutShort bool) string {
	var why strings.Builder
	if cutShort {
		why.WriteString("so far ")
	}
	switch {
	case s.Homophonic:
		why.WriteString("this does not look like a homophonic substitution, or is too short for so many symbols")
	case s.Cipher == "" && !s.onlySubstitution() && len(s.Cribs) == 0:
		why.WriteString("this does not look like any cipher that was tried")
	case s.Cipher == "" && !s.onlySubstitution():
		why.WriteString("this does not look like any cipher that was tried, with the crib in it")
	case len(s.Hints)+len(s.Cribs) > 0 || s.Alphabet != "" || s.Language != "" || s.NoSelf:
		why.WriteString("this does not look like a simple substitution that fits the options given")
	default:
		why.WriteString("this does not look like a simple substitution")
	}
	return why.String() + ": no key that was found gives readable text"
}
