package decipher_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"lmcipher/shared/decipher"
	"lmcipher/shared/models/languages"
)

func TestClearNumbersInAGarbledLineAreKept(t *testing.T) {
	const plain = secondPage + "\nThe sum of 4,317 pounds was paid in 1873, and a further 45 in the next year."
	for name, font := range map[string]func(string) string{
		"an offset":   func(text string) string { return withOffset(text, -29, spelt) },
		"first use":   byFirstUse(20, spelt),
		"private use": func(text string) string { return withOffset(text, 0xF000, raw) },
	} {
		r := solve(t, regexp.MustCompile(`\D+`).ReplaceAllStringFunc(plain, font), decipher.Options{})
		if !strings.Contains(r.Plaintext, "of 4,317 pounds was paid in 1873, and a further 45 in") {
			t.Errorf("%s: %q", name, r.Plaintext)
		}
	}
}

func TestAnOffsetThatNoLetterFixesLeavesDigitsUnsure(t *testing.T) {
	r := solve(t, secondPage+"\n"+withOffset("1999 2004 1987 2010", -29, raw), decipher.Options{})
	if r.Verdict != decipher.Uncertain || !slices.Contains(r.Unsure, raw('9'-29)) {
		t.Errorf("%s, unsure of %q: %q", r.Verdict, r.Unsure, r.Plaintext)
	}
	// Nor does the saved key vouch for the digits that did not occur.
	if !regexp.MustCompile(`U\+0018 +5 \?`).MatchString(r.FontKey) {
		t.Error(r.FontKey)
	}
}

func TestACapitalThatIsOnlyInANameIsUnsure(t *testing.T) {
	font := byFirstUse(1, spelt)
	plain := strings.NewReplacer(" he ", " Foscar ", "He ", "Foscar ", "the men", "Foscar's men").Replace(firstPage + "\n" + secondPage)
	if r := solve(t, font(plain), decipher.Options{}); !slices.Contains(r.Unsure, font("F")) || slices.Contains(r.Unsure, font("T")) {
		t.Errorf("unsure of %q: %q", r.Unsure, r.Plaintext)
	}
}

func TestAHyphenAtTheEndOfALineHidesNoMark(t *testing.T) {
	const plain = "It had three victories over teams ranked in the top ten at the time of the meeting (eighth-\n" +
		"ranked Memphis, ninth-ranked Michigan State and sixth-ranked Ohio State). The team was\n" +
		"undefeated at home until its last home game of the season, and it's still the best there is."
	lines := strings.Split(plain, "\n")
	for i, line := range lines {
		lines[i] = likePdftotext.ReplaceAllString(withOffset(line, -29, raw), " ")
	}
	if r := solve(t, strings.Join(lines, "\n"), decipher.Options{}); r.Plaintext != plain {
		t.Errorf("%q", r.Plaintext)
	}
}

func TestPrivateUseLigaturesInClearText(t *testing.T) {
	for _, plain := range []string{"The first floor was filled with fine flowers.", strings.Repeat(secondPage[:300]+".\n", 7) + firstPage} {
		if r := solve(t, strings.NewReplacer("fi", "\uF001", "fl", "\uF002").Replace(plain), decipher.Options{}); r.Plaintext != plain {
			t.Errorf("%q", r.Plaintext)
		}
	}
}

func TestALostFontBesideClearTextPointsToOCR(t *testing.T) {
	text := secondPage[:96] + "\n" + regexp.MustCompile(`\S`).ReplaceAllString(firstPage[:150], "\uFFFD")
	if r, err := decipher.Solve(t.Context(), []byte(text), languages.Load, decipher.Options{}); err == nil || !strings.Contains(err.Error(), "OCR") {
		t.Errorf("%+v, %v", r, err)
	}
}

func TestSpeltCodesMayHaveMixedLineEnds(t *testing.T) {
	garbled := strings.Replace(withOffset(secondPage, -29, spelt), "\n", "\r\n", 1)
	if r := solve(t, garbled, decipher.Options{}); r.Plaintext != secondPage {
		t.Errorf("%q", r.Plaintext)
	}
}
