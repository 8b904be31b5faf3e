package main

import (
	"context"
	"slices"

	"lmcipher/shared/backend"
	"lmcipher/shared/selm"
)

const (
	// recordedChunks of 64 bytes are as much text as the page animates.
	recordedChunks = 4
	// maxFrames bounds the decoding that the animation adds to an encryption.
	maxFrames = 24
)

// A snapshot is one frame of the animation: the model at one step of its fine-tuning.
type snapshot struct {
	Step int `json:"step"`
	// Text is what it recites unaided, for the recorded chunks one after another.
	Text []byte `json:"text"`
	// Theta has '+', '-' or '0' for each coordinate of the first chunk.
	Theta string `json:"theta"`
}

// A recording keeps every θ that was tried for the first chunks of a sealed
// message, on a model whose tokens are bytes. It has an entry for each chunk.
type recording []attempt

// An attempt is the latest search for a chunk's θ.
type attempt struct {
	task     *backend.Task
	thetas   [][]float32
	accepted bool
}

// add is the selm.Options.Trace that fills the recording. It needs no lock, since the back end has one thread.
func (r *recording) add(s selm.Step) {
	if s.Chunk >= recordedChunks {
		return
	}
	for len(*r) <= int(s.Chunk) {
		*r = append(*r, attempt{})
	}
	a := &(*r)[s.Chunk]
	a.task, a.thetas, a.accepted = s.Task, append(a.thetas[:s.Step], slices.Clone(s.Theta)), s.Accepted
}

// complete reports whether there are recorded chunks, and all are memorised.
func (r recording) complete() bool {
	return len(r) > 0 && !slices.ContainsFunc(r, func(a attempt) bool { return !a.accepted })
}

// frames has the model recite the recorded chunks at evenly spaced steps.
func (r recording) frames(ctx context.Context, b backend.Backend) ([]snapshot, error) {
	last := 0
	for _, a := range r {
		last = max(last, len(a.thetas)-1)
	}
	frames := make([]snapshot, min(last+1, maxFrames))
	var recitals []backend.Recital
	for i := range frames {
		frames[i].Step = i * last / max(len(frames)-1, 1)
		frames[i].Theta = signs(r[0].at(frames[i].Step))
		for _, a := range r {
			text := a.task.Texts[0]
			n := len(text.Tokens)
			recitals = append(recitals, backend.Recital{Space: a.task.Space, Theta: a.at(frames[i].Step), Prompt: text.Prompt, Length: n, MaxTokens: n})
		}
	}
	texts, err := b.Recite(ctx, recitals)
	for i, text := range texts {
		f := &frames[i/len(r)]
		f.Text = append(f.Text, text...)
	}
	return frames, err
}

// at returns θ at a step. A chunk that is done early keeps its last.
func (a attempt) at(step int) []float32 { return a.thetas[min(step, len(a.thetas)-1)] }

func signs(theta []float32) string {
	text := make([]byte, len(theta))
	for i, x := range theta {
		switch {
		case x > 0:
			text[i] = '+'
		case x < 0:
			text[i] = '-'
		default:
			text[i] = '0'
		}
	}
	return string(text)
}
