package decipherstudy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strconv"
	"time"

	"lmcipher/native/internal/experiment"
	"lmcipher/shared/decipher/exact"
)

// DefaultSearch names the search that solve uses without --exact.
const DefaultSearch = "default"

// Accuracy is the study of how many letters a search gets wrong, against the
// length of the cipher.
type Accuracy struct {
	Ciphers
	// A search is DefaultSearch, or the order of an exact search.
	Searches []string
	// NoSpaces takes the spaces out of each passage.
	NoSpaces bool
	// Timeout is for each cipher.
	Timeout time.Duration
}

// An attempt is one search on one cipher.
type attempt struct {
	Key       string `json:"key"`
	Search    string `json:"search"`
	Length    int    `json:"length"`
	Plaintext string `json:"plaintext"`
	Answer    string `json:"answer"`
	Letters   int    `json:"letters"`
	Wrong     int    `json:"wrong"`
	// Bits is the search's own cost of its answer, and TrueBits that of the plaintext.
	Bits     float64 `json:"bits"`
	TrueBits float64 `json:"trueBits"`
	Optimal  bool    `json:"optimal"`
	TimedOut bool    `json:"timedOut"`
	Seconds  float64 `json:"seconds"`
}

// searchError says that the answer is wrong although the model prefers the
// truth. Any other wrong answer is the model's fault: no search could mend it.
func (a attempt) searchError() bool {
	const roundingBits = 1e-4 // a smaller difference is a tie
	return a.Wrong > 0 && a.TrueBits < a.Bits-roundingBits
}

// orderOf returns 0 for anything but the order of an exact search.
func orderOf(search string) int {
	if order, err := strconv.Atoi(search); err == nil && order >= 1 && order <= exact.MaxOrder && strconv.Itoa(order) == search {
		return order
	}
	return 0
}

// Check reports options that are wrong whatever the model and the text are.
func (a Accuracy) Check() error {
	for _, search := range a.Searches {
		if search != DefaultSearch && orderOf(search) == 0 {
			return fmt.Errorf("a search is %s, or an order from 1 to %d, not %q", DefaultSearch, exact.MaxOrder, search)
		}
	}
	switch {
	case len(a.Searches) == 0:
		return errors.New("there must be at least one search")
	case a.Timeout <= 0:
		return errors.New("the time-out must be positive")
	}
	return cmp.Or(a.check(), experiment.Distinct("search", a.Searches))
}

// Run carries out what is left of the study, and returns its report. A
// shard returns none. The study must pass Check.
func (a Accuracy) Run(ctx context.Context, r experiment.Run) (report string, err error) {
	highest := 0
	for _, search := range a.Searches {
		highest = max(highest, orderOf(search))
	}
	s, err := a.source(highest, !a.NoSpaces)
	if err != nil {
		return "", err
	}
	bySearch := make([][]experiment.Trial, len(a.Searches))
	for _, length := range s.Lengths {
		passages, err := s.passages(r, length)
		if err != nil {
			return "", err
		}
		for i, search := range a.Searches {
			for j, plain := range passages {
				bySearch[i] = append(bySearch[i], a.trial(r, s, search, j, plain))
			}
		}
	}
	settings := s.settings("accuracy")
	settings["searches"], settings["spaces"], settings["timeout"] = a.Searches, !a.NoSpaces, a.Timeout.String()
	f := &experiment.Folder{Run: r}
	if err := f.Open(settings); err != nil {
		return "", err
	}
	defer f.Close()
	trials := slices.Concat(bySearch...)
	if err := f.RunTrials(ctx, "solving", runtime.GOMAXPROCS(0), trials); err != nil || f.StopsAsShard() {
		return "", err
	}
	return reportAccuracy(f, s, trials)
}

func (a Accuracy) trial(r experiment.Run, s *source, search string, number int, passage []uint8) experiment.Trial {
	name, order := search, orderOf(search)
	if order > 0 {
		name = orderName(order)
	}
	key := fmt.Sprintf("%s/n%d/%03d", name, len(passage), number)
	return experiment.Trial{Key: key, Do: func(ctx context.Context, _ int) (any, error) {
		alphabet, plain := s.Model.Alphabet, passage
		if a.NoSpaces {
			plain = alphabet.WithoutSpaces(slices.Clone(passage))
		}
		result := attempt{Key: key, Search: name, Length: len(passage), Plaintext: alphabet.Decode(plain)}
		var guess []uint8
		var err error
		if order > 0 {
			guess, err = a.solveExactly(ctx, s, order, plain, &result)
		} else {
			guess, err = a.solveByDefault(ctx, r, s, plain, &result)
		}
		result.Answer = alphabet.Decode(guess)
		result.Letters, result.Wrong = s.compare(plain, guess)
		// A search that is cancelled still answers, and that must not be saved.
		return result, cmp.Or(ctx.Err(), err)
	}}
}

func (a Accuracy) solveExactly(ctx context.Context, s *source, order int, plain []uint8, into *attempt) ([]uint8, error) {
	ctx, cancel := context.WithTimeout(ctx, a.Timeout)
	defer cancel()
	p, start := s.problem(plain, order, !a.NoSpaces), time.Now()
	best, err := exact.Solve(ctx, p, nil)
	if err != nil {
		return nil, err
	}
	into.Seconds, into.Optimal, into.TimedOut = time.Since(start).Seconds(), best.Optimal, !best.Optimal
	into.Bits, into.TrueBits = best.Bits, s.Model.Letters(!a.NoSpaces).Bits(plain, order)
	return p.Read(best.Key), nil
}
