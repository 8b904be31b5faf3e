// Package faulty registers a call whose types the generator must refuse: a field with no json
// tag, two types of one name, a type with its own JSON form, and an interface.
package faulty

import "time"

func register[A, R any](string, func(A) R) {}

type item struct{ Untagged int }

type Item struct{}

type result struct {
	Lower item      `json:"lower"`
	Upper Item      `json:"upper"`
	When  time.Time `json:"when"`
	What  any       `json:"what"`
}

func init() { register("faulty", func(string) result { return result{} }) }
