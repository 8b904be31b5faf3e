package selmstudy

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"lmcipher/native/internal/experiment"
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

// messages returns the messages at equal numbers of tokens, and again at equal
// numbers of bytes, so that no variant can lose by length alone.
func (g Game) messages(r experiment.Run) (byTokens, byBytes []message, err error) {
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
		byTokens = []message{builtInMessage(r, "prose", 0), builtInMessage(r, "prose", 1)}
		for _, domain := range Domains()[1:] {
			byTokens = append(byTokens, builtInMessage(r, domain, 0))
		}
	}
	if len(byTokens) < 2 {
		return nil, nil, fmt.Errorf("the game needs two messages or more, and has %d", len(byTokens))
	}
	shortest := 1 << 30
	for i, m := range byTokens {
		if byTokens[i], err = m.cut(g.Model.Model, g.Length); err != nil {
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
	_, err := ciphers(g.Variants, game.Settings(), g.Set)
	return cmp.Or(err, selm.Options{Dim: g.Dim}.Check())
}

// Run carries out what is left of the game, and returns its report. A shard
// makes its share of the ciphertexts, and returns none. The game must pass Check.
func (g Game) Run(ctx context.Context, r experiment.Run) (report string, err error) {
	variants, err := ciphers(g.Variants, game.Settings(), g.Set)
	if err != nil {
		return "", err
	}
	byTokens, byBytes, err := g.messages(r)
	if err != nil {
		return "", err
	}
	if float64(g.Trials)*float64(len(variants)*len(byTokens)) > experiment.MaxTrials {
		return "", experiment.ErrTooMany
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
	f := &experiment.Folder{Run: r}
	var trials []experiment.Trial
	steps := map[string]int{} // the fewest that each trial of a paper variant can take
	// The variants alternate, so that the time taken so far predicts the time left.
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
	err = f.Open(map[string]any{
		"experiment": "game", "model": g.Model.identity(), "variants": g.Variants, "messages": byTokens,
		"length": g.Length, "dim": g.Dim, "trials": g.Trials, "set": g.Set,
	})
	if err != nil {
		return "", err
	}
	defer f.Close()

	total := 0
	for _, t := range f.Pending(trials) {
		total += steps[t.Key]
	}
	if err := g.announceTime(ctx, f, backends, total, byTokens[0].text); err != nil {
		return "", err
	}
	if err := f.RunTrials(ctx, "encrypting", len(backends), trials); err != nil || f.StopsAsShard() {
		return "", err
	}
	return g.attack(ctx, f, trials, byTokens)
}

// announceTime says how long the given number of steps will take.
func (g Game) announceTime(ctx context.Context, f *experiment.Folder, backends []backend.Backend, steps int, text []byte) error {
	if steps == 0 {
		return nil
	}
	step, err := stepTime(ctx, backends[0], g.Dim, text)
	if err != nil {
		return err
	}
	f.Notice(fmt.Sprintf("the ciphertexts need at least %d steps on %s: about %s on this machine, or more; you can stop and resume, or split the work with --shard",
		steps, g.Model.Name, roughDuration(step.Seconds()*float64(steps)/float64(len(backends)))))
	return nil
}

// A comparison is the attackers' result on one variant and one pair of messages.
type comparison struct {
	Variant string `json:"variant"`
	First   string `json:"first"`
	Second  string `json:"second"`
	// Outcomes is empty if too few of either message's trials succeeded.
	Outcomes    []game.Outcome     `json:"outcomes"`
	Information map[string]float64 `json:"mutualInformationNats"`
}

func (g Game) attack(ctx context.Context, f *experiment.Folder, encryptions []experiment.Trial, messages []message) (string, error) {
	results, err := experiment.Collect[encryption](f, encryptions)
	if err != nil {
		return "", err
	}
	var comparisons []experiment.Trial
	for _, variant := range g.Variants {
		for _, other := range messages[1:] {
			m := comparison{Variant: variant, First: messages[0].name, Second: other.name}
			comparisons = append(comparisons, experiment.Trial{Key: "match/" + variant + "/" + other.name, Do: func(ctx context.Context, _ int) (any, error) {
				return &m, m.attack(ctx, f, results)
			}})
		}
	}
	if err := f.RunTrials(ctx, "attacking", 1, comparisons); err != nil { // each comparison uses every core
		return "", err
	}
	return reportGame(f, encryptions, results, comparisons)
}

// trialsOf returns the results of one variant on one message.
func trialsOf(results []encryption, variant, message string) []encryption {
	return slices.DeleteFunc(slices.Clone(results), func(e encryption) bool { return e.Variant != variant || e.Message != message })
}

// successes returns the trials that gave a ciphertext.
func successes(trials []encryption) []encryption {
	return slices.DeleteFunc(slices.Clone(trials), func(e encryption) bool { return !e.Memorised })
}

// attack trains and tests each classifier on the two messages' ciphertexts.
func (m *comparison) attack(ctx context.Context, f *experiment.Folder, results []encryption) (err error) {
	var sides [2][][]float32
	for i, name := range []string{m.First, m.Second} {
		for _, e := range successes(trialsOf(results, m.Variant, name)) {
			theta, err := readTheta(f, e.Key, e.Coordinates)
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
	m.Information, err = game.MutualInformation(sides[0], sides[1], f.Seed)
	return err
}
