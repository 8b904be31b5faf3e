// Package export turns a ciphertext into files for other tools: each chunk's θ for
// NumPy and, for the paper's variants, the tuned model for transformers.
// docs/selm.md describes them.
package export

import (
	"context"
	"fmt"
	"regexp"

	"lmcipher/native/internal/npy"
	"lmcipher/shared/backend"
	"lmcipher/shared/backend/subspace"
	"lmcipher/shared/envelope"
	"lmcipher/shared/selm"
)

// An export has these two folders, or only the first.
const (
	ThetaFolder = "theta"
	ModelFolder = "model"
)

// A Writer saves one file, whose name has slashes.
type Writer func(name string, data []byte) error

// Write passes each file of the export of src to write, and returns the number of chunks.
func Write(ctx context.Context, write Writer, src *envelope.Reader, secret envelope.Secret, open selm.Opener) (chunks int, err error) {
	writeTheta := func(r backend.Recital) error {
		columns := 0
		if src.Header.Variant == envelope.Compact {
			columns = subspace.CodeBits
		}
		chunks++
		return write(fmt.Sprintf("%s/%06d.npy", ThetaFolder, chunks-1), npy.Marshal(r.Theta, columns))
	}
	if !HasModel(src.Header.Variant) {
		err = selm.ReadThetas(src, secret, open, writeTheta)
		return chunks, err
	}
	decrypted, err := record(ctx, src, secret, open)
	if err != nil || len(decrypted.recitals) == 0 {
		return 0, err
	}
	files, err := decrypted.modelFiles(ctx)
	if err != nil {
		return 0, err
	}
	for name, data := range files {
		if err := write(ModelFolder+"/"+name, data); err != nil {
			return 0, err
		}
	}
	return 1, writeTheta(decrypted.recitals[0])
}

// HasModel reports whether a variant is one of the paper's, whose θ changes only
// weights. The others add to the logits in a way that transformers has no layer for.
func HasModel(v envelope.Variant) bool { return v.InClear() }

var fileName = regexp.MustCompile(`^(theta/\d{6,}\.npy|model/((generation_|tokenizer_)?config\.json|(prompts|tokenizer|vocab)\.json|merges\.txt|model\.safetensors))$`)

// Writes reports whether an export can have a file of the given name.
func Writes(name string) bool { return fileName.MatchString(name) }
