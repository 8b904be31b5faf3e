package decipherstudy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"

	"lmcipher/native/internal/experiment"
	"lmcipher/shared/decipher/exact"
)

const (
	// entropySample characters, from the start of the text, give a model's entropy.
	entropySample = 100_000
	// maxSample bounds the messages that one cipher's estimate holds in memory.
	maxSample = 2_000_000
)

// Equivocation is the study of the uncertainty that a cipher leaves about its message
// and its key, against its length, beside what Shannon's theory predicts.
type Equivocation struct {
	Ciphers
	Orders []int
	// Sample is the number of messages that an estimate is summed over.
	Sample int
}

// A measurement is the equivocation of one cipher under one model, in bits.
type measurement struct {
	Key       string `json:"key"`
	Order     int    `json:"order"`
	Length    int    `json:"length"`
	Plaintext string `json:"plaintext"`
	Answer    string `json:"answer"`
	Letters   int    `json:"letters"`
	Wrong     int    `json:"wrong"`

	MessageBits float64 `json:"messageBits"`
	KeyBits     float64 `json:"keyBits"`
	// ExactMessageBits is there if the cipher is short enough to sum over every key.
	ExactMessageBits *float64 `json:"exactMessageBits,omitempty"`
}

// modelTrials has what the theory predicts for one model, and the trials that test it.
type modelTrials struct {
	exact.Theory
	order int
	// byLength has the study's lengths in turn. atUnicity has ciphers as long as
	// the unicity distance, if the text has any.
	byLength, atUnicity []experiment.Trial
}

// Check reports options that are wrong whatever the model and the text are.
func (e Equivocation) Check() error {
	switch {
	case len(e.Orders) == 0 || slices.Min(e.Orders) < 1 || slices.Max(e.Orders) > exact.MaxEquivocationOrder:
		return fmt.Errorf("an order must be from 1 to %d", exact.MaxEquivocationOrder)
	case e.Sample < 1 || e.Sample > maxSample:
		return fmt.Errorf("the sample must be from 1 to %d messages", maxSample)
	}
	return cmp.Or(e.check(), experiment.Distinct("order", e.Orders))
}

// Run carries out what is left of the study, and returns its report. A
// shard returns none. The study must pass Check.
func (e Equivocation) Run(ctx context.Context, r experiment.Run) (report string, err error) {
	s, err := e.source(slices.Max(e.Orders), true)
	if err != nil {
		return "", err
	}
	perModel := make([]modelTrials, len(e.Orders))
	for _, length := range s.Lengths {
		passages, err := s.passages(r, length)
		if err != nil {
			return "", err
		}
		for i, order := range e.Orders {
			perModel[i].byLength = append(perModel[i].byLength, e.trials(s, order, fmt.Sprint("n", length), passages)...)
		}
	}
	var trials []experiment.Trial
	for i, order := range e.Orders {
		mt := &perModel[i]
		mt.order, mt.Letters = order, s.Model.Alphabet.Len()
		if mt.Entropy, err = exact.Entropy(ctx, s.Model.Letters(true), mt.Letters, order, s.sample()); err != nil {
			return "", err
		}
		if length := math.Round(mt.Unicity() / s.letterShare()); length <= maxPassage {
			passages, _ := s.passages(r, int(length)) // a short text has none, and the report shows a dash
			mt.atUnicity = e.trials(s, order, "unicity", passages)
		}
		trials = slices.Concat(trials, mt.byLength, mt.atUnicity)
	}
	settings := s.settings("equivocation")
	settings["orders"], settings["sample"] = e.Orders, e.Sample
	f := &experiment.Folder{Run: r}
	if err := f.Open(settings); err != nil {
		return "", err
	}
	defer f.Close()
	if err := f.RunTrials(ctx, "summing over keys", runtime.GOMAXPROCS(0), trials); err != nil || f.StopsAsShard() {
		return "", err
	}
	return e.report(f, s, perModel, trials)
}

// sample returns whole words from the start of the text.
func (s *source) sample() []uint8 {
	end := min(entropySample, len(s.letters))
	for end < len(s.letters) && s.letters[end] != s.Model.Alphabet.Space() {
		end++
	}
	return s.letters[:end]
}

// letterShare is the share of the text's characters that are not spaces.
func (s *source) letterShare() float64 {
	letters, _ := s.compare(s.sample(), nil)
	return float64(letters) / float64(len(s.sample()))
}

func (e Equivocation) trials(s *source, order int, group string, passages [][]uint8) (trials []experiment.Trial) {
	for i, plain := range passages {
		key := fmt.Sprintf("%s/%s/%03d", orderName(order), group, i)
		trials = append(trials, experiment.Trial{Key: key, Do: func(ctx context.Context, _ int) (any, error) {
			p := s.problem(plain, order, true)
			best, err := exact.Solve(ctx, p, nil)
			if err := cmp.Or(ctx.Err(), err); err != nil {
				return nil, err
			}
			sampled, err := p.SampleEquivocation(ctx, best.Key, e.Sample)
			if err != nil {
				return nil, err
			}
			guess := p.Read(best.Key)
			d := measurement{
				Key: key, Order: order, Length: len(plain), MessageBits: sampled.Message, KeyBits: sampled.Key,
				Plaintext: s.Model.Alphabet.Decode(plain), Answer: s.Model.Alphabet.Decode(guess),
			}
			d.Letters, d.Wrong = s.compare(plain, guess)
			all, err := p.SumEquivocation(ctx)
			if errors.Is(err, exact.ErrTooLong) {
				return d, nil
			}
			d.ExactMessageBits = &all.Message
			return d, err
		}})
	}
	return trials
}
