// Package share spreads long work over processes that have no memory in common, such as
// the workers of a web page, each of which has one thread.
//
// One process, the leader, does the work as usual, and only its answer counts. The others,
// its helpers, go through the same work. The slow parts are steps, each named by a hash of
// all that its result depends on, and done by whichever process reaches it first. A helper
// goes past a step that another has taken, and so runs ahead of the leader. The leader gets
// every step's result, so its answer is the same with any number of helpers.
package share

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
)

// A Func decides who does a step. If this process is to, it calls do and returns nil; a helper
// then sends the leader what do returned, as JSON. Otherwise it returns that JSON in the leader,
// once it has come, and nil in a helper. A step that is part of another must be done in place.
type Func = func(step string, do func() any) []byte

// Step returns the result of do, whichever process calls it, and f may be nil. The result must
// survive JSON, and depend on nothing but inputs, which hold no pointers. In a helper, ok is false
// for a step that another process has taken.
func Step[T any](f Func, do func() T, inputs ...any) (result T, ok bool) {
	if f == nil {
		return do(), true
	}
	hash := sha256.New()
	_, _ = fmt.Fprintf(hash, "%#v", inputs) // a hash takes any bytes
	sent := f(hex.EncodeToString(hash.Sum(nil)), func() any {
		result, ok = do(), true
		return result
	})
	if sent != nil && json.Unmarshal(sent, &result) != nil {
		return do(), true
	}
	return result, ok || sent != nil
}
