// Package tiny embeds the default model, a byte-level GPT of 445,952
// parameters. docs/models.md tells how it was made. Ciphertexts depend on its
// exact weights, so it is never retrained in place.
package tiny

import (
	"embed"
	"sync"

	"lmcipher/shared/gpt"
)

// Name is what the command line and ciphertexts call the model.
const Name = "tiny"

//go:embed config.json model.safetensors vocab.json merges.txt
var files embed.FS

var load = sync.OnceValue(func() *gpt.Model {
	model, err := gpt.Load(files.ReadFile)
	if err != nil {
		panic("tiny: " + err.Error())
	}
	return model
})

// Model returns the model, which is loaded on first use and then shared.
func Model() *gpt.Model { return load() }
