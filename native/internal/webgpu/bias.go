package webgpu

import (
	"cmp"
	"context"

	"lmcipher/shared/backend"
	"lmcipher/shared/kernel"
)

// A logitsProgram runs the untuned model on texts, and reads back all its logits.
type logitsProgram struct {
	*network
	reader     textReader
	forwardEnd int
	readLogits readback
}

func (b *Backend) newLogitsProgram(s shape) *logitsProgram {
	m := b.newNetwork(s)
	reader := m.readTexts()
	m.forward()
	l := &logitsProgram{network: m, reader: reader, forwardEnd: m.mark()}
	l.readLogits = m.readback(m.logits)
	return l
}

// FitBias implements backend.Backend. The search runs on the host, while the device
// computes the logits of the next batch.
func (b *Backend) FitBias(ctx context.Context, tasks []backend.Task, search backend.BiasSearch) ([]backend.Result, error) {
	results := make([]backend.Result, len(tasks))
	describe := func(i int) shape {
		return shape{purpose: toGetLogits, texts: 1, capacity: tasks[i].Texts[0].Positions()}
	}
	return results, b.inBatches(len(tasks), describe, func(s shape, indices []int) error {
		batch := pick(tasks, indices)
		texts := packTexts(s, len(batch), func(i int) []backend.Text { return batch[i].Texts[:1] })
		var all kernel.Mat
		err := withProgram(b, s, func(l *logitsProgram) error {
			l.reader.load(l.program, texts)
			read, err := l.submit(l.launches[:l.forwardEnd], l.readLogits)
			if err == nil {
				all = kernel.View(cast[float32](read[0]), l.rows(), l.pitch())
			}
			return err
		})
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		logits := make([]kernel.Mat, len(batch))
		for i, t := range batch {
			logits[i] = t.Texts[0].Predictions(all.Slice(i*s.capacity, 0, s.capacity, b.model.Vocab))
		}
		// All tasks have one shape, so a batch's are consecutive.
		copy(results[indices[0]:], search.Run(indices[0], logits, kernel.AllThreads()))
		return nil
	})
}
