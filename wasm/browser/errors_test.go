package main

import (
	"encoding/json"
	"strings"
	"testing"

	"lmcipher/shared/envelope"
)

// refusal makes a call that must fail, and returns its error.
func refusal(t *testing.T, name string, args any, data []byte) error {
	t.Helper()
	text, err := json.Marshal(args)
	if err != nil {
		t.Fatal(err)
	}
	c := call{host: new(testHost), data: data}
	if _, _, err = c.run(name, text); err == nil {
		t.Fatalf("%s succeeded", name)
	}
	return err
}

func TestABinaryCiphertextThatWasReadAsTextIsNamed(t *testing.T) {
	key := secret{Key: string(envelope.Key{1}.File())}
	_, ciphertext := ask[cipherResult](t, new(testHost), "encrypt", encryptArgs{Secret: key}, []byte("x"))
	var latin1 []rune
	for _, b := range ciphertext {
		latin1 = append(latin1, rune(b))
	}
	for _, text := range []string{strings.ToValidUTF8(string(ciphertext), "\uFFFD"), string(latin1)} {
		for _, err := range []error{refusal(t, "decrypt", key, []byte(text)), refusal(t, "inspect", nil, []byte(text))} {
			if errorCode(err) != "format" || !strings.Contains(err.Error(), "read as text") {
				t.Errorf("got %s: %v", errorCode(err), err)
			}
		}
	}
}

func TestAFontKeyThatIsLeftOverIsPointedOut(t *testing.T) {
	args := solveArgs{Text: "UUFMF VSZRR MLVFE OEFAV OCOHZ LKGSE", Language: "en", FontKey: "lmcipher font key 1\nfont\nU+0003 space\n"}
	if err := refusal(t, "solve", args, nil); !strings.Contains(err.Error(), "clear “Key to garbled text”") {
		t.Errorf("got %v", err)
	}
}

func TestThePackagesErrorsNameItsOwnOptions(t *testing.T) {
	text := strings.Repeat("(cid:41)(cid:82)(cid:3)(cid:44)(cid:9)(cid:82)(cid:41)(cid:7)(cid:3)", 5)
	err := refusal(t, "solveFile", solveFileArgs{solveArgs{Timeout: 1e-6}, len(text)}, []byte(text))
	if !strings.HasSuffix(err.Error(), "try the option timeoutMs") {
		t.Errorf("got %v", err)
	}
}
