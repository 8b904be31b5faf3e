package export

import (
	"bytes"
	"encoding/json"
	"io/fs"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"lmcipher/shared/backend"
	"lmcipher/shared/backend/cpu"
	"lmcipher/shared/envelope"
	"lmcipher/shared/gpt"
	"lmcipher/shared/models/tiny"
	"lmcipher/shared/selm"
)

func exported(t *testing.T, model *gpt.Model, message string) map[string][]byte {
	b, key := cpu.Pool(model, 1)[0], envelope.Key{1}
	var ciphertext bytes.Buffer
	options := selm.Options{Variant: envelope.Original, Salt: rand.NewChaCha8([32]byte{})}
	if _, err := selm.Encrypt(t.Context(), &ciphertext, strings.NewReader(message), key, b, options); err != nil {
		t.Fatal(err)
	}
	src, err := envelope.NewReader(&ciphertext)
	if err != nil {
		t.Fatal(err)
	}
	files := map[string][]byte{}
	if _, err := Write(t.Context(), func(name string, data []byte) error {
		if files[name] = data; !Writes(name) {
			t.Errorf("Writes does not know %s", name)
		}
		return nil
	}, src, key, selm.Using(b)); err != nil {
		t.Fatal(err)
	}
	return files
}

func TestTheSavedModelRecitesTheMessage(t *testing.T) {
	models := map[string]*gpt.Model{"tiny": tiny.Model()}
	for _, name := range []string{"llama", "qwen2", "qwen3"} {
		var err error
		if models[name], err = gpt.Load(func(file string) ([]byte, error) {
			return os.ReadFile("../../../shared/gpt/testdata/" + name + "/" + file)
		}); err != nil {
			t.Fatal(err)
		}
	}
	for name, model := range models {
		t.Run(name, func(t *testing.T) {
			message, wantWindows := "at noon", 1
			if name == "tiny" {
				message, wantWindows = strings.Repeat("Meet me\nat noon. ", 6), 2
			}
			files := exported(t, model, message)
			saved, err := gpt.Load(func(file string) ([]byte, error) {
				if data, ok := files["model/"+file]; ok {
					return data, nil
				}
				return nil, fs.ErrNotExist
			})
			if err != nil {
				t.Fatal(err)
			}
			var windows []window
			if err := json.Unmarshal(files["model/"+PromptsFile], &windows); err != nil || len(windows) != wantWindows {
				t.Fatalf("%d windows, %v", len(windows), err)
			}
			var recited []byte
			for _, w := range windows {
				text, _, err := generate(t.Context(), saved, backend.Recital{Prompt: w.PromptIDs, MaxTokens: w.NewTokens, Length: 1000})
				if err != nil {
					t.Fatal(err)
				}
				recited = append(recited, text...)
			}
			if string(recited) != message {
				t.Errorf("it recited %q", recited)
			}
		})
	}
}

func TestAnEmptyMessageHasNoFiles(t *testing.T) {
	if files := exported(t, tiny.Model(), ""); len(files) != 0 {
		t.Errorf("got %d files", len(files))
	}
}
