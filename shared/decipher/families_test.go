package decipher

import (
	"errors"
	"slices"
	"testing"

	"lmcipher/shared/decipher/internal/family"
	"lmcipher/shared/decipher/internal/score"
	"lmcipher/shared/models/languages"
	"lmcipher/shared/ngram"
)

// reversal is a family whose plaintext is no map of the symbols. Its one key turns the text round.
type reversal struct{ pool *family.Pool }

func (reversal) Homophonic() bool { return false }

func (reversal) Cost(p family.Problem) (ngram.Cost, error) {
	if p.Reading.Spaced || p.Reading.Places() == nil {
		return 0, errors.New("it is written in letters, without word breaks")
	}
	return 5 * ngram.Bit, nil
}

func (reversal) Start(p family.Problem) (*family.Pool, error) {
	p.Reading = p.Reading.ByPosition()
	s := new(reversal)
	s.pool = family.NewPool(p, s, nil, score.UsualSample)
	return s.pool, nil
}

func (s *reversal) Run(int)                  { s.pool.Add(nil) }
func (*reversal) KeyCost([]uint8) ngram.Cost { return 0 }
func (*reversal) Describe([]uint8) family.Description {
	return family.Description{Rule: "reversed"}
}

func (s *reversal) Letters([]uint8) (letters []uint8) {
	written := s.pool.Reading.Original
	for _, symbol := range slices.Backward(written.Text) {
		letters = append(letters, uint8(written.Symbols[symbol].Letter))
	}
	return letters
}

func TestAFamilyIsOneLineInTheTable(t *testing.T) {
	defer func(usual []family.Family) { families = usual }(families)
	families = append(slices.Clip(families), reversal{})
	for text, want := range map[string]string{
		"nedra gehtr ofdee serom thguo bdnae cnefe htded nemev ahew": "reversed",
		"jruni rzraq rqgur srapr naqob htugz berfr rqsbe gurtn eqra": "Caesar, shift 13",
	} {
		got, err := Solve(t.Context(), []byte(text), languages.Load, Options{Cribs: []string{"fence"}})
		if err != nil || got.Plaintext != "we have mended the fence and bought more seed for the garden" || got.Verdict != Solved || got.Rule != want {
			t.Errorf("%+v, %v", got, err)
		}
	}
}
