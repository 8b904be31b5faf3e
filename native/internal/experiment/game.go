package experiment

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"lmcipher/shared/backend"
	"lmcipher/shared/selm"
	"lmcipher/shared/selm/game"
)

// Game is the empirical IND-CPA game: can a classifier tell ciphertexts of the
// first message from those of each other one?
type Game struct {
	Model    Model
	Variants []string
	// Files, if there are any, replace the five built-in messages.
	Files []string
	// Length is the tokens in a message. Dim is for the paper's variants; 0 is their default.
	Length, Dim int
	// Trials is the number of ciphertexts of each message, for each variant.
	Trials int
	Set    map[string]float64
}

// These are the paper's settings for its game.
var gameSettings = map[string]float64{"check-every": 50, "max-steps": 2000}

// messages returns the messages at equal numbers of tokens, and again at equal
// numbers of bytes, so that no variant can lose by length alone.
func (g Game) messages(r Run) (byTokens, byBytes []message, err error) {
	for _, path := range g.Files {
		some, err := readMessages(path)
		if err != nil {
			return nil, nil, err
		}
		for _, m := range some {
			m.name = fmt.Sprintf("%d-%s", len(byTokens)+1, m.name)
			byTokens = append(byTokens, m)
		}
	}
	if len(g.Files) == 0 {
		byTokens = []message{r.sample("prose", 0), r.sample("prose", 1)}
		for _, domain := range Domains()[1:] {
			byTokens = append(byTokens, r.sample(domain, 0))
		}
	}
	if len(byTokens) < 2 {
		return nil, nil, fmt.Errorf("the game needs two messages or more, and has %d", len(byTokens))
	}
	shortest := 1 << 30
	for i, m := range byTokens {
		if byTokens[i], err = m.cut(g.Model.Tokenizer, g.Length); err != nil {
			return nil, nil, err
		}
		shortest = min(shortest, len(byTokens[i].text))
	}
	for _, m := range byTokens {
		if len(byBytes) > 0 && bytes.Equal(m.text[:shortest], byBytes[0].text) {
			return nil, nil, fmt.Errorf("%s and %s are the same in their first %d bytes, so no attacker could win; raise --length", byBytes[0].name, m.name, shortest)
		}
		byBytes = append(byBytes, message{m.name, m.text[:shortest]})
	}
	return byTokens, byBytes, nil
}

// Check reports options that are wrong whatever the model and the files hold.
func (g Game) Check() error {
	switch {
	case g.Trials < game.MinCiphertexts:
		return fmt.Errorf("the game needs at least %d trials", game.MinCiphertexts)
	case g.Length < 1:
		return errors.New("the length must be positive")
	}
	_, err := ciphers(g.Variants, gameSettings, g.Set)
	return cmp.Or(err, selm.Options{Dim: g.Dim}.Check())
}

// Run carries out what is left of the game, and returns its report. A shard
// makes its share of the ciphertexts, and returns none. The game must pass Check.
func (g Game) Run(ctx context.Context, r Run) (report string, err error) {
	variants, err := ciphers(g.Variants, gameSettings, g.Set)
	if err != nil {
		return "", err
	}
	byTokens, byBytes, err := g.messages(r)
	if err != nil {
		return "", err
	}
	if float64(g.Trials)*float64(len(variants)*len(byTokens)) > maxTrials {
		return "", errTooMany
	}

	backends, err := g.Model.Backends()
	if err != nil {
		return "", err
	}
	defer closeAll(backends)
	least := make([]int, len(variants))
	for v := range variants {
		c := &variants[v]
		if c.isPaper() {
			c.options.Dim = g.Dim
		}
		if least[v], err = c.options.LeastSteps(g.Model.Model); err != nil {
			return "", err
		}
	}
	f := &folder{Run: r}
	var trials []trial
	steps := map[string]int{} // the fewest that each trial of a paper variant can take
	// The variants take turns, which keeps the ETA honest.
	for i := range g.Trials {
		for v, c := range variants {
			messages := byBytes
			if c.isPaper() {
				messages = byTokens
			}
			for _, m := range messages {
				e := encryption{Key: fmt.Sprintf("%s/%s/%03d", c.name, m.name, i), Model: g.Model.Name, Message: m.name, Length: g.Length, Dim: c.options.Dim}
				trials = append(trials, c.trial(f, &backends, e, m.text))
				if c.isPaper() {
					steps[e.Key] = least[v]
				}
			}
		}
	}
	err = f.open(map[string]any{
		"experiment": "game", "model": g.Model.identity(), "variants": g.Variants, "messages": byTokens,
		"length": g.Length, "dim": g.Dim, "trials": g.Trials, "set": g.Set,
	})
	if err != nil {
		return "", err
	}
	defer f.close()

	total := 0
	for _, t := range f.pending(trials) {
		total += steps[t.key]
	}
	if err := g.warn(ctx, f, backends, total, byTokens[0].text); err != nil {
		return "", err
	}
	if err := f.play(ctx, "encrypting", len(backends), trials); err != nil || f.shardEnds() {
		return "", err
	}
	return g.attack(ctx, f, trials, byTokens)
}

// warn says how long the given number of steps will take.
func (g Game) warn(ctx context.Context, f *folder, backends []backend.Backend, steps int, text []byte) error {
	if steps == 0 {
		return nil
	}
	step, err := stepTime(ctx, backends[0], g.Dim, text)
	if err != nil {
		return err
	}
	f.Notice(fmt.Sprintf("the ciphertexts need at least %d steps on %s: about %s on this machine, or more; you can stop and resume, or split the work with --shard",
		steps, g.Model.Name, roughly(step.Seconds()*float64(steps)/float64(len(backends)))))
	return nil
}

// A match is the attackers' result on one variant and one pair of messages.
type match struct {
	Variant string `json:"variant"`
	First   string `json:"first"`
	Second  string `json:"second"`
	// Outcomes is empty if too few of either message's trials succeeded.
	Outcomes    []game.Outcome     `json:"outcomes"`
	Information map[string]float64 `json:"mutualInformationNats"`
}

func (g Game) attack(ctx context.Context, f *folder, encryptions []trial, messages []message) (string, error) {
	results, err := collect[encryption](f, encryptions)
	if err != nil {
		return "", err
	}
	var matches []trial
	for _, variant := range g.Variants {
		for _, other := range messages[1:] {
			m := match{Variant: variant, First: messages[0].name, Second: other.name}
			matches = append(matches, trial{"match/" + variant + "/" + other.name, func(ctx context.Context, _ int) (any, error) {
				return &m, m.play(ctx, f, results)
			}})
		}
	}
	if err := f.play(ctx, "attacking", 1, matches); err != nil { // each match uses every core
		return "", err
	}
	return reportGame(f, encryptions, results, matches)
}

// trialsOf returns the results of one variant on one message.
func trialsOf(results []encryption, variant, message string) []encryption {
	return slices.DeleteFunc(slices.Clone(results), func(e encryption) bool { return e.Variant != variant || e.Message != message })
}

// successes returns the trials that gave a ciphertext.
func successes(trials []encryption) []encryption {
	return slices.DeleteFunc(slices.Clone(trials), func(e encryption) bool { return !e.Memorised })
}

func (m *match) play(ctx context.Context, f *folder, results []encryption) (err error) {
	var sides [2][][]float32
	for i, name := range []string{m.First, m.Second} {
		for _, e := range successes(trialsOf(results, m.Variant, name)) {
			theta, err := f.readTheta(e.Key, e.Coordinates)
			if err != nil {
				return err
			}
			sides[i] = append(sides[i], theta)
		}
		if len(sides[i]) < game.MinCiphertexts {
			return nil
		}
	}
	if m.Outcomes, err = game.Play(ctx, sides[0], sides[1], f.Seed); err != nil {
		return err
	}
	information, err := game.MutualInformation(sides[0], sides[1], f.Seed)
	m.Information = map[string]float64{}
	for feature, nats := range information {
		m.Information[game.Feature(feature).String()] = nats
	}
	return err
}
