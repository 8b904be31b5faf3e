package paper

import (
	"errors"
	"strings"
	"testing"

	"lmcipher/shared/gpt"
	"lmcipher/shared/models/tiny"
	"lmcipher/shared/selm/internal/construction"
)

func TestATokenThatCannotLeadIsRefusedAtOnce(t *testing.T) {
	model := &gpt.Model{Weights: gpt.RandomWeights(tiny.Model().Config, 1), Tokenizer: gpt.NumberTokenizer(256)}
	copy(model.Head.Row(0), model.Head.Row(200))
	model.Head.Row(0)[0] += 1e-5
	encoder, err := Original.NewEncoder(model, construction.Options{})
	if err != nil {
		t.Fatal(err)
	}
	check := encoder.(construction.FixedSize).Check
	if err := check([]int32{'a', 0}); !errors.Is(err, construction.ErrNoFit) || !strings.Contains(err.Error(), `"\x00"`) {
		t.Errorf("got %v", err)
	}
	if err := check([]int32{'a', 'b', 'a'}); err != nil {
		t.Error(err)
	}
}
