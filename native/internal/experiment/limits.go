package experiment

import (
	"errors"
	"fmt"
	"slices"
)

// MaxTrials bounds an experiment, whose plan is held in memory.
const MaxTrials = 1_000_000

// ErrTooMany is an experiment of more than MaxTrials.
var ErrTooMany = errors.New("that is more than the limit of a million trials")

// Distinct refuses a list in which something would be counted twice.
func Distinct[T comparable](what string, list []T) error {
	for i, x := range list {
		if slices.Contains(list[:i], x) {
			return fmt.Errorf("the %s %v is given twice", what, x)
		}
	}
	return nil
}
