package layer

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"lmcipher/shared/decipher/internal/family/breaker"
	"lmcipher/shared/ngram"
)

// The characters of Morse code, and their signals.
var (
	morseCharacters = []rune(`abcdefghijklmnopqrstuvwxyz0123456789.,?'!/()&:;=+-_"$@`)
	morseSignals    = strings.Fields(`.- -... -.-. -.. . ..-. --. .... .. .--- -.- .-.. -- -. --- .--. --.- .-. ... - ..- ...- .-- -..- -.-- --..
		----- .---- ..--- ...-- ....- ..... -.... --... ---.. ----.
		.-.-.- --..-- ..--.. .----. -.-.-- -..-. -.--. -.--.- .-... ---... -.-.-. -...- .-.-. -....- ..--.- .-..-. ...-..- .--.-.`)
)

// morseSigns undoes what word processors make of dots and dashes.
var morseSigns = strings.NewReplacer("·", ".", "•", ".", "∙", ".", "…", "...", "_", "-", "–", "-", "—", "-", "−", "-", "|", "/")

var morseSignal = regexp.MustCompile(`[.-]+`)

func decodeMorse(text string, _ func() *breaker.Language) []Decoding {
	const fewest, signalsPerError = 3, 50
	if strings.ContainsFunc(text, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }) {
		return nil
	}
	text = morseSigns.Replace(text)
	spans := morseSignal.FindAllStringIndex(text, -1)
	gap := func(i int) string { return text[spans[i-1][1]:spans[i][0]] }
	// The narrowest gap parts letters, and a slash counts for more than any space.
	width := func(i int) int {
		return len(strings.ReplaceAll(gap(i), "\n", " ")) + len(text)*strings.Count(gap(i), "/")
	}
	narrowest := 2 * len(text)
	for i := 1; i < len(spans); i++ {
		narrowest = min(narrowest, width(i))
	}
	var plain strings.Builder
	unknown := 0
	for i, span := range spans {
		if i > 0 && strings.Contains(gap(i), "\n\n") {
			plain.WriteString("\n\n")
		} else if i > 0 && width(i)/len(text) > narrowest/len(text) || i > 0 && width(i) > narrowest && !strings.Contains(gap(i), "\n") {
			plain.WriteByte(' ')
		}
		if at := slices.Index(morseSignals, text[span[0]:span[1]]); at >= 0 {
			plain.WriteRune(morseCharacters[at])
		} else {
			plain.WriteRune(unicode.ReplacementChar)
			unknown++
		}
	}
	if len(spans) < fewest || unknown*signalsPerError > len(spans) || strings.TrimSpace(strings.NewReplacer(".", "", "-", "", "/", "", ",", "").Replace(text)) != "" {
		return nil
	}
	return []Decoding{{Title: "Morse code", Text: plain.String(), Cost: ngram.Bit, Evident: true}}
}

func encodeMorse(text string) (string, error) {
	var signals []string
	for _, r := range strings.NewReplacer("’", "'", "‘", "'", "“", `"`, "”", `"`, "–", "-", "—", "-").Replace(strings.Join(strings.Fields(text), " ")) {
		if at := slices.Index(morseCharacters, unicode.ToLower(r)); at >= 0 {
			signals = append(signals, morseSignals[at])
		} else if r == ' ' {
			signals = append(signals, "/")
		} else {
			return "", fmt.Errorf("there is no %q in Morse code", r)
		}
	}
	return strings.Join(signals, " "), nil
}
