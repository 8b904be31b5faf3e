// Package selmstudy has the SELM paper's experiments: Memorize and Game.
package selmstudy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"gonum.org/v1/gonum/floats"

	"lmcipher/native/internal/experiment"
	"lmcipher/shared/backend"
	"lmcipher/shared/envelope"
	"lmcipher/shared/selm"
)

// Memorize is the study of the steps and bytes that a message takes to memorise. It
// tries every combination of model, variant, swept setting, domain, length and dimension.
type Memorize struct {
	Models   []Model
	Variants []string
	// A domain is one of Domains, or one of the user's Files: a file, or a folder of them.
	Domains, Files []string
	// A length is in tokens, or 0 for a whole file. A dimension of 0 is the variant's own.
	Lengths, Dims []int
	// Trials take a domain's messages in turn, each under a new key.
	Trials int
	Set    map[string]float64
	// Sweep has the settings that take several values in turn.
	Sweep map[string][]float64
}

type domain struct {
	Name     string
	Messages []message
}

func (m Memorize) domains(r experiment.Run) ([]domain, error) {
	var list []domain
	var names []string
	for _, name := range m.Domains {
		d := domain{Name: name}
		for i := range min(m.Trials, maxSamples) {
			d.Messages = append(d.Messages, builtInMessage(r, name, i))
		}
		list, names = append(list, d), append(names, name)
	}
	for _, path := range m.Files {
		messages, err := readMessages(path)
		if err != nil {
			return nil, err
		}
		name := safeName(filepath.Base(path))
		list = append(list, domain{name, messages[:min(len(messages), m.Trials)]})
		names = append(names, name)
	}
	return list, experiment.Distinct("domain", names)
}

// maxSamples is the most different messages that are drawn from a built-in domain.
const maxSamples = 100

// Check reports options that are wrong whatever the models and the files hold.
func (m Memorize) Check() error {
	for _, name := range m.Domains {
		if !slices.Contains(Domains(), name) {
			return fmt.Errorf("there is no domain %q; there are %s", name, strings.Join(Domains(), ", "))
		}
	}
	for _, dim := range m.Dims {
		if err := (selm.Options{Dim: dim}).Check(); err != nil {
			return err
		}
	}
	_, err := sweep(m.Variants, m.Set, m.Sweep)
	switch {
	case slices.Contains(m.Variants, Caesar):
		return errors.New("the Caesar cipher memorises nothing; it is only for the game")
	case m.Trials < 1:
		return errors.New("there must be at least one trial")
	case slices.Min(m.Lengths) < 0 || slices.Min(m.Lengths) == 0 && len(m.Domains) > 0:
		return errors.New("a length must be positive, or 0 for the whole of a file")
	}
	return cmp.Or(err, experiment.Distinct("length", m.Lengths), experiment.Distinct("dimension", m.Dims))
}

// Run carries out what is left of the study, and returns its report. A
// shard returns none. The study must pass Check.
func (m Memorize) Run(ctx context.Context, r experiment.Run) (report string, err error) {
	variants, err := sweep(m.Variants, m.Set, m.Sweep)
	if err != nil {
		return "", err
	}
	f := &experiment.Folder{Run: r}
	m.Dims = withSavedDims(f, m.Dims)
	if float64(m.Trials)*float64(len(m.Models)*len(variants)*(len(m.Domains)+len(m.Files))*len(m.Lengths)*len(m.Dims)) > experiment.MaxTrials {
		return "", experiment.ErrTooMany
	}
	domains, err := m.domains(r)
	if err != nil {
		return "", err
	}
	var names, identities []string
	for _, model := range m.Models {
		names = append(names, safeName(model.Name))
		identities = append(identities, model.identity())
	}
	if err := experiment.Distinct("model", names); err != nil {
		return "", err
	}

	var backends []backend.Backend
	stages := make([][]experiment.Trial, len(m.Models))
	for i, model := range m.Models {
		if stages[i], err = m.trials(f, &backends, model, variants, domains); err != nil {
			return "", err
		}
	}
	err = f.Open(map[string]any{
		"experiment": "memorize", "models": identities, "variants": m.Variants, "domains": domains,
		"lengths": m.Lengths, "dims": m.Dims, "trials": m.Trials, "set": m.Set, "sweep": m.Sweep,
	}, "dims")
	if err != nil {
		return "", err
	}
	defer f.Close()
	for i, model := range m.Models {
		if backends, err = model.Backends(); err != nil {
			return "", err
		}
		err := f.RunTrials(ctx, "memorising on "+model.Name, len(backends), stages[i])
		closeAll(backends)
		if err != nil {
			return "", err
		}
	}
	if f.StopsAsShard() {
		return "", nil
	}
	return reportMemorize(f, slices.Concat(stages...), m.Trials)
}

// withSavedDims returns the dimensions that the folder already has, and any of dims that are new.
func withSavedDims(f *experiment.Folder, dims []int) []int {
	var saved []int
	if f.Saved("dims", &saved); saved == nil {
		return dims
	}
	if all := slices.Compact(slices.Sorted(slices.Values(slices.Concat(saved, dims)))); len(all) > len(saved) {
		return all
	}
	return saved
}

// A scorer gives one text's tokens, and its cross-entropy in bits.
type scorer func(context.Context, backend.Backend) (tokens int, bits float64, err error)

// crossEntropy returns a scorer that runs the model only at its first call.
func crossEntropy(text []byte, chunkTokens int) scorer {
	var once sync.Once
	var each []float64
	var err error
	return func(ctx context.Context, b backend.Backend) (int, float64, error) {
		once.Do(func() { _, each, err = selm.Surprisal(ctx, b, text, chunkTokens) })
		return len(each), floats.Sum(each), err
	}
}

// scoredTrial is trial, with the text's tokens and cross-entropy in its result.
func (c cipher) scoredTrial(f *experiment.Folder, backends *[]backend.Backend, e encryption, text []byte, score scorer) experiment.Trial {
	return experiment.Trial{Key: e.Key, Do: func(ctx context.Context, worker int) (_ any, err error) {
		if e.Tokens, e.CrossEntropy, err = score(ctx, (*backends)[worker]); err != nil {
			return nil, err
		}
		return c.trial(f, backends, e, text).Do(ctx, worker)
	}}
}

// trials lists a model's trials, with those of one combination next to each other.
func (m Memorize) trials(f *experiment.Folder, backends *[]backend.Backend, model Model, variants []cipher, domains []domain) (trials []experiment.Trial, err error) {
	for _, c := range variants {
		dims, chunkTokens := m.Dims, 0
		if !c.takesDim() {
			dims = []int{0}
		}
		if c.options.Variant == envelope.Compact {
			chunkTokens = int(c.options.Set["chunk"])
		}
		for _, d := range domains {
			for _, length := range m.Lengths {
				messages := make([]message, len(d.Messages))
				scores := make([]scorer, len(d.Messages))
				for i, whole := range d.Messages {
					if messages[i], err = whole.cut(model.Model, length); err != nil {
						return nil, err
					}
					scores[i] = crossEntropy(messages[i].text, chunkTokens)
				}
				for _, dim := range dims {
					c.options.Dim = dim
					if _, err := c.options.LeastSteps(model.Model); err != nil {
						return nil, err
					}
					for i := range m.Trials {
						message, score := messages[i%len(messages)], scores[i%len(messages)]
						e := encryption{
							Key:   fmt.Sprintf("%s/%s/%s/n%d-d%d/%03d", safeName(model.Name), labelOf(c.name, c.swept), d.Name, length, dim, i),
							Model: model.Name, Domain: d.Name, Message: message.name, Length: length, Dim: dim,
						}
						trials = append(trials, c.scoredTrial(f, backends, e, message.text, score))
					}
				}
			}
		}
	}
	return trials, nil
}
