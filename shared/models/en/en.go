// Package en embeds the n-gram model of English. Whoever passes it on must pass on
// the NOTICE file beside it, which credits its training text.
package en

import _ "embed" // for File

// File is the model, for ngram.Load. It must not be changed.
//
//go:embed en.ngram
var File []byte
