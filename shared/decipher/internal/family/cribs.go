package family

import (
	"slices"

	"lmcipher/shared/decipher/internal/read"
	"lmcipher/shared/ngram"
)

// Placements returns the sets of allowed letters to search under: those with the cribs
// in their most promising places, and then the hints' own. estimate should give the
// cost of the best key that a very quick search finds under a set.
func (p *Pool) Placements(estimate func(read.Allowed) ngram.Cost) []read.Allowed {
	const mostTried, mostKept = 400, 4 // places of each crib
	placements := []read.Allowed{p.Allowed}
	if len(p.required) == 0 {
		return placements
	}
	for _, crib := range p.required {
		type estimated struct {
			allowed read.Allowed
			cost    ngram.Cost
		}
		var next []estimated
		for _, outer := range placements {
			for _, allowed := range crib.Placements(p.Reading, outer, p.Rules.Homophonic, mostTried) {
				next = append(next, estimated{allowed, estimate(allowed)})
			}
		}
		slices.SortStableFunc(next, func(a, b estimated) int { return int(a.cost - b.cost) })
		placements = placements[:0]
		for _, e := range next[:min(len(next), mostKept)] {
			placements = append(placements, e.allowed)
		}
	}
	// There may have been more places than were tried.
	return append(placements, p.Allowed)
}

// CheckCribs ends the search of a long puzzle: it keeps those of the best keys that hold the cribs.
func (p *Pool) CheckCribs() {
	const checked = 10 // keys; each takes a pass over the whole puzzle
	if len(p.required) == len(p.Cribs) {
		return
	}
	best := slices.Clone(p.Candidates()[:min(checked, len(p.candidates))])
	p.required, p.candidates = p.Cribs, nil
	for _, c := range best {
		p.keep(c.Key, c.TextCost, p.Search.KeyCost(c.Key))
	}
	for _, c := range p.candidates {
		c.Climbed = true
	}
}
