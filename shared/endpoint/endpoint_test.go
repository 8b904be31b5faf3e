package endpoint

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"lmcipher/shared/backend/cpu"
	"lmcipher/shared/envelope"
	"lmcipher/shared/models/tiny"
	"lmcipher/shared/selm"
	"lmcipher/shared/vectors"
)

const (
	testToken = "0123456789abcdef0123456789ABCDEF"
	note      = "Meet me at the lighthouse.\n"
	testLimit = 2 << 10
)

var oldKey, newKey = envelope.Key{1}, envelope.Key{2}

func testConfig() Config {
	return Config{Keys: []envelope.Key{newKey, oldKey}, Token: testToken, Models: []Model{{tiny.Model(), testLimit}}}
}

func mustNew(t *testing.T, c Config) *handler {
	t.Helper()
	h, err := New(c)
	if err != nil {
		t.Fatal(err)
	}
	return h.(*handler)
}

func encrypt(t *testing.T, key envelope.Key, message string, o selm.Options) []byte {
	t.Helper()
	var sealed bytes.Buffer
	if _, err := selm.Encrypt(t.Context(), &sealed, strings.NewReader(message), key, cpu.New(tiny.Model(), 1), o); err != nil {
		t.Fatal(err)
	}
	return sealed.Bytes()
}

func post(body io.Reader) *http.Request {
	r := httptest.NewRequest("POST", DecryptPath, body)
	r.Header.Set("Authorization", "Bearer "+testToken)
	r.Header.Set("Origin", "https://example.com")
	return r
}

// ask returns the status and then the message or the error's code. It checks what every answer must hold.
func ask(t *testing.T, h http.Handler, r *http.Request) (string, http.Header) {
	t.Helper()
	w := httptest.NewRecorder()
	h.ServeHTTP(w, r)
	header, body, contentType := w.Header(), w.Body.String(), "application/octet-stream"
	if w.Code != http.StatusOK {
		var refused refusal
		if err := json.Unmarshal(w.Body.Bytes(), &refused); err != nil || refused.Message == "" {
			t.Errorf("status %d came with %q: %v", w.Code, body, err)
		}
		body, contentType = refused.Code, "application/json"
	}
	if header.Get("Content-Type") != contentType || header.Get("Cache-Control") != "no-store" ||
		header.Get("X-Content-Type-Options") != "nosniff" || header.Get("Access-Control-Allow-Origin") != "" {
		t.Errorf("status %d came with the headers %v", w.Code, header)
	}
	return fmt.Sprint(w.Code, " ", body), header
}

func expect(t *testing.T, h http.Handler, r *http.Request, want string) http.Header {
	t.Helper()
	got, header := ask(t, h, r)
	if got != want {
		t.Errorf("got %.80q, want %.80q", got, want)
	}
	return header
}

// unread fails the test if the handler asks for a byte.
type unread struct{ t *testing.T }

func (u unread) Read([]byte) (int, error) {
	u.t.Error("the body was read")
	return 0, io.EOF
}

func TestVectors(t *testing.T) {
	all, err := vectors.For("tiny")
	if err != nil || len(all) == 0 {
		t.Fatalf("%d vectors, %v", len(all), err)
	}
	for _, v := range all {
		t.Run(v.Name, func(t *testing.T) {
			c := testConfig()
			c.Models[0].MaxMessage = 4 << 10 // the body's limit then holds the longest vector
			keys, err := ParseKeys(v.Key)
			if err != nil {
				t.Fatal(err)
			}
			c.Keys = append(c.Keys, keys...)
			h, r := mustNew(t, c), post(bytes.NewReader(v.Ciphertext))
			switch {
			case v.Passphrase != "" && v.Expect != "format":
				expect(t, h, r, "422 passphrase")
			case v.Expect == "model":
				expect(t, h, r, "422 model")
			case v.Expect != "success": // even where a streaming reader releases the sound groups
				expect(t, h, r, "400 "+v.Expect)
			default:
				got, _ := ask(t, h, r)
				if err := v.Check("success", []byte(strings.TrimPrefix(got, "200 "))); err != nil {
					t.Error(err)
				}
			}
		})
	}
}

func TestEveryKeyInTheListIsTried(t *testing.T) {
	h := mustNew(t, testConfig())
	for key, want := range map[envelope.Key]string{oldKey: "200 " + note, newKey: "200 " + note, {3}: "400 key"} {
		expect(t, h, post(bytes.NewReader(encrypt(t, key, note, selm.Options{}))), want)
	}
}

func TestToken(t *testing.T) {
	c := testConfig()
	c.Token = "\ufeff" + testToken + "\r\n"
	h := mustNew(t, c)
	for _, given := range []string{"", "Bearer", "Bearer ", testToken, "Basic " + testToken, "Bearer " + testToken[:31],
		"Bearer " + testToken + "0", "Bearer " + strings.ToLower(testToken)} {
		r := post(unread{t})
		r.URL.RawQuery = "access_token=" + testToken
		r.Header.Set("Authorization", given)
		if header := expect(t, h, r, "401 token"); !strings.HasPrefix(header.Get("WWW-Authenticate"), "Bearer") {
			t.Errorf("%q got no challenge", given)
		}
	}
	r := post(bytes.NewReader(encrypt(t, newKey, note, selm.Options{})))
	r.Header.Set("Authorization", "bearer  "+testToken)
	expect(t, h, r, "200 "+note)
}

func TestWithoutBothSecretsDecryptionIsOff(t *testing.T) {
	for _, c := range []Config{{}, {Token: testToken}, {Keys: []envelope.Key{newKey}}, {Keys: []envelope.Key{newKey}, Token: " \n"}} {
		h, r := mustNew(t, c), post(unread{t})
		r.Header.Set("Authorization", "Bearer "+c.Token)
		expect(t, h, r, "503 off")
		w := httptest.NewRecorder()
		if h.ServeHTTP(w, httptest.NewRequest("GET", HealthPath, nil)); w.Code != http.StatusOK || !strings.Contains(w.Body.String(), `"decrypt":false`) {
			t.Errorf("the health check gave %d %s", w.Code, w.Body)
		}
	}
}

func TestUnsafeConfigsAreRefused(t *testing.T) {
	line := strings.Fields(string(newKey.File()))
	for want, change := range map[string]func(*Config){
		"32 characters": func(c *Config) { c.Token = testToken[:31] + "\n" },
		"visible ASCII": func(c *Config) { c.Token = strings.Repeat("é", 16) },
		"not be a key":  func(c *Config) { c.Token = line[len(line)-1] },
		"all zeros":     func(c *Config) { c.Keys = append(c.Keys, envelope.Key{}) },
		"no model":      func(c *Config) { c.Models = nil },
		"longest":       func(c *Config) { c.Models[0].MaxMessage = 0 },
		"negative":      func(c *Config) { c.Jobs = -1 },
	} {
		c := testConfig()
		change(&c)
		if _, err := New(c); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), c.Token[:16]) {
			t.Errorf("got %v, want an error about %q that does not quote the token", err, want)
		}
	}
}

func TestParseKeys(t *testing.T) {
	files := string(newKey.File()) + string(oldKey.File())
	lines := strings.Split(files, "\n")
	a, b := lines[1], lines[3]
	for _, text := range []string{
		files, a + "," + b, a + ", " + b + ",", a + " " + strings.ToLower(b), strings.ReplaceAll(files, "\n", "\r"),
		strings.ReplaceAll("\ufeff"+string(newKey.File())+"\n\ufeff"+string(oldKey.File()), "\n", "\r\n"), "# " + b + "\n" + files,
		strings.ReplaceAll(files, "\n", " "),
	} {
		if keys, err := ParseKeys(text); err != nil || !slices.Equal(keys, []envelope.Key{newKey, oldKey}) {
			t.Errorf("%q gave %d keys and %v", text, len(keys), err)
		}
	}
	for text, want := range map[string]string{
		a + "," + b[:len(b)-1]: "line 1 is mistyped", a + "\n" + a + b: "line 2 is mistyped", "my.key": "not its name", "# " + a: "outside # comments",
	} {
		if _, err := ParseKeys(text); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), a[:25]) {
			t.Errorf("%q gave %v, want %q and no key", text, err, want)
		}
	}
}

func TestPathsAndMethods(t *testing.T) {
	h := mustNew(t, testConfig())
	expect(t, h, httptest.NewRequest("POST", "/v2/decrypt", nil), "404 path")
	expect(t, h, httptest.NewRequest("POST", HealthPath, nil), "405 method")
	if header := expect(t, h, httptest.NewRequest("OPTIONS", DecryptPath, nil), "405 method"); header.Get("Allow") != "POST" {
		t.Errorf("Allow is %q", header.Get("Allow"))
	}
}

func TestSizeLimits(t *testing.T) {
	h, longest := mustNew(t, testConfig()), strings.Repeat("x", testLimit)
	expect(t, h, post(bytes.NewReader(encrypt(t, newKey, longest, selm.Options{}))), "200 "+longest)
	expect(t, h, post(bytes.NewReader(encrypt(t, newKey, longest+"x", selm.Options{}))), "413 size")
	shortChunks := selm.Options{Set: map[string]float64{"chunk": 1}}
	expect(t, h, post(bytes.NewReader(encrypt(t, newKey, longest[:64], shortChunks))), "200 "+longest[:64])
	expect(t, h, post(bytes.NewReader(encrypt(t, newKey, longest[:65], shortChunks))), "413 size")

	declared := post(unread{t})
	declared.ContentLength = 8*testLimit + 1
	expect(t, h, declared, "413 size")
	expect(t, h, post(bytes.NewReader(make([]byte, 8*testLimit))), "400 format")
	expect(t, h, post(rand.NewChaCha8([32]byte{})), "413 size") // it never ends
}

func TestBodiesThatDoNotArrive(t *testing.T) {
	h := mustNew(t, testConfig())
	expect(t, h, post(iotest.ErrReader(os.ErrDeadlineExceeded)), "408 slow")
	expect(t, h, post(iotest.ErrReader(errors.New("reset"))), "400 body")
}

func TestOverload(t *testing.T) {
	sealed := encrypt(t, newKey, note, selm.Options{})
	synctest.Test(t, func(t *testing.T) {
		c := testConfig()
		c.Jobs, c.Requests = 1, 2
		h := mustNew(t, c)
		stall := func() *io.PipeWriter {
			body, sender := io.Pipe()
			go expect(t, h, post(body), "400 format")
			synctest.Wait()
			return sender
		}
		first := stall()
		expect(t, h, post(bytes.NewReader(sealed)), "200 "+note) // a slow body holds no job
		second := stall()
		if header := expect(t, h, post(unread{t}), "429 busy"); header.Get("Retry-After") == "" {
			t.Error("there is no Retry-After")
		}
		_, _ = first.Close(), second.Close()
		synctest.Wait()

		h.jobs <- struct{}{}
		expect(t, h, post(bytes.NewReader(sealed[:len(sealed)-1])), "400 damaged") // a bad request needs no job
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		expect(t, h, post(bytes.NewReader(sealed)).WithContext(ctx), "503 timeout")
		<-h.jobs
		expect(t, h, post(bytes.NewReader(sealed)), "200 "+note)
	})
}

// forge seals noise as θ for n bytes: what the holder of a key can send with no work.
func forge(t *testing.T, p envelope.Params, n int, random *rand.ChaCha8) io.Reader {
	t.Helper()
	var sealed bytes.Buffer
	p.ModelID = tiny.Model().ID()
	w, err := envelope.NewWriter(&sealed, newKey, p, random)
	for more := true; more && err == nil; n -= p.GroupBytes() {
		length := min(n, p.GroupBytes())
		var records []envelope.Record
		for _, chunk := range p.Chunks(length) {
			theta := make([]byte, (p.Dim(chunk)*p.Bits+7)/8)
			_, _ = random.Read(theta)
			records = append(records, envelope.Record{Length: chunk, Theta: theta})
		}
		err, more = w.WriteGroup(bytes.Repeat([]byte{0xfe}, length), records), length == p.GroupBytes()
	}
	if err != nil {
		t.Fatal(err)
	}
	return &sealed
}

func TestAuthenticNoiseIsRefused(t *testing.T) {
	h, random := mustNew(t, testConfig()), rand.NewChaCha8([32]byte{})
	rng := rand.New(random)
	for range 60 {
		p := envelope.Params{
			Tune: envelope.Tune(rng.IntN(2)), Bits: 1 + rng.IntN(8), Gain: 1 << rng.IntN(16),
			ChunkBytes: 4 << rng.IntN(6), GroupChunks: 1 + rng.IntN(3), DimFixed: 64 + rng.IntN(64), DimPerByte: rng.IntN(4),
		}
		if rng.IntN(4) == 0 { // floats of noise include NaN and infinities
			p.Variant, p.Tune, p.Bits, p.Gain = envelope.Original, envelope.TuneAll, 32, 0
		}
		expect(t, h, post(forge(t, p, 8+rng.IntN(16), random)), "400 digest")
	}
	pastContext := envelope.Params{Bits: 1, Gain: 1, ChunkBytes: 1024, GroupChunks: 1, DimFixed: 64}
	expect(t, h, post(forge(t, pastContext, 1000, random)), "400 format")
}

// Under the variant compact a chunk can take two bytes, so a small body can claim a long message.
func TestASmallCompactCiphertextBuysNoMoreWork(t *testing.T) {
	c := testConfig()
	h, limit, random := mustNew(t, c), c.Models[0].MaxMessage, rand.NewChaCha8([32]byte{})
	p := envelope.Params{Variant: envelope.Compact, ChunkTokens: 128, GroupChunks: 1024}
	expect(t, h, post(forge(t, p, 100, random)), "400 digest")
	expect(t, h, post(forge(t, p, limit+1, random)), "413 size")
	p.ChunkTokens = 1
	expect(t, h, post(forge(t, p, limit, random)), "413 size")
}

func TestLargestDimensionTakesLittleMemory(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	c := testConfig()
	c.Models[0].MaxMessage = 1 << 20
	h := mustNew(t, c)
	p := envelope.Params{Bits: 1, Gain: 1024, ChunkBytes: 8, GroupChunks: 32, DimFixed: envelope.MaxDim}
	r := post(forge(t, p, 8*31, rand.NewChaCha8([32]byte{})))
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	expect(t, h, r, "400 digest")
	runtime.ReadMemStats(&after)
	if taken := (after.TotalAlloc - before.TotalAlloc) >> 20; taken > 64 {
		t.Errorf("the request allocated %d MiB", taken)
	}
}
