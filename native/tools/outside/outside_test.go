// Package outside_test uses lmcipher as docs/library.md tells another module to.
package outside_test

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	mathrand "math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"lmcipher/shared/backend/cpu"
	"lmcipher/shared/decipher"
	"lmcipher/shared/decipher/puzzle"
	"lmcipher/shared/endpoint"
	"lmcipher/shared/envelope"
	"lmcipher/shared/models/languages"
	"lmcipher/shared/models/tiny"
	"lmcipher/shared/selm"
)

const (
	callers = 6
	note    = "The coffee is in the blue tin, behind the flour, and the key to the shed is under the mat."
)

// Every test shares one back end, as a server would.
var backend = cpu.New(tiny.Model(), 2)

func noise(seed byte) io.Reader { return mathrand.NewChaCha8([32]byte{seed}) }

func message(seed byte, size int) []byte {
	data, _ := io.ReadAll(io.LimitReader(noise(seed), int64(size)))
	return data
}

func encrypt(t *testing.T, key envelope.Key, text []byte) []byte {
	t.Helper()
	var ciphertext bytes.Buffer
	if _, err := selm.Encrypt(t.Context(), &ciphertext, bytes.NewReader(text), key, backend, selm.Options{}); err != nil {
		t.Error(err)
	}
	return ciphertext.Bytes()
}

func decrypt(ctx context.Context, dst io.Writer, src io.Reader, key envelope.Key) error {
	reader, err := envelope.NewReader(src)
	if err != nil {
		return err
	}
	return selm.Decrypt(ctx, dst, reader, key, selm.Using(backend), nil)
}

func together(call func(caller byte)) {
	var group sync.WaitGroup
	for caller := range byte(callers) {
		group.Go(func() { call(caller) })
	}
	group.Wait()
}

// canceller ends its context when it is first written to.
type canceller struct {
	bytes.Buffer
	cancel context.CancelFunc
}

func (c *canceller) Write(p []byte) (int, error) {
	c.cancel()
	return c.Buffer.Write(p)
}

// The source has no end, so any plaintext at all shows that both sides stream.
func TestEndlessStreamUntilCancelled(t *testing.T) {
	key := envelope.NewKey()
	ctx, cancel := context.WithCancel(t.Context())
	pipe, ciphertext := io.Pipe()
	encrypted := make(chan error)
	go func() {
		_, err := selm.Encrypt(ctx, ciphertext, noise(0), key, backend, selm.Options{})
		ciphertext.CloseWithError(err)
		encrypted <- err
	}()

	got := canceller{cancel: cancel}
	if err := decrypt(ctx, &got, pipe, key); !errors.Is(err, context.Canceled) {
		t.Errorf("Decrypt gave %v", err)
	}
	cancel()
	_, _ = io.Copy(io.Discard, pipe) // a context does not interrupt a Write
	if err := <-encrypted; !errors.Is(err, context.Canceled) {
		t.Errorf("Encrypt gave %v", err)
	}
	if got.Len() == 0 || !bytes.Equal(got.Bytes(), message(0, got.Len())) {
		t.Errorf("the %d bytes are not the start of the message", got.Len())
	}

	var after bytes.Buffer
	if err := decrypt(t.Context(), &after, bytes.NewReader(encrypt(t, key, []byte(note))), key); err != nil || after.String() != note {
		t.Errorf("after cancelling, the back end gave %q, %v", &after, err)
	}
}

func TestConcurrentRoundTrips(t *testing.T) {
	together(func(caller byte) {
		key, want := envelope.NewKey(), message(caller, 300*int(caller))
		var got bytes.Buffer
		if err := decrypt(t.Context(), &got, bytes.NewReader(encrypt(t, key, want)), key); err != nil || !bytes.Equal(got.Bytes(), want) {
			t.Errorf("caller %d got %d of %d bytes, %v", caller, got.Len(), len(want), err)
		}
	})
}

func TestErrorsCanBeToldApart(t *testing.T) {
	key := envelope.NewKey()
	good := encrypt(t, key, []byte(note))
	changed := bytes.Clone(good)
	changed[len(changed)-1] ^= 1
	for want, got := range map[error]error{
		envelope.ErrFormat:  decrypt(t.Context(), io.Discard, strings.NewReader(note), key),
		envelope.ErrKey:     decrypt(t.Context(), io.Discard, bytes.NewReader(good), envelope.NewKey()),
		envelope.ErrDamaged: decrypt(t.Context(), io.Discard, bytes.NewReader(changed), key),
	} {
		if !errors.Is(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}

func cryptogram(t *testing.T, seed byte) []byte {
	t.Helper()
	english, err := languages.Load(t.Context(), "en")
	if err != nil {
		t.Error(err)
		return nil
	}
	made, err := puzzle.Make(note, english, puzzle.Recipe{}, mathrand.New(mathrand.NewPCG(uint64(seed), 0)))
	if err != nil {
		t.Error(err)
		return nil
	}
	return []byte(made.Ciphertext)
}

func TestConcurrentSolves(t *testing.T) {
	together(func(caller byte) {
		got, err := decipher.Solve(t.Context(), cryptogram(t, caller), languages.Load, decipher.Options{})
		if err != nil || !strings.EqualFold(got.Plaintext, note) || got.Verdict != decipher.Solved {
			t.Errorf("caller %d got %+v, %v", caller, got, err)
		}
	})
}

func TestCancelledSolveGivesItsBest(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	got, err := decipher.Solve(ctx, cryptogram(t, 0), languages.Load, decipher.Options{Progress: func(decipher.Progress) { cancel() }})
	if err != nil || !got.TimedOut || len(got.Plaintext) != len(note) {
		t.Errorf("got %+v, %v", got, err)
	}
}

// mount serves the handler under a prefix, beside a route of the program's own.
func mount(t *testing.T, key envelope.Key, token string) http.Handler {
	t.Helper()
	handler, err := endpoint.New(endpoint.Config{
		Keys:   []envelope.Key{key},
		Token:  token,
		Models: []endpoint.Model{{Model: tiny.Model(), MaxMessage: 64 << 10}},
	})
	if err != nil {
		t.Fatal(err)
	}
	routes := http.NewServeMux()
	routes.Handle("/secrets/", http.StripPrefix("/secrets", handler))
	routes.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "ours") })
	return routes
}

func TestMountedHandler(t *testing.T) {
	key, token := envelope.NewKey(), rand.Text()+rand.Text()
	server := httptest.NewServer(mount(t, key, token))
	defer server.Close()
	check := func(path, token string, body []byte, status int, want []byte) {
		request, _ := http.NewRequestWithContext(t.Context(), "POST", server.URL+path, bytes.NewReader(body))
		request.Header.Set("Authorization", "Bearer "+token)
		response, err := server.Client().Do(request)
		if err != nil {
			t.Error(err)
			return
		}
		defer response.Body.Close()
		got, err := io.ReadAll(response.Body)
		if err != nil || response.StatusCode != status || status == http.StatusOK && !bytes.Equal(got, want) {
			t.Errorf("%s gave %d %q, %v", path, response.StatusCode, got, err)
		}
	}
	path := "/secrets" + endpoint.DecryptPath
	together(func(caller byte) {
		want := message(caller, 500)
		check(path, token, encrypt(t, key, want), http.StatusOK, want)
	})
	check(path, "wrong", encrypt(t, key, []byte(note)), http.StatusUnauthorized, nil)
	check(endpoint.DecryptPath, token, nil, http.StatusOK, []byte("ours"))
}

func TestHandlerDropsACancelledRequest(t *testing.T) {
	key, token := envelope.NewKey(), rand.Text()+rand.Text()
	routes, ciphertext := mount(t, key, token), encrypt(t, key, []byte(note))
	post := func(ctx context.Context) string {
		request := httptest.NewRequestWithContext(ctx, "POST", "/secrets"+endpoint.DecryptPath, bytes.NewReader(ciphertext))
		request.Header.Set("Authorization", "Bearer "+token)
		response := httptest.NewRecorder()
		routes.ServeHTTP(response, request)
		return response.Body.String()
	}
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	for range 100 { // more than the handler has places for, so that a leak would show
		if post(ended) == note {
			t.Fatal("a cancelled request was decrypted")
		}
	}
	if got := post(t.Context()); got != note {
		t.Errorf("afterwards, got %q", got)
	}
}
