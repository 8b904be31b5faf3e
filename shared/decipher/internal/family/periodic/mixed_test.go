package periodic

import (
	"math/rand/v2"
	"slices"
	"testing"

	"lmcipher/shared/decipher/internal/family/breaker"
	"lmcipher/shared/models/languages"
	"lmcipher/shared/ngram"
)

func TestBestShiftAgreesWithTryingEachShift(t *testing.T) {
	model, err := languages.Load(t.Context(), "en")
	if err != nil {
		t.Fatal(err)
	}
	text, random := &breaker.Text{Language: breaker.NewLanguage(model)}, rand.New(rand.NewPCG(1, 1))
	for rows := range 200 {
		var counts [letters]int32
		for range rows {
			counts[random.IntN(letters)]++
		}
		keyed := breaker.Keyed([]uint8{uint8(random.IntN(letters)), uint8(random.IntN(letters)), 4, 17}, letters, rows%2 == 0)
		for _, q := range quagmires {
			costs := make([]ngram.Cost, letters)
			for shift := range costs {
				for cipher, plain := range q.slide(&keyed, shift) {
					costs[shift] += counts[cipher] * ngram.Cost(text.Singles()[plain])
				}
			}
			if shift, cost := q.bestShift(text, &keyed, &counts); cost != slices.Min(costs) || shift != slices.Index(costs, cost) {
				t.Fatalf("%s: shift %d at %d, of %v", q.title, shift, cost, costs)
			}
		}
	}
}
