package main

import (
	"errors"
	"reflect"
	"testing"

	"lmcipher/shared/decipher/puzzle"
)

func TestATokenGivesBackTheAnswer(t *testing.T) {
	for _, c := range []struct {
		args makeArgs
		want string
	}{
		{makeArgs{Text: "If it is to be, it is up to me.", Language: "la"}, "If it is to be, it is up to me."},
		{makeArgs{Text: "H2O + NaCl = brine", Language: "la", Alphabet: "caesar"}, "H2O + NaCl = brine"},
		{makeArgs{Text: "We never went there, in 1966.", Language: "la", Groups: true}, "WENEVERWENTTHEREIN1966"},
		{makeArgs{Text: "Mañana será otro día.", Language: "es", Alphabet: "k2", Keyword: "sueño"}, "Mañana sera otro dia."},
	} {
		made, _ := ask[exercise](t, new(testHost), "makePuzzle", c.args, nil)
		opened, _ := ask[exercise](t, new(testHost), "openToken", tokenArgs{made.Answer.Ciphertext, made.Token}, nil)
		made.Answer = &puzzle.Puzzle{Ciphertext: made.Answer.Ciphertext, Plaintext: c.want, Key: made.Answer.Key, Rule: made.Answer.Rule}
		if !reflect.DeepEqual(opened, made) {
			t.Errorf("%q comes back as %+v, want %+v", c.args.Text, opened.Answer, made.Answer)
		}
	}
}

func TestATokenFitsOnlyItsOwnPuzzle(t *testing.T) {
	made, _ := ask[exercise](t, new(testHost), "makePuzzle", makeArgs{Text: "Mind the gap.", Language: "la"}, nil)
	text, token := made.Answer.Ciphertext, made.Token
	for _, args := range []tokenArgs{{text + " X", token}, {text, token[:len(token)-4]}, {text, "?"}, {text, ""}} {
		if _, err := openToken(nil, args); !errors.Is(err, errToken) {
			t.Errorf("%v gave %v", args, err)
		}
	}
}

func TestTheSeedAndTheTextChooseTheKey(t *testing.T) {
	key := func(seed, text string) map[string]string {
		made, _ := ask[exercise](t, new(testHost), "makePuzzle", makeArgs{Text: text, Language: "la", Seed: seed}, nil)
		return made.Answer.Key
	}
	first := key("1", "one")
	if !reflect.DeepEqual(first, key("1", "one")) {
		t.Error("the same arguments gave two keys")
	}
	if reflect.DeepEqual(first, key("2", "one")) || reflect.DeepEqual(first, key("1", "two")) {
		t.Error("another seed or text gave the same key")
	}
}

// People keep links, so this token must always open. It was computed with Python's hashlib.
func TestAStoredTokenOpens(t *testing.T) {
	const token = "hxrdF9T-oP5mzeQ_bFzyraJjbz-bWQ7_a3pF5IfXA252XBOwezleORw8IvnDzBJ7urILywzTBdR2z0xQ7ceKRXiIXPdbHKM3Knu1bOlXv2ATumfvv9lL7klH"
	opened, _ := ask[exercise](t, new(testHost), "openToken", tokenArgs{"Zvaq gur tnc.", token}, nil)
	if opened.Answer.Plaintext != "Mind the gap." || opened.Answer.Rule != "Caesar, shift 13" {
		t.Errorf("got %+v", opened.Answer)
	}
}
