package envelope

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/base32"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// A Key is 256 secret bits.
type Key [32]byte

// NewKey returns a random key.
func NewKey() (k Key) {
	_, _ = rand.Read(k[:]) // documented never to fail
	return k
}

const (
	keyPrefix  = "LMCIPHER-SECRET-KEY-1-"
	keyComment = "# lmcipher key. Keep it secret: it both encrypts and decrypts."
	// maxKeyFile is in bytes, and has room for some 450 keys as keygen writes them.
	maxKeyFile = 64 << 10
)

// line ends in a checksum, since encrypting to a mistyped key would lose the message.
func (k Key) line() string {
	sum := sha256.Sum256(k[:])
	return keyPrefix + base32.StdEncoding.EncodeToString(append(k[:], sum[:3]...))
}

// File returns the contents of a key file.
func (k Key) File() []byte {
	return []byte(keyComment + "\n" + k.line() + "\n")
}

var keyStart = regexp.MustCompile(`(?i)` + keyPrefix + `\w`)

// LooksLikeKey reports whether s has the start of a key in it.
func LooksLikeKey(s string) bool { return keyStart.MatchString(s) }

// asText reads UTF-8, or UTF-16 behind a byte-order mark.
func asText(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

// Keys are the keys of a key file. As a Secret they decrypt whatever one of them
// encrypted, and encrypt only if there is just one.
type Keys []Key

// One returns the key to encrypt with, which there is only if the list has no other.
func (keys Keys) One() (Key, error) {
	switch len(keys) {
	case 0:
		return Key{}, ErrNoKey
	case 1:
		return keys[0], nil
	}
	return Key{}, fmt.Errorf("it holds %d keys, and encrypting takes one; put the one to use in a file of its own", len(keys))
}

// ReadKey reads a key file that holds one key. Its errors never quote the file.
func ReadKey(r io.Reader) (Key, error) {
	keys, err := ReadKeys(r)
	if err != nil {
		return Key{}, err
	}
	return keys.One()
}

// ReadKeys reads a key file: one key or more, with any blank lines and # comments.
// A key that is there twice is returned once. Its errors never quote the file.
func ReadKeys(r io.Reader) (Keys, error) {
	data, err := io.ReadAll(io.LimitReader(asText(r), maxKeyFile+1))
	switch {
	case err != nil:
		return nil, err
	case !LooksLikeKey(string(data)):
		return nil, ErrNoKey
	case len(data) > maxKeyFile:
		return nil, errors.New("it is larger than a key file's limit of 64 KiB")
	}
	var keys Keys
	var commented []string // the comments that hold a key
	for i, line := range strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data)), "\n") {
		entries, comment := splitKeyLine(line)
		for _, entry := range entries {
			key, ok := parseKey(entry)
			switch {
			case !LooksLikeKey(entry):
				return nil, fmt.Errorf("line %d is neither a key nor a # comment", i+1)
			case !ok:
				return nil, fmt.Errorf("the key on line %d is mistyped or cut short", i+1)
			case !slices.Contains(keys, key):
				keys = append(keys, key)
			}
		}
		if LooksLikeKey(comment) {
			commented = append(commented, comment)
		}
	}
	if len(keys) == 0 {
		return keyAfterLabel(commented)
	}
	return keys, nil
}

// splitKeyLine returns, in upper case, the words of a line before its comment, and
// the comment without its #. A key straight after the comment that File writes is
// not part of it: the line break between them was lost in pasting.
func splitKeyLine(line string) (entries []string, comment string) {
	words := strings.FieldsFunc(strings.ToUpper(line), func(c rune) bool { return isFiller(c) || c == ',' })
	for rest := strings.Join(words, " "); ; {
		before, comment, _ := strings.Cut(rest, "#")
		entries = append(entries, strings.Fields(before)...)
		after, standard := strings.CutPrefix("#"+comment, strings.ToUpper(keyComment))
		if rest = strings.TrimSpace(after); !standard || !strings.HasPrefix(rest, keyPrefix) {
			return entries, comment
		}
	}
}

// keyAfterLabel reads a file whose only key ends a comment of the user's own, as
// in "# work key KEY". With no words before it, the key was commented out on purpose.
func keyAfterLabel(comments []string) (Keys, error) {
	if len(comments) == 1 {
		label, encoded, _ := strings.Cut(comments[0], keyPrefix)
		if key, ok := parseKey(keyPrefix + encoded); ok && strings.TrimSpace(label) != "" && !strings.Contains(label, "#") {
			return Keys{key}, nil
		}
	}
	return nil, fmt.Errorf("%w outside # comments; give the key a line of its own", ErrNoKey)
}

// parseKey is the inverse of Key.line.
func parseKey(entry string) (k Key, ok bool) {
	raw, _ := base32.StdEncoding.DecodeString(strings.TrimPrefix(entry, keyPrefix)) // a bad character fails the comparison
	copy(k[:], raw)
	return k, k.line() == entry
}
