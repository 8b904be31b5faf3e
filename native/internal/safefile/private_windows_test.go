package safefile

import "testing"

func TestAReplacementThatCannotTakeItsPlaceStaysPrivate(t *testing.T) {
	// Windows lets no one delete a file that os.Create holds open.
	old := createShared(t)
	defer old.Close()
	f, err := Replace(old.Name())
	must(t, err)
	defer f.Discard()
	if f.Commit() == nil {
		t.Fatal("it replaced an open file")
	}
	if !isPrivate(t, f.temporary) {
		t.Error("others can read the temporary file")
	}
}
