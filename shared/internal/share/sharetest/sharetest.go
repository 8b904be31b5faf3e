// Package sharetest stands in for the processes that share some work. Its helpers run one
// after another, before the leader, so that a test does not depend on timing.
package sharetest

import (
	"encoding/json"
	"testing"

	"lmcipher/shared/internal/share"
)

// A Team holds the results that its helpers have sent.
type Team struct {
	t       testing.TB
	results map[string][]byte
	// Received counts the steps whose results the leader was sent, and Own those that it did.
	Received, Own int
}

// New returns a team that has done nothing.
func New(t testing.TB) *Team { return &Team{t: t, results: map[string][]byte{}} }

// Helper returns the function of a helper that takes every nth step that is free, as if others took the rest.
func (team *Team) Helper(n int) share.Func {
	free := 0
	return func(step string, do func() any) []byte {
		if team.results[step] != nil {
			return nil
		}
		if free++; free%n == 0 {
			result, err := json.Marshal(do())
			if err != nil {
				team.t.Fatal(err)
			}
			team.results[step] = result
		}
		return nil
	}
}

// Leader is the leader's share.Func.
func (team *Team) Leader(step string, do func() any) []byte {
	if result := team.results[step]; result != nil {
		team.Received++
		return result
	}
	team.Own++
	do()
	return nil
}
