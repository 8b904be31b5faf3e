package selmstudy

import (
	"slices"
	"testing"

	"lmcipher/shared/selm/game"
)

func TestAWinAndTheScoreBelowItAreWrittenDifferently(t *testing.T) {
	tails := game.BinomialTails(200)
	_, rows := summariseVariant([]comparison{{Outcomes: []game.Outcome{
		{Right: 112, Total: 200, P: tails[112]},
		{Right: 113, Total: 200, P: tails[113]},
	}}})
	if got, want := rows[0][2:4], []string{"0.560", "0.565†"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
