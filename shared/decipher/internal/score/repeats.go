package score

import "lmcipher/shared/decipher/internal/read"

// shortestRepeat is the fewest entries of a puzzle's text that count as a repeat: about two words.
const shortestRepeat = 8

// withoutRepeats cuts from ranges of a puzzle what repeats an earlier part of them.
// Whatever a key makes of a phrase it makes of the phrase's repeats, so they are no
// further evidence. Prose repeats itself a little, and is left whole: the cuts are
// made only if they take a third of the text.
func withoutRepeats(r *read.Reading, ranges [][2]int) [][2]int {
	var kept [][2]int
	seen, total, cut := map[[shortestRepeat]int32]bool{}, 0, 0
	for _, part := range ranges {
		text := r.Text[part[0]:part[1]]
		repeated := make([]bool, len(text))
		for i := 0; i+shortestRepeat <= len(text); i++ {
			window := [shortestRepeat]int32(text[i:])
			for j := 0; seen[window] && j < shortestRepeat; j++ {
				repeated[i+j] = true
			}
			seen[window] = true
		}
		// A word is kept or cut whole, with the mark that follows it.
		for start, end := 0, 0; start < len(text); start = end {
			keep := false
			for end < len(text) && (end == start || r.Spaced && (read.IsLetter(text[end-1]) || text[end-1] == read.Apostrophe)) {
				keep = keep || !repeated[end] && (end == start || read.IsLetter(text[end]))
				end++
			}
			switch last := len(kept) - 1; {
			case !keep:
				cut += end - start
			case last >= 0 && start > 0 && kept[last][1] == part[0]+start:
				kept[last][1] = part[0] + end
			default:
				kept = append(kept, [2]int{part[0] + start, part[0] + end})
			}
		}
		total += len(text)
	}
	if 3*cut < total {
		return ranges
	}
	return kept
}
