// Package languages holds the n-gram models of all the built-in languages. A
// program that needs only some can import their own packages and be smaller.
// train.sh is their recipe.
package languages

import (
	"context"
	"fmt"
	"sync"

	"lmcipher/shared/models/de"
	"lmcipher/shared/models/en"
	"lmcipher/shared/models/es"
	"lmcipher/shared/models/fr"
	"lmcipher/shared/models/it"
	"lmcipher/shared/models/la"
	"lmcipher/shared/ngram"
)

var models = map[string]func() (*ngram.Model, error){
	"en": once(en.File), "es": once(es.File), "de": once(de.File),
	"fr": once(fr.File), "it": once(it.File), "la": once(la.File),
}

func once(file []byte) func() (*ngram.Model, error) {
	return sync.OnceValues(func() (*ngram.Model, error) { return ngram.LoadTrusted(file) })
}

// Load returns the model of en, es, de, fr, it or la, which is loaded on first
// use and then shared. It is a decipher.Library.
func Load(_ context.Context, code string) (*ngram.Model, error) {
	load, ok := models[code]
	if !ok {
		return nil, fmt.Errorf("there is no built-in language %q", code)
	}
	return load()
}
