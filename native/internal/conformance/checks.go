package conformance

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"lmcipher/shared/backend"
	"lmcipher/shared/envelope"
	"lmcipher/shared/selm"
	"lmcipher/shared/vectors"
)

type check = func(ctx context.Context, tested, reference backend.Backend) (Drift, error)

// tolerance bounds the norm of an error, as a share of the norm of the right answer.
// float32 rounding stays far below it.
const tolerance = 1e-3

func compare(what string, got, want []float32) error {
	return compareWithin(tolerance, what, got, want)
}

// compareWithin returns an error if got is NaN, or differs from want by more than a share of want's norm.
func compareWithin(share float64, what string, got, want []float32) error {
	if len(got) != len(want) {
		return fmt.Errorf("%s has %d values, not %d", what, len(got), len(want))
	}
	var difference, size float64
	for i, w := range want {
		difference += float64(got[i]-w) * float64(got[i]-w)
		size += float64(w) * float64(w)
	}
	if !(difference <= share*share*size) {
		return fmt.Errorf("%s is off by %.2g of its size", what, math.Sqrt(difference/size))
	}
	return nil
}

// stepCheck compares the loss, the margins, and the gradient through the whole model.
func (s shape) stepCheck(m mode) check {
	return func(ctx context.Context, tested, reference backend.Backend) (Drift, error) {
		drift := Drift{Margin: m.margin}
		var answers [2][]backend.Evaluation
		for i, b := range []backend.Backend{tested, reference} {
			tasks, thetas := s.tasks(m, b.Model())
			var err error
			if answers[i], err = b.Step(ctx, tasks, thetas); err != nil {
				return drift, err
			}
		}
		tasks, _ := s.tasks(m, tested.Model())
		for i, task := range tasks {
			got, want := answers[0][i], answers[1][i]
			if len(got.Gradient) != len(want.Gradient) || len(got.Rivals) != len(want.Rivals) {
				return drift, fmt.Errorf("text %d: the evaluation has the wrong size", i)
			}
			gotHead, gotBackbone := task.Space.Split(got.Gradient)
			wantHead, wantBackbone := task.Space.Split(want.Gradient)
			if err := errors.Join(
				compare("the loss", []float32{got.Loss}, []float32{want.Loss}), compare("the margins", got.Margins, want.Margins),
				compare("the head's gradient", gotHead, wantHead), compare("the backbone's gradient", gotBackbone, wantBackbone),
			); err != nil {
				return drift, fmt.Errorf("text %d: %w", i, err)
			}
			if !slices.Equal(got.Rivals, want.Rivals) {
				return drift, fmt.Errorf("text %d: the rivals are %v, not %v", i, got.Rivals, want.Rivals)
			}
			for t, margin := range want.Margins {
				drift.Logits = max(drift.Logits, math.Abs(float64(got.Margins[t]-margin)))
			}
		}
		return drift, nil
	}
}

// reciteCheck compares greedy decoding. Some recitals end by tokens and some by bytes.
func (s shape) reciteCheck(m mode) check {
	return func(ctx context.Context, tested, reference backend.Backend) (Drift, error) {
		var answers [2][][]byte
		for i, b := range []backend.Backend{tested, reference} {
			tasks, thetas := s.tasks(m, b.Model())
			var recitals []backend.Recital
			for j, t := range tasks {
				n := min(len(t.Texts[0].Tokens), 20)
				recitals = append(recitals, backend.Recital{Space: t.Space, Theta: thetas[j], Prompt: t.Texts[0].Prompt, MaxTokens: n, Length: n * (1 + 9*(j%2))})
			}
			var err error
			if answers[i], err = b.Recite(ctx, recitals); err != nil {
				return Drift{}, err
			}
		}
		if !slices.EqualFunc(answers[0], answers[1], bytes.Equal) {
			return Drift{}, fmt.Errorf("recited %q, not %q", answers[0], answers[1])
		}
		return Drift{}, nil
	}
}

// An exchange has each back end decrypt what the other encrypted.
type exchange struct {
	name    string
	options selm.Options
	length  int
}

var exchanges = []exchange{
	{"sealed-head", selm.Options{Set: map[string]float64{"group": 2}}, 290},
	{"sealed-head-traced", selm.Options{Trace: func(selm.Step) {}}, 20}, // a device then stops after every step
	{"sealed-all", selm.Options{Tune: envelope.TuneAll, Set: map[string]float64{"chunk": 24}}, 60},
	{"compact", selm.Options{Variant: envelope.Compact, Set: map[string]float64{"chunk": 24, "group": 3}}, 110},
	{"original", selm.Options{Variant: envelope.Original, Set: map[string]float64{"check-every": 1}}, 16},
	{"l2", selm.Options{Variant: envelope.L2, Set: map[string]float64{"check-every": 1, "warmup": 8}}, 8},
	{"dist", selm.Options{Variant: envelope.Dist, Set: map[string]float64{"check-every": 1, "warmup": 20}}, 8},
}

// Exchange returns an error unless decrypter decrypts exactly what encrypter encrypts.
func Exchange(ctx context.Context, encrypter, decrypter backend.Backend, o selm.Options, message []byte) error {
	key := envelope.Key{1}
	o.Salt = rand.NewChaCha8([32]byte{})
	var ciphertext, opened bytes.Buffer
	if _, err := selm.Encrypt(ctx, &ciphertext, bytes.NewReader(message), key, encrypter, o); err != nil {
		return fmt.Errorf("encrypting: %w", err)
	}
	if err := decrypt(ctx, &opened, ciphertext.Bytes(), key, decrypter); err != nil {
		return fmt.Errorf("decrypting: %w", err)
	}
	if !bytes.Equal(opened.Bytes(), message) {
		return errors.New("the message came back changed")
	}
	return nil
}

func (e exchange) message() []byte {
	return bytes.Repeat([]byte("The tide turns at six.\x00\xff\n"), e.length)[:e.length]
}

func (e exchange) check(ctx context.Context, tested, reference backend.Backend) (Drift, error) {
	if err := Exchange(ctx, tested, reference, e.options, e.message()); err != nil {
		return Drift{}, fmt.Errorf("to the CPU: %w", err)
	}
	if err := Exchange(ctx, reference, tested, e.options, e.message()); err != nil {
		return Drift{}, fmt.Errorf("from the CPU: %w", err)
	}
	return Drift{}, nil
}

func decrypt(ctx context.Context, dst *bytes.Buffer, ciphertext []byte, secret envelope.Secret, b backend.Backend) error {
	reader, err := envelope.NewReader(bytes.NewReader(ciphertext))
	if err != nil {
		return err
	}
	return selm.Decrypt(ctx, dst, reader, secret, selm.Using(b), nil)
}

func vectorsCheck(model string) check {
	return func(ctx context.Context, tested, _ backend.Backend) (Drift, error) {
		return Drift{}, Vectors(ctx, tested, model)
	}
}

// Vectors runs the format's test vectors for the named model, which b must run.
func Vectors(ctx context.Context, b backend.Backend, model string) error {
	all, err := vectors.For(model)
	if err != nil || len(all) == 0 {
		return errors.Join(err, fmt.Errorf("there are no vectors for %s", model))
	}
	for _, v := range all {
		secret, err := v.Secret()
		if err != nil {
			return err
		}
		var released bytes.Buffer
		if err := v.Check(outcome(decrypt(ctx, &released, v.Ciphertext, secret, b)), released.Bytes()); err != nil {
			return err
		}
	}
	return nil
}

func outcome(err error) string {
	if err == nil {
		return "success"
	}
	return cmp.Or(selm.ErrorCode(err), err.Error())
}
