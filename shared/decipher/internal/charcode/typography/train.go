package typography

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
)

// counts has, for each context, how much of a text each glyph makes up in it.
type counts map[string]map[Glyph]float64

// add counts g in context, and in each of its suffixes.
func (c counts) add(context string, g Glyph, weight float64) {
	for ; ; context = shorter(context) {
		if c[context] == nil {
			c[context] = map[Glyph]float64{}
		}
		if c[context][g] += weight; context == "" {
			return
		}
	}
}

func (c counts) total(context string) (sum float64) {
	for _, g := range slices.Sorted(maps.Keys(c[context])) {
		sum += c[context][g]
	}
	return sum
}

// A Source is training text, and its share of the whole.
type Source struct {
	Text   string
	Weight float64
	// Foreign text teaches only forms, and no accents.
	Foreign bool
}

// Train returns the files of a language's two tables. gen.go calls it.
func Train(language string, sources []Source) (forms, accents string) {
	const formContexts, accentContexts = 600, 400
	formCounts, accentCounts := counts{}, counts{}
	for _, source := range sources {
		weight, context := source.Weight/float64(len(source.Text)), " "
		before, last, lastAccent, previous := byte(noLetter), byte(noLetter), Other, Other
		for _, r := range strings.Join(strings.Fields(source.Text), " ") {
			g := Of(string(r))
			formCounts.add(context, glyphs[g].form, weight)
			context = afterForm(context, glyphs[g].form)
			letters := cmp.Or(spelling(language, g), string(noLetter))
			if !source.Foreign && last != noLetter {
				accentCounts.add(beforeApostrophe(before, last), map[bool]Glyph{true: apostrophe, false: Space}[glyphs[g].form == apostrophe], weight)
			} else if !source.Foreign && previous == apostrophe && before != noLetter {
				accentCounts.add(afterApostropheOf(before), ASCII(letters[0]), weight)
			}
			accent := glyphs[g].accent
			previous = glyphs[g].form
			for _, letter := range []byte(letters) {
				if takesAccents(last) && !source.Foreign {
					accentCounts.add(accentContext(before, last, letter), lastAccent, weight)
				}
				before, last, lastAccent, accent = last, letter, accent, Other
				if lastAccent == Other {
					lastAccent = ASCII(letter)
				}
			}
		}
	}
	delete(accentCounts, "") // it would mix different letters' accents
	return formCounts.file(formContexts, earlierForms), accentCounts.file(accentContexts, func(string) []string { return nil })
}

func takesAccents(letter byte) bool { return strings.IndexByte("aceinosuy", letter) >= 0 }

// earlierForms returns the contexts that a text passes through just before it reaches one.
func earlierForms(context string) []string {
	runes := []rune(context)
	start := string(runes[:len(runes)-1])
	if first, ok := map[rune]string{'w': "a", 'T': "A", 'U': "A"}[runes[len(runes)-1]]; ok {
		return []string{start + first}
	}
	return []string{start}
}

// file writes about n contexts: those that predict most better than their suffixes do, and those that they need.
func (c counts) file(n int, needs func(context string) []string) string {
	gain := map[string]float64{}
	for context, row := range c {
		total, lower := c.total(context), c.total(shorter(context))
		for _, g := range slices.Sorted(maps.Keys(row)) {
			if below := c[shorter(context)][g]; lower > 0 {
				gain[context] += row[g] * math.Log2(row[g]/total/(below/lower))
			}
		}
	}
	kept := map[string]bool{}
	var keep func(context string)
	keep = func(context string) {
		if kept[context] || c[context] == nil {
			return
		}
		if kept[context] = true; context != "" {
			for _, other := range append(needs(context), shorter(context)) {
				keep(other)
			}
		}
	}
	ranked := slices.SortedFunc(maps.Keys(c), func(a, b string) int { return cmp.Or(cmp.Compare(gain[b], gain[a]), cmp.Compare(a, b)) })
	for _, context := range ranked {
		if len([]rune(context)) == 1 || len(kept) < n && gain[context] > 0 {
			keep(context)
		}
	}
	var file strings.Builder
	for _, context := range slices.Sorted(maps.Keys(kept)) {
		file.WriteString(context + "\t")
		// In half bits. A longer context leaves its rarer glyphs to the shorter ones.
		mostCost, total := []float64{35, 26, 18, 16, 14}[len([]rune(context))], c.total(context)
		for _, g := range slices.Sorted(maps.Keys(c[context])) {
			if cost := math.Round(-2 * math.Log2(c[context][g]/total)); cost <= mostCost && g.String() != "" {
				file.WriteString(g.String() + strconv.FormatInt(int64(cost), 36))
			}
		}
		file.WriteString("\n")
	}
	return file.String()
}
