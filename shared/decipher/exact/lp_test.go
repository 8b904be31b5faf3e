package exact

import (
	"bytes"
	"errors"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// evaluate reads a program, with the variables in ones set to 1 and the rest to 0.
// Whether other solvers read it alike is checked by native/tools/peers/highs.py.
func evaluate(t *rapid.T, lp string, ones map[string]bool) (objective float64, broken []string, size Size) {
	_, lp, _ = strings.Cut(lp, "Minimize\n")
	lp, binaries, _ := strings.Cut(lp, "Binaries\n")
	declared := map[string]bool{}
	for _, name := range strings.Fields(strings.TrimSuffix(binaries, "End\n")) {
		declared[name] = true
	}
	size.Variables = len(declared)
	var name string
	sum, factor := 0.0, 1.0
	for words := strings.Fields(lp); len(words) > 0; words = words[1:] {
		number, err := strconv.ParseFloat(words[0], 64)
		switch word := words[0]; {
		case word == "Subject":
			objective, words = sum, words[1:]
		case word == "=":
			if size.Constraints++; strconv.Itoa(int(sum)) != words[1] {
				broken = append(broken, name)
			}
			words = words[1:]
		case strings.HasSuffix(word, ":"):
			name, sum, factor = word, 0, 1
		case word == "+":
			factor = 1
		case word == "-":
			factor = -1
		case err == nil:
			factor *= number
		case !declared[word]:
			t.Fatalf("%s is not declared", word)
		case ones[word]:
			sum += factor
		}
	}
	return objective, broken, size
}

// variables returns those that are 1 under a permutation of the alphabet.
func variables(p Problem, key []uint8) (keys, links map[string]bool) {
	name := func(i uint8) string { return "n" + strconv.Itoa(int(i)) }
	keys, links = map[string]bool{"key_sp_sp": true}, map[string]bool{}
	for symbol, letter := range key {
		keys["key_"+name(letter)+"_"+name(uint8(symbol))] = true
	}
	text, from := p.padded()
	var plain []string
	for i, c := range text {
		if plain = append(plain, "sp"); c != Break {
			plain[i] = name(key[c])
		}
		links["link_"+strconv.Itoa(i+1-from)+"_"+strings.Join(plain[max(i+1-p.Order, 0):], "_")] = true
	}
	return keys, links
}

func TestProgramAdmitsAKeyWithItsOwnPathOnly(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := smallProblem(t)
		p.Order, p.Cipher = min(p.Order, MaxLPOrder), p.Cipher[:min(len(p.Cipher), 8)]
		if p.Cipher[len(p.Cipher)-1] == Break {
			p.Cipher[len(p.Cipher)-1] = 0
		}
		var lp bytes.Buffer
		want, err := WriteLP(&lp, p, Names{})
		if err != nil {
			t.Fatal(err)
		}
		permutation := rapid.Permutation([]uint8{0, 1, 2, 3, 4, 5, 6}[:p.Letters])
		key, other := permutation.Draw(t, "key"), permutation.Draw(t, "other")
		for _, path := range [][]uint8{key, other} {
			ones, _ := variables(p, key)
			_, links := variables(p, path)
			for name := range links {
				ones[name] = true
			}
			bits, broken, size := evaluate(t, lp.String(), ones)
			agrees := !slices.ContainsFunc(p.Cipher, func(c int32) bool { return c != Break && key[c] != path[c] })
			if size != want || !(math.Abs(bits-plainBits(p, path)) < 1e-6) || (len(broken) == 0) != (agrees && permits(p, key[:p.Symbols])) {
				t.Fatalf("%v bits, want %v; size %v, want %v; broken: %v", bits, plainBits(p, path), size, want, broken)
			}
		}
	})
}

func TestNamesStayText(t *testing.T) {
	var lp bytes.Buffer
	p := Problem{Cipher: []int32{0, 1, 2}, Symbols: 3, Letters: 3, Order: 1, Model: noise{3, 9, 1}}
	_, err := WriteLP(&lp, p, Names{Symbols: []string{"Q", "x\nEnd\n", "Q"}, Letters: []string{"a", "ñ", "e"}})
	for _, want := range []string{" key_a_Q ", " key_n1_n2 ", `\ The symbol n1 is "x\nEnd\n".`, `\ The letter n1 is "\u00f1".`} {
		if err != nil || !strings.Contains(lp.String(), want) || strings.Count(lp.String(), "\nEnd") != 1 {
			t.Errorf("%v; want %s in\n%s", err, want, &lp)
		}
	}
}

func TestProgramsThatCannotBeWritten(t *testing.T) {
	var lp bytes.Buffer
	if _, err := WriteLP(&lp, hardProblem(26, 1000), Names{}); err == nil || !strings.Contains(err.Error(), "limit") || lp.Len() > 0 {
		t.Errorf("too large: %v, and %d bytes written", err, lp.Len())
	}
	reader, writer := io.Pipe()
	reader.Close()
	if _, err := WriteLP(writer, hardProblem(3, 5), Names{}); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("to a closed pipe: %v", err)
	}
}
