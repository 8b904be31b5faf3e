package decipher_test

import (
	"regexp"
	"strings"
	"testing"

	"lmcipher/shared/decipher"
	"lmcipher/shared/models/languages"
)

const meeting = "The committee met on Tuesday to discuss the plans for the new library and the school."

func TestANumberThatTwoFontsReadIsUnsure(t *testing.T) {
	const request = "Please send the signed form back to our office before the end of next month."
	first := func(text string) string { return withOffset(text, -29, spelt) }
	second := func(text string) string { return withOffset(text, -31, spelt) }
	for name, c := range map[string]struct {
		garbled string
		unsure  int
	}{
		"on its own line": {second(request+"\n") + first(meeting+"\n") + second("4765\n") + first(meeting), 4},
		"in a sentence":   {second(request+"\n") + first(meeting+" It comes to ") + second("4765") + first(" dollars."), 4},
		"or clear":        {withOffset(request, 1, raw) + "\n45\n" + withOffset(meeting, 1, raw), 2},
		"only one font":   {first(meeting + "\n4765\n" + request), 0},
		"only one reads":  {second(request+"\n") + first(meeting+" It comes to 4795 dollars."), 0},
	} {
		r, unsure := solve(t, c.garbled, decipher.Options{Align: true}), 0
		for _, cell := range r.Cells {
			if cell.Mark == "unsure" && strings.ContainsAny(cell.Plain, "0123456789") {
				unsure++
			}
		}
		if unsure != c.unsure || (r.Verdict == decipher.Solved) != (c.unsure == 0) {
			t.Errorf("%s: %s, with %d digits unsure: %q", name, r.Verdict, unsure, r.Plaintext)
		}
	}
}

func TestAKnownFontReadsWhatIsNotProse(t *testing.T) {
	for _, write := range []func(int) string{raw, spelt} {
		font := func(text string) string { return withOffset(text, -29, write) }
		key := solve(t, font(meeting), decipher.Options{}).FontKey
		const total, capitals = "The total is 4,750 dollars and the account number is 83921", "YES\nNO\nYES\nNO\nNOTES\nUSA\nIV\nTOTAL\nBBC"
		for plain, garbled := range map[string]string{
			total:                         regexp.MustCompile(`\d[\d,]+`).ReplaceAllStringFunc(total, font),
			capitals:                      font(capitals),
			"Our R&D team works at AT&T.": font("Our R&D team works at AT&T."),
		} {
			for _, o := range []decipher.Options{{}, {FontKey: key}} {
				if r := solve(t, font(meeting+"\n")+garbled, o); r.Plaintext != meeting+"\n"+plain || r.Verdict != decipher.Solved {
					t.Errorf("%s: %q", r.Verdict, r.Plaintext)
				}
			}
		}
	}
}

func TestAnOffsetIsGuessedForTextThatIsNotProse(t *testing.T) {
	for _, plain := range []string{
		"SKU 88213 qty 4 at 19.99; SKU 55102 qty 12 at 3.50; SKU 90017 qty 1 at 249.00; subtotal 370.96; VAT 74.19; total 445.15",
		`for (int i = 0; i < n; i++) { sum += a[i] * b[i]; } if (sum > 100) { printf("%d", sum); return -1; } else return 0;`,
		"De commissie kwam dinsdag bijeen om de plannen voor de nieuwe bibliotheek en de school te bespreken, zoals afgesproken.",
	} {
		if r := solve(t, withOffset(plain, -29, spelt), decipher.Options{}); r.Plaintext != plain || r.Verdict != decipher.Uncertain {
			t.Errorf("%s: %q", r.Verdict, r.Plaintext)
		}
	}
}

func TestAFontKeyLastsThroughOtherPages(t *testing.T) {
	font := byFirstUse(1, spelt)
	key := solve(t, font(firstPage), decipher.Options{}).FontKey
	key = strings.Replace(key, " space\n", " space  # checked\n", 1)
	if !strings.Contains(key, " ?  # ") || !strings.Contains(key, "checked") {
		t.Fatalf("the key has no guess, or no space:\n%s", key)
	}
	for plain, page := range map[string]string{secondPage: secondPage, "the men went home": font("the men went home")} {
		if r := solve(t, page, decipher.Options{FontKey: key}); r.Plaintext != plain || r.Verdict != decipher.Solved || r.FontKey != key {
			t.Errorf("%s: %q, and the key\n%s", r.Verdict, r.Plaintext, r.FontKey)
		}
	}
	_, err := decipher.Solve(t.Context(), []byte("The total is "+withOffset("4,750", -29, raw)+" dollars."), languages.Load, decipher.Options{FontKey: key})
	if err == nil || !strings.Contains(err.Error(), "different extractors") {
		t.Error(err)
	}
}
