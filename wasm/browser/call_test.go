package main

import (
	"bytes"
	"encoding/json"
	"os"
	"strings"
	"testing"

	"lmcipher/shared/envelope"
)

// A testHost keeps progress reports, and reads language models from the source tree.
type testHost struct {
	host      // only a call that shares its work needs the rest
	reports   [][]byte
	languages []string
}

func (h *testHost) progress(json []byte) { h.reports = append(h.reports, json) }

func (h *testHost) language(code string) ([]byte, error) {
	h.languages = append(h.languages, code)
	return os.ReadFile("../../shared/models/" + code + "/" + code + ".ngram")
}

// ask makes a call as a page would, and returns its result and its bulk data.
func ask[Result any](t *testing.T, h host, name string, args any, data []byte) (result Result, reply []byte) {
	t.Helper()
	text, err := json.Marshal(args)
	if err != nil {
		t.Fatal(err)
	}
	c := call{host: h, data: data}
	if text, reply, err = c.run(name, text); err != nil {
		t.Fatalf("%s: %v", name, err)
	}
	if err := json.Unmarshal(text, &result); err != nil {
		t.Fatal(err)
	}
	return result, reply
}

func TestFaultsBecomeErrors(t *testing.T) {
	register("fault", func(*call, struct{}) (int, error) { panic("out of range") })
	defer delete(calls, "fault")
	for _, c := range []struct{ name, args, want string }{
		{"fault", "{}", "internal error in fault: out of range"},
		{"absent", "{}", "no call named"},
		{"encrypt", "[]", "the arguments of encrypt"},
	} {
		if _, _, err := new(call).run(c.name, []byte(c.args)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s gave %v, want %q", c.name, err, c.want)
		}
	}
}

func TestTheAnimationEndsOnTheMessage(t *testing.T) {
	for _, repeats := range []int{1, 600} {
		message, h := bytes.Repeat([]byte("Lunch is at noon, señor. "), repeats), new(testHost)
		key, _ := ask[string](t, h, "newKey", nil, nil)
		_, ciphertext := ask[cipherResult](t, h, "encryptOnPage", encryptArgs{Secret: secret{Key: key}}, message)

		var animations [][]snapshot
		for _, text := range h.reports {
			var report animatedProgress
			if err := json.Unmarshal(text, &report); err != nil {
				t.Fatal(err)
			}
			if report.Frames != nil {
				animations = append(animations, report.Frames)
			}
		}
		if len(animations) != 1 {
			t.Fatalf("%d animations were sent", len(animations))
		}
		first, last := animations[0][0], animations[0][len(animations[0])-1]
		want := message[:min(len(message), recordedChunks*64)]
		if bytes.Equal(first.Text, want) || strings.Trim(first.Theta, "0") != "" {
			t.Errorf("the first frame is not the untuned model: %q", first.Text)
		}
		if !bytes.Equal(last.Text, want) {
			t.Errorf("the last frame is %q", last.Text)
		}
		if _, got := ask[cipherResult](t, h, "decrypt", secret{Key: key}, ciphertext); !bytes.Equal(got, message) {
			t.Errorf("decrypted %q", got)
		}
	}
}

func TestAWrongKeyHasACodeOfItsOwn(t *testing.T) {
	h := new(testHost)
	_, ciphertext := ask[cipherResult](t, h, "encrypt", encryptArgs{Secret: secret{Key: string(envelope.Key{1}.File())}}, []byte("x"))
	if _, err := decrypt(&call{host: h, data: ciphertext}, secret{Key: string(envelope.Key{2}.File())}, nil); errorCode(err) != "key" {
		t.Errorf("the code of %q is %q", err, errorCode(err))
	}
}
