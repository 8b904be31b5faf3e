package exact

import (
	"bufio"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// maxLinks is the most variables for n-grams. It is enough for 3-grams over 500 characters, which make a file of 1 GB.
const maxLinks = 10_000_000

// Names are how the symbols and the letters are written. Either list may be
// nil. A single ASCII letter or digit appears in the names of variables, and
// anything else is numbered there and explained in a comment.
type Names struct{ Symbols, Letters []string }

// A Size is that of an integer program.
type Size struct{ Variables, Constraints int }

// WriteLP writes the paper's integer program in CPLEX's LP format. Its optimum
// is Solve's, in bits. The variable key_e_Q is 1 if the letter e is written Q,
// and link_7_h_e is 1 if the plaintext has "he" ending at position 7. Nothing
// is written if the problem is refused.
func WriteLP(w io.Writer, p Problem, names Names) (Size, error) {
	if p.Order > MaxLPOrder {
		return Size{}, fmt.Errorf("the integer program is written for orders 1 to %d, not %d", MaxLPOrder, p.Order)
	}
	if err := p.Check(); err != nil {
		return Size{}, err
	}
	l := &program{Problem: p, out: bufio.NewWriter(w)}
	l.text, l.from = p.padded()
	links := 0
	for i := l.from; i < len(l.text); i++ {
		links += l.links(i)
		if links > maxLinks {
			return Size{}, fmt.Errorf("the integer program would have more than the limit of %d variables; use a shorter cipher or a lower order", maxLinks)
		}
	}
	fmt.Fprintf(l.out, "\\ Decipherment under a %d-gram model, after Ravi and Knight (2008). The objective is in bits.\n", p.Order)
	l.symbols, l.letters = l.tokens("symbol", names.Symbols), l.tokens("letter", names.Letters)
	l.objective()
	l.write("Subject To\n")
	l.keyConstraints()
	l.pathConstraints()
	l.binaries()
	l.write("End\n")
	return l.size, l.out.Flush()
}

// A program is an integer program being written. As in the paper, the key is a
// square matrix, so the cipher's symbols are padded with unused ones, and the
// space is a letter and a symbol like any other.
type program struct {
	Problem
	out              *bufio.Writer
	symbols, letters []string
	text             []int32
	from             int
	column           int
	size             Size
}

var plainName = regexp.MustCompile(`^[A-Za-z0-9]$`)

func (l *program) tokens(kind string, names []string) (tokens []string) {
	for i := range l.Letters {
		token := fmt.Sprintf("n%d", i)
		if i < len(names) {
			if plainName.MatchString(names[i]) && !slices.Contains(tokens, names[i]) {
				token = names[i]
			} else {
				fmt.Fprintf(l.out, "\\ The %s %s is %+.32q.\n", kind, token, names[i])
			}
		}
		tokens = append(tokens, token)
	}
	if l.spaces() {
		tokens = append(tokens, "sp")
	}
	return tokens
}

// choices is the number of letters that position i may hold. The start and end symbols have one.
func (l *program) choices(i int) int {
	if l.spaces() && (i == 0 || i == len(l.text)-1) {
		return 1
	}
	return l.Model.Size()
}

// window is the first position of the n-gram that ends at i.
func (l *program) window(i int) int { return max(i+1-l.Order, 0) }

// links is the number of n-grams that may end at position i.
func (l *program) links(i int) int {
	count := 1
	for at := l.window(i); at <= i; at++ {
		count *= l.choices(at)
	}
	return count
}

// gram returns the k-th n-gram that may end at i. The last letter varies fastest.
func (l *program) gram(i, k int) []uint8 {
	letters := make([]uint8, i+1-l.window(i))
	for j := len(letters) - 1; j >= 0; j-- {
		choices := l.choices(l.window(i) + j)
		letters[j], k = uint8(k%choices), k/choices
		if choices < l.Model.Size() {
			letters[j] = uint8(l.Letters)
		}
	}
	return letters
}

func (l *program) link(i, k int) string {
	parts := []string{"link", strconv.Itoa(i + 1 - l.from)}
	for _, letter := range l.gram(i, k) {
		parts = append(parts, l.letters[letter])
	}
	return strings.Join(parts, "_")
}

func (l *program) key(letter, symbol int) string {
	return "key_" + l.letters[letter] + "_" + l.symbols[symbol]
}

// write leaves its error for Flush to return.
func (l *program) write(s string) { _, _ = l.out.WriteString(s) }

// put writes words, on lines short enough for every reader of the format.
func (l *program) put(words ...string) {
	const longestLine = 180 // bytes, before the last words are added
	if l.column > longestLine {
		l.newline()
	}
	for _, word := range words {
		l.write(" ")
		l.write(word)
		l.column += len(word) + 1
	}
}

func (l *program) newline() {
	l.write("\n")
	l.column = 0
}

// equation writes a constraint whose left side terms puts.
func (l *program) equation(name string, right int, terms func()) {
	l.put(name + ":")
	terms()
	l.put("=", strconv.Itoa(right))
	l.newline()
	l.size.Constraints++
}

// sum puts count of the links that end at i: first, first+step, and so on.
func (l *program) sum(sign string, i, first, step, count int) {
	for k := range count {
		l.put(sign, l.link(i, first+k*step))
	}
}

func (l *program) objective() {
	l.write("Minimize\n")
	l.put("bits:")
	rows := map[string][]float64{}
	for i := l.from; i < len(l.text); i++ {
		for k := range l.links(i) {
			letters := l.gram(i, k)
			context, letter := letters[:len(letters)-1], letters[len(letters)-1]
			if rows[string(context)] == nil {
				rows[string(context)] = slices.Clone(l.Model.Next(context))
			}
			l.put("+", strconv.FormatFloat(float64(costOf(rows[string(context)][letter]))/perBit, 'f', -1, 64), l.link(i, k))
		}
	}
	l.newline()
}

// keyConstraints make the key one-to-one, keep the space, and apply the hints.
func (l *program) keyConstraints() {
	for x := range l.letters {
		l.equation("letter_"+l.letters[x], 1, func() {
			for y := range l.symbols {
				l.put("+", l.key(x, y))
			}
		})
		l.equation("symbol_"+l.symbols[x], 1, func() {
			for y := range l.letters {
				l.put("+", l.key(y, x))
			}
		})
	}
	if l.spaces() {
		l.equation("space", 1, func() { l.put(l.key(l.Letters, l.Letters)) })
	}
	for symbol := range l.Symbols {
		if allowed := l.allowed(symbol); allowed != 1<<l.Letters-1 {
			l.equation("hint_"+l.symbols[symbol], 0, func() {
				for letter := range l.Letters {
					if allowed>>letter&1 == 0 {
						l.put("+", l.key(letter, symbol))
					}
				}
			})
		}
	}
}

// pathConstraints make the chosen links one path, and tie its letters to the key.
func (l *program) pathConstraints() {
	last := len(l.text) - 1
	l.equation("first", 1, func() { l.sum("+", l.from, 0, 1, l.links(l.from)) })
	l.equation("last", 1, func() { l.sum("+", last, 0, 1, l.links(last)) })
	for i := l.from; i <= last; i++ {
		position := i + 1 - l.from
		if i < last && l.Order > 1 {
			// As many links leave each context as enter it.
			onward := l.choices(i + 1)
			contexts := l.links(i+1) / onward
			for c := range contexts {
				l.equation(fmt.Sprintf("flow_%d_%d", position, c), 0, func() {
					l.sum("+", i, c, contexts, l.links(i)/contexts)
					l.sum("-", i+1, c*onward, 1, onward)
				})
			}
		}
		if i == last && l.spaces() {
			break
		}
		symbol := int(l.text[i])
		if symbol == Break {
			symbol = l.Letters
		}
		for letter, name := range l.letters {
			l.equation(fmt.Sprintf("reads_%d_%s", position, name), 0, func() {
				l.sum("+", i, letter, len(l.letters), l.links(i)/len(l.letters))
				l.put("-", l.key(letter, symbol))
			})
		}
	}
}

func (l *program) binaries() {
	l.write("Binaries\n")
	for letter := range l.letters {
		for symbol := range l.symbols {
			l.put(l.key(letter, symbol))
			l.size.Variables++
		}
	}
	for i := l.from; i < len(l.text); i++ {
		for k := range l.links(i) {
			l.put(l.link(i, k))
			l.size.Variables++
		}
	}
	l.newline()
}
