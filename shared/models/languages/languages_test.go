package languages

import (
	"bytes"
	"compress/gzip"
	"testing"

	"lmcipher/shared/ngram"
)

var sentences = map[string]string{
	"en": "The baker opens her shop before the sun is up.",
	"es": "La panadera abre su tienda antes de que salga el sol.",
	"de": "Die Bäckerin öffnet ihren Laden, bevor die Sonne aufgeht.",
	"fr": "La boulangère ouvre sa boutique avant le lever du soleil.",
	"it": "La fornaia apre la sua bottega prima che sorga il sole.",
	"la": "Pistor tabernam suam ante solis ortum aperit.",
}

func TestEachKnowsItsLanguageAndIsSmallEnoughToDownload(t *testing.T) {
	for code, own := range sentences {
		model, err := Load(t.Context(), code)
		if err != nil || model.Name != code {
			t.Fatal(code, err)
		}
		if _, err := ngram.Load(model.File()); err != nil {
			t.Fatalf("%s is loaded on trust, but: %v", code, err)
		}
		for other, text := range sentences {
			if cost := model.WordBits(text) / float64(len(text)); cost < 2.9 != (text == own) {
				t.Errorf("%s costs %.2f bits a character in %s", other, cost, code)
			}
		}
		var packed bytes.Buffer
		w := gzip.NewWriter(&packed)
		_, _ = w.Write(model.File())
		_ = w.Close()
		if limit := map[bool]int{true: 9e6, false: 2e6}[code == "en"]; packed.Len() > limit || len(model.File()) > 14e6 {
			t.Errorf("%s is %d bytes, and %d gzipped", code, len(model.File()), packed.Len())
		}
	}
	if _, err := Load(t.Context(), "xx"); err == nil {
		t.Error("an unknown language was loaded")
	}
}
