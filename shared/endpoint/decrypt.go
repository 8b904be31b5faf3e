package endpoint

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"

	"lmcipher/shared/backend"
	"lmcipher/shared/backend/cpu"
	"lmcipher/shared/envelope"
	"lmcipher/shared/kernel"
	"lmcipher/shared/selm"
)

// decrypt returns the whole message or none of it.
func (h *handler) decrypt(ctx context.Context, ciphertext []byte) ([]byte, *refusal) {
	key, model, refused := h.checkCiphertext(ciphertext)
	if refused != nil {
		return nil, refused
	}
	select {
	case h.jobs <- struct{}{}:
		defer func() { <-h.jobs }()
	case <-ctx.Done():
		return nil, refusalFor(ctx.Err())
	}
	src, err := envelope.NewReader(bytes.NewReader(ciphertext))
	if err != nil {
		return nil, refusalFor(err)
	}
	// A back end keeps its largest buffers, and the last message with them, so each request has its own.
	open := func(p envelope.Params) (backend.Backend, error) {
		return memoryLimitedBackend{cpu.New(model.Model, kernel.AllThreads()), p.Dim(p.ChunkBytes)}, nil
	}
	var message bytes.Buffer
	if err := selm.Decrypt(ctx, &message, src, key, open, nil); err != nil {
		return nil, refusalFor(err)
	}
	return message.Bytes(), nil
}

// checkCiphertext makes every check that needs no model to run, so that a bad request never
// waits for a job slot or takes one.
func (h *handler) checkCiphertext(ciphertext []byte) (key envelope.Key, model Model, refused *refusal) {
	src, err := envelope.NewReader(bytes.NewReader(ciphertext))
	if err != nil {
		return key, model, refusalFor(err)
	}
	if err := src.Header.CheckSecretKind(false); err != nil {
		return key, model, refuse(http.StatusUnprocessableEntity, "passphrase", "%v, and only keys are taken here", err)
	}
	i := slices.IndexFunc(h.keys, func(k envelope.Key) bool { return src.Unlock(k) == nil })
	if i < 0 {
		return key, model, refusalFor(envelope.ErrKey)
	}
	j := slices.IndexFunc(h.models, func(m Model) bool { return src.Header.IsFor(m.ID()) })
	if j < 0 {
		return key, model, refusalFor(fmt.Errorf("%w: the ciphertext needs model %x %q, which is not loaded", selm.ErrModel, src.Header.ModelID[:8], src.Header.ModelName))
	}
	return h.keys[i], h.models[j], checkGroups(src, h.models[j].MaxMessage)
}

// minMeanChunkBytes limits the number of chunks: a message may have as many as the
// longest allowed one would have at this length. Each chunk has a fixed cost, which
// is far higher when all layers are tuned, since every weight is then rewritten.
var minMeanChunkBytes = map[envelope.Tune]int{envelope.TuneHead: 32, envelope.TuneAll: 128}

// checkGroups authenticates every group, and holds the message to its limits.
func checkGroups(src *envelope.Reader, maxMessage int) *refusal {
	least := minMeanChunkBytes[src.Header.Tune]
	maxChunks := (maxMessage + least - 1) / least
	for length, chunks := 0, 0; ; {
		group, err := src.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return refusalFor(err)
		}
		if length += group.Length; length > maxMessage {
			return refuse(http.StatusRequestEntityTooLarge, "size", "the message is longer than the limit of %d bytes", maxMessage)
		}
		if chunks += len(group.Records); chunks > maxChunks {
			return refuse(http.StatusRequestEntityTooLarge, "size", "the message has more chunks than the limit of %d; encrypt it with longer ones", maxChunks)
		}
	}
}

// A memoryLimitedBackend recites fewer chunks at once as their dimension grows. Each takes memory
// in proportion to it, and a header may ask for a hundred times the usual.
type memoryLimitedBackend struct {
	backend.Backend
	dim int
}

func (b memoryLimitedBackend) Batch(backbone bool) int {
	// This is the largest dimension that the format allows, so each thread can take one chunk.
	const coordinatesPerThread = 1 << 17
	batch := b.Backend.Batch(backbone)
	for batch > 1 && batch*b.dim > coordinatesPerThread*int(kernel.AllThreads()) {
		batch /= 2
	}
	return batch
}
