package endpoint

import (
	"slices"
	"strings"
	"testing"
)

// FuzzParseKeys holds that each key is one written in the text, that only blank
// text gives no keys and no error, and that no error quotes a key.
func FuzzParseKeys(f *testing.F) {
	a, b := strings.Split(string(newKey.File()), "\n")[1], strings.Split(string(oldKey.File()), "\n")[1]
	f.Add(string(newKey.File()) + "\ufeff" + string(oldKey.File()))
	f.Add(a + ", " + strings.ToLower(b) + ",\r\n")
	f.Add("#" + a + " #" + b)
	f.Add(a + " #" + b)
	f.Fuzz(func(t *testing.T, text string) {
		keys, err := ParseKeys(text)
		if err != nil {
			if keys != nil || strings.Contains(strings.ToUpper(err.Error()), a[:12]) {
				t.Fatalf("%v came with a key", err)
			}
			return
		}
		if (len(keys) == 0) != (trim(text) == "") {
			t.Fatalf("%d keys and no error", len(keys))
		}
		var files string
		for _, key := range keys {
			file := string(key.File())
			if files += file; !strings.Contains(strings.ToUpper(strings.ReplaceAll(text, "\x00", "")), strings.Split(file, "\n")[1]) {
				t.Fatal("read a key that is not there")
			}
		}
		if again, err := ParseKeys(files); err != nil || !slices.Equal(again, keys) {
			t.Fatalf("the keys' own files gave %d of %d, and %v", len(again), len(keys), err)
		}
	})
}
