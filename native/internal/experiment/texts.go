package experiment

import (
	_ "embed" // for the passages
)

// Both passages are in the public domain, and neither is in tiny's training text.
var (
	//go:embed texts/prose.txt
	Prose string // Joshua Slocum, Sailing Alone Around the World (1900)
	//go:embed texts/technical.txt
	Technical string // Isaac Newton, Opticks (fourth edition, 1730)
)
