package decipher

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"lmcipher/shared/decipher/internal/family/breaker"
	"lmcipher/shared/decipher/internal/family/catalog"
	"lmcipher/shared/decipher/internal/finding"
	"lmcipher/shared/decipher/internal/layer"
	"lmcipher/shared/decipher/internal/score"
	"lmcipher/shared/decipher/internal/stretch"
	"lmcipher/shared/ngram"
)

// A view is the input, or what lies under some of its layers.
type view struct {
	// Decoding has the text, and the layer of outer that it came from. For the input itself outer is nil.
	layer.Decoding
	outer *view
	// key is set if that layer is a cipher with a key.
	key *breaker.Key
	// assumed is the cost of all the layers.
	assumed ngram.Cost
	// only, if not empty, is the cipher or layer that must lie under this view.
	only string

	// The text is before, cipher and after, of which the first and last are not enciphered.
	before, cipher, after string
	// counted returns the letters of cipher.
	counted   func() *breaker.Text
	backwards *view

	// solver searches for a simple substitution, and gives an attempt or a refusal.
	solver  *solver
	attempt *attempt
	refusal error
}

// heading matches a short first line that a blank one sets apart, and that has no more than its first letters in capitals.
var heading = regexp.MustCompile(`^(?:[^\pL\n]*\pL\p{Ll}*\b){1,8}[^\pL\n]*\n\n\s*`)

func (id *identifier) newView(text string, outer *view) *view {
	v := &view{Decoding: layer.Decoding{Text: text}, outer: outer, cipher: text, solver: id.without(func(*Options) {})}
	if outer != nil {
		v.assumed, v.only = outer.assumed, outer.only
	}
	if runs, around := v.solver.guessClear(text, id.model).Parts(); len(runs) == 1 {
		v.before, v.cipher, v.after = around[0], runs[0], around[1]
	}
	// A heading too short to be sure of is still no part of a cipher that is all in capitals, or has no letters.
	const longestHeading = 100 // bytes
	if found := heading.FindString(text[:min(len(text), longestHeading)]); v.before == "" && found != strings.ToUpper(found) && len(found) < len(v.cipher) {
		if rest := v.cipher[len(found):]; rest == strings.ToUpper(rest) {
			v.before, v.cipher = found, rest
		}
	}
	v.counted = sync.OnceValue(func() *breaker.Text { return breaker.NewText(v.cipher) })
	return v
}

// under returns the view of what a layer of v holds.
func (id *identifier) under(v *view, d layer.Decoding) *view {
	if d.MergesJV {
		language, letters := id.language(id.model), breaker.NewText(d.Text).Letters
		finding.Part(language, letters, 'u'-'a', 'v'-'a')
		finding.Part(language, letters, breaker.I, breaker.J)
		d.Text = finding.Write(d.Text, letters)
	}
	inner := id.newView(d.Text, v)
	if inner.Decoding, inner.assumed = d, v.assumed+d.Cost; v.only == d.Name {
		inner.only = ""
	}
	return inner
}

// unwrap returns v and all the views under it. Those under a layer that is evident come before v, and the rest after it.
func (id *identifier) unwrap(v *view) (all []*view) {
	const deepest = 12 // layers
	var guessed []*view
	if len(v.layers()) < deepest && v.Name != layer.Groups {
		for _, d := range layer.Decodings(v.cipher, func() *breaker.Language { return id.language(id.model) }) {
			if inner := id.unwrap(id.under(v, d)); d.Evident {
				all = append(all, inner...)
			} else {
				guessed = append(guessed, inner...)
			}
		}
	}
	return slices.Concat(all, []*view{v}, guessed)
}

// reversed returns the view of v written backwards, or nil if v is such a view itself.
func (id *identifier) reversed(v *view) *view {
	if v.backwards == nil && v.Name != layer.Reversed && v.Name != layer.Groups {
		v.backwards = id.under(v, layer.Reverse(v.cipher))
	}
	return v.backwards
}

// layers returns the views from the outermost layer's down to v.
func (v *view) layers() []*view {
	if v.outer == nil {
		return nil
	}
	return append(v.outer.layers(), v)
}

// evident reports whether v lies under layers that are all beyond doubt.
func (v *view) evident() bool {
	return v.outer != nil && !slices.ContainsFunc(v.layers(), func(v *view) bool { return !v.Evident })
}

// maySubstitute reports whether a simple substitution is to be tried. Renaming symbols leaves it the one that the outer view has.
func (v *view) maySubstitute() bool {
	return (v.only == "" || v.only == catalog.Substitution) && v.Name != layer.Pairs && v.Name != layer.Numbers
}

// asClearText ends the search if an evident layer holds text that reads as it is.
func (id *identifier) asClearText(v *view) bool {
	if !id.isClearText(v) {
		return false
	}
	r := id.reportDecoded(v, Solved)
	if !holds(id.model.Alphabet, r.Plaintext, id.Cribs) {
		r.Verdict, r.Notes = Uncertain, append(r.Notes, lacksCrib)
	}
	return id.finish(r)
}

func (id *identifier) isClearText(v *view) bool {
	if !v.evident() || v.only != "" || v.cipher != v.Text || id.language(id.model) == nil {
		return false
	}
	t := id.letters(v, id.model)
	start := wholeWords(v.Text, 0, clearSample)
	letters := breaker.NewText(start).Letters
	// It must save a bit a letter, as words or else without its word breaks.
	least := float64(max(stretch.ClearBits, len(letters)))
	if stretch.LanguageBits(id.model, start) < least && float64(t.SingleCost(letters)-score.Unspaced(id.model, t.InModel(letters)))/ngram.Bit < least {
		return false
	}
	from, to := finding.WorstStretch(t.Language, t.Letters)
	return from == to
}

// clearSample is the number of bytes by which clear text is judged.
const clearSample = 1000

// languageOf returns the model under which some clear text reads best. Others are tried only if it reads less than well in the first.
func (id *identifier) languageOf(text string) *ngram.Model {
	const readsWell = 2.0 // bits saved on each letter; prose saves nearly 3 in its own language
	text = wholeWords(text, 0, clearSample)
	best, most := id.model, stretch.LanguageBits(id.model, text)
	for _, name := range otherLanguages {
		if id.Language != "" || !strings.Contains(text, " ") || most >= readsWell*float64(len(breaker.NewText(text).Letters)) {
			break
		}
		if model, err := id.models(id.ctx, name); err == nil && stretch.LanguageBits(model, text) > most+otherLanguageCost/ngram.Bit {
			best, most = model, stretch.LanguageBits(model, text)
		}
	}
	return best
}
