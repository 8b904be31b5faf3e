package ngram

import (
	"context"
	"errors"
	"fmt"
	"math"
	"sync"
)

// A Text is something to learn from.
type Text struct {
	Text string
	// Weight is how much each of its words counts. Zero means 1.
	Weight float64
}

// Options says what to train.
type Options struct {
	// Name labels the model in results.
	Name string
	// Letters is the alphabet, in order. If it is empty, it is a to z, or the
	// letters of a text in another script.
	Letters string
	// Order is that of the letter models, from 1 to MaxOrder.
	Order int
	// Prune trades accuracy for size. An n-gram is kept if it makes the training
	// text likelier by this many nats, times a factor for its kind.
	Prune float64
}

// Options.Prune is multiplied by these, for each part of the model. A puzzle with
// word breaks is solved mostly by the word model, and one without by the unspaced
// letter model, so the spaced letter model is pruned hardest.
const (
	pruneSpaced   = 30
	pruneUnspaced = 10
	pruneSpelling = 0.35
	pruneBigrams  = 1.3
	pruneTrigrams = 2.6
)

// Check reports what is wrong with the options, if anything.
func (o Options) Check() error {
	switch {
	case o.Order < 1 || o.Order > MaxOrder:
		return fmt.Errorf("the order must be from 1 to %d, not %d", MaxOrder, o.Order)
	case !(o.Prune >= 0) || math.IsInf(o.Prune, 0):
		return errors.New("the pruning threshold must be 0 or more")
	case !validName([]byte(o.Name)):
		return errors.New("the name must be printable, and 64 bytes at most")
	case o.Letters != "":
		_, err := NewAlphabet(o.Letters)
		return err
	}
	return nil
}

// Train makes a model of the texts. The same input gives the same file, on one kind of processor.
func Train(ctx context.Context, texts []Text, o Options) (*Model, error) {
	if err := o.Check(); err != nil {
		return nil, err
	}
	if o.Letters == "" {
		o.Letters = alphabetOf(texts)
	}
	alphabet, err := NewAlphabet(o.Letters)
	if err != nil {
		return nil, fmt.Errorf("the text's own letters will not do: %w", err)
	}
	c, err := readCorpus(ctx, alphabet, texts)
	if err != nil {
		return nil, err
	}
	p := &packedModel{name: []byte(o.Name), alphabet: []byte(alphabet.String()), order: []byte{byte(o.Order)}}
	n := alphabet.Len()
	numbers, common := trainLexicon(&p.words.lexicon, c)
	// The vectors take as long as all the rest, and little memory.
	var vectors sync.WaitGroup
	vectors.Go(func() { p.words.vectors = trainVectors(ctx, c, numbers, common) })
	for _, step := range []func(){
		func() { p.spaced = trainLetters(c.letters(true), n+1, o.Order, o.Prune*pruneSpaced) },
		func() { p.unspaced = trainLetters(c.letters(false), n, o.Order, o.Prune*pruneUnspaced) },
		func() { p.words.spelling = trainSpelling(c, o.Prune*pruneSpelling) },
		func() { trainWords(&p.words, c, numbers, common, o.Prune) },
	} {
		if ctx.Err() == nil {
			step()
		}
	}
	vectors.Wait()
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return Load(p.file())
}
