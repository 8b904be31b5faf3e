//go:build unix

package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"lmcipher/native/cmd/lmcipher/internal/console"
	"lmcipher/native/internal/website"
	"lmcipher/shared/backend/cpu"
	"lmcipher/shared/envelope"
	"lmcipher/shared/models/tiny"
	"lmcipher/shared/selm"
	"lmcipher/shared/vectors"
)

const serveToken = "0123456789abcdef0123456789abcdef"

var serveKey, formerKey = envelope.Key{1}, envelope.Key{2}

// served is a running "lmcipher serve".
type served struct {
	*exec.Cmd
	url    string
	client *http.Client
	stderr *bufio.Reader
	// greeting is what it said up to its address.
	greeting string
}

func startServe(t *testing.T, keys, token string, args ...string) *served {
	t.Helper()
	s := &served{client: &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 50}}}
	s.Cmd = exec.CommandContext(t.Context(), "lmcipher", append([]string{"serve", "--listen", "127.0.0.1:0"}, args...)...)
	s.Env = append(os.Environ(), "LMCIPHER_KEY="+keys, "LMCIPHER_TOKEN="+token)
	stderr, err := s.StderrPipe()
	if err == nil {
		err = s.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = s.Wait() })
	s.stderr = bufio.NewReader(stderr)
	s.greeting = s.await(t, "listening on")
	s.url = regexp.MustCompile(`listening on (\S+)`).FindStringSubmatch(s.greeting)[1]
	return s
}

func (s *served) await(t *testing.T, text string) (said string) {
	t.Helper()
	for !strings.Contains(said, text) {
		line, err := s.stderr.ReadString('\n')
		if said += line; err != nil {
			t.Fatalf("it never said %q, only:\n%s", text, said)
		}
	}
	return said
}

// An exchange is a request, and the status with the message or the error's code.
type exchange struct {
	method, path, token string
	body                []byte
	want                string
}

func decryption(body []byte, want string) exchange {
	return exchange{"POST", "/v1/decrypt", serveToken, body, want}
}

func (s *served) expect(t *testing.T, e exchange) {
	t.Helper()
	r, _ := http.NewRequest(e.method, s.url+e.path, bytes.NewReader(e.body))
	r.Header.Set("Authorization", "Bearer "+e.token)
	response, err := s.client.Do(r)
	if err != nil {
		t.Errorf("got %v, want %.40q", err, e.want)
		return
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	var refusal struct{ Error string }
	if response.StatusCode != http.StatusOK && json.Unmarshal(body, &refusal) == nil {
		body = []byte(refusal.Error)
	}
	if got := fmt.Sprintf("%d %s", response.StatusCode, body); got != e.want || err != nil {
		t.Errorf("got %.100q and %v, want %.100q", got, err, e.want)
	}
}

func sealTo(t *testing.T, key envelope.Key, message string) []byte {
	t.Helper()
	var sealed bytes.Buffer
	if _, err := selm.Encrypt(t.Context(), &sealed, strings.NewReader(message), key, cpu.New(tiny.Model(), 1), selm.Options{}); err != nil {
		t.Fatal(err)
	}
	return sealed.Bytes()
}

func TestServeTakesOriginsFromTheFlagOrElseTheVariable(t *testing.T) {
	t.Setenv("LMCIPHER_ORIGINS", "https://variable.example")
	for allowed, args := range map[string][]string{
		"https://variable.example": nil,
		"https://flag.example":     {"--allow-origin", "https://other.example", "--allow-origin", "https://Flag.example/"},
	} {
		s := startServe(t, "", "", args...)
		for _, origin := range []string{"https://variable.example", "https://flag.example"} {
			r, _ := http.NewRequest("GET", s.url+"/healthz", nil)
			r.Header.Set("Origin", origin)
			response, err := s.client.Do(r)
			if err != nil {
				t.Fatal(err)
			}
			response.Body.Close()
			if got := response.Header.Get("Access-Control-Allow-Origin"); (got == origin) != (origin == allowed) {
				t.Errorf("with %q, a page on %s was told %q", args, origin, got)
			}
		}
	}
}

func TestServeWithoutSecrets(t *testing.T) {
	for _, secrets := range [][2]string{{"", ""}, {string(serveKey.File()), ""}, {"", serveToken}} {
		s := startServe(t, secrets[0], secrets[1])
		if !strings.Contains(s.greeting, "decryption is off") {
			t.Errorf("it said: %s", s.greeting)
		}
		s.expect(t, decryption(sealTo(t, serveKey, "hello"), "503 off"))
		s.expect(t, exchange{"GET", "/healthz", "", nil, `200 {"decrypt":false,"status":"ok"}` + "\n"})
	}
}

// The build tag "site" decides which half of this runs.
func TestServeShowsTheSiteOrHowToGetIt(t *testing.T) {
	s, want := startServe(t, "", ""), "404 "+website.Absent+"\n"
	if files := website.Embedded(); files != nil {
		home, err := fs.ReadFile(files, "index.html")
		if err != nil {
			t.Fatal(err)
		}
		want = "200 " + string(home)
	}
	s.expect(t, exchange{"GET", "/", "", nil, want})
	if strings.Contains(s.greeting, website.Absent) != (website.Embedded() == nil) {
		t.Errorf("it said: %s", s.greeting)
	}
}

func TestServeTakesKeyFilesOverTheVariable(t *testing.T) {
	dir, third, unused := t.TempDir(), envelope.Key{3}, envelope.Key{4}
	list, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(append(serveKey.File(), formerKey.File()...))
	for name, data := range map[string][]byte{"list": list, "single": third.File()} {
		if err := os.WriteFile(filepath.Join(dir, name), data, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	s := startServe(t, string(unused.File()), serveToken, "-k", filepath.Join(dir, "list"), "-k", filepath.Join(dir, "single"))
	for key, want := range map[envelope.Key]string{serveKey: "200 hello", formerKey: "200 hello", third: "200 hello", unused: "400 key"} {
		s.expect(t, decryption(sealTo(t, key, "hello"), want))
	}
}

func TestServeStops(t *testing.T) {
	sealed := sealTo(t, serveKey, "hello")
	for _, signals := range []int{1, 2} {
		s := startServe(t, string(serveKey.File()), serveToken)
		conn, err := net.Dial("tcp", strings.TrimPrefix(s.url, "http://"))
		if err != nil {
			t.Fatal(err)
		}
		defer conn.Close()
		fmt.Fprintf(conn, "POST /v1/decrypt HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer %s\r\nExpect: 100-continue\r\nContent-Length: %d\r\n\r\n", serveToken, len(sealed))
		answer := bufio.NewReader(conn)
		_, _ = answer.Peek(1) // the handler has asked for the body
		_ = s.Process.Signal(syscall.SIGTERM)
		s.await(t, "finishing the requests")
		want := 0
		if signals == 2 {
			_ = s.Process.Signal(syscall.SIGTERM)
			want = console.ExitSignal + int(syscall.SIGTERM)
		} else {
			_, _ = conn.Write(sealed)
			if rest, _ := io.ReadAll(answer); !bytes.HasSuffix(rest, []byte("\r\n\r\nhello")) {
				t.Errorf("the request under way got %q", rest)
			}
		}
		if _ = s.Wait(); s.ProcessState.ExitCode() != want {
			t.Errorf("after %d signals: %v, want status %d", signals, s.ProcessState, want)
		}
	}
}

// mixedExchanges are half good and half bad. Every good message has marker in it.
func mixedExchanges(t *testing.T, marker string, maxMessage int) (all []exchange) {
	random := rand.NewChaCha8([32]byte{})
	noise := func(n int) []byte { b := make([]byte, n); _, _ = random.Read(b); return b }
	for i := range 20 {
		message := marker + string(noise(i*i))
		sealed := sealTo(t, []envelope.Key{serveKey, formerKey}[i%2], message)
		if i%3 == 0 {
			var text bytes.Buffer
			armor := envelope.NewArmorWriter(&text)
			_, _ = armor.Write(sealed)
			_ = armor.Close()
			sealed = text.Bytes()
		}
		all = append(all, decryption(sealed, "200 "+message))
	}
	good := sealTo(t, serveKey, marker)
	changed := bytes.Clone(good)
	changed[len(changed)-20] ^= 1
	bad := []exchange{
		{"POST", "/v1/decrypt?token=" + serveToken, "wrong", good, "401 token"},
		{"GET", "/v1/decrypt", serveToken, nil, "405 method"},
		{"POST", "/v1/" + marker, serveToken, good, "404 path"},
		decryption(sealTo(t, envelope.Key{3}, marker), "400 key"),
		decryption(changed, "400 damaged"),
		decryption(good[:len(good)/2], "400 damaged"),
		decryption(append([]byte(marker), noise(7*maxMessage)...), "400 format"),
		decryption(sealTo(t, serveKey, string(noise(maxMessage+1))), "413 size"),
		decryption(noise(8*maxMessage+1), "413 size"),
	}
	known, err := vectors.For("tiny")
	if err != nil {
		t.Fatal(err)
	}
	for _, v := range known {
		if v.Name == "passphrase" {
			bad = append(bad, decryption(v.Ciphertext, "422 passphrase"))
		}
	}
	return append(append(all, bad...), bad...)
}

// peakMemory returns the most that the process has had resident, in MB, or 0 where that is not known.
func peakMemory(t *testing.T, pid int) int {
	if runtime.GOOS != "linux" {
		return 0
	}
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	if err != nil {
		t.Fatal(err)
	}
	kB, _ := strconv.Atoi(string(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status)[1]))
	return kB * 1024 / 1e6
}

func TestServeUnderLoad(t *testing.T) {
	const clients, rounds, perRound, marker, maxMessage = 50, 4, 500, "the-secret-word", 16 << 10
	exchanges := mixedExchanges(t, marker, maxMessage)
	// Each thread has caches of its own, and with many they take more than a round to fill.
	t.Setenv("GOMAXPROCS", "2")
	s := startServe(t, string(serveKey.File())+string(formerKey.File()), serveToken, "-v", "--max-message", strconv.Itoa(maxMessage))
	logged := make(chan []byte, 1)
	go func() { text, _ := io.ReadAll(s.stderr); logged <- text }()

	var peaks []int
	var decrypts atomic.Int64
	for round := range rounds {
		var running sync.WaitGroup
		for client := range clients {
			running.Go(func() {
				rng := rand.New(rand.NewPCG(uint64(round), uint64(client)))
				for range perRound / clients {
					e := exchanges[rng.IntN(len(exchanges))]
					if s.expect(t, e); strings.HasPrefix(e.path, "/v1/decrypt") {
						decrypts.Add(1)
					}
				}
			})
		}
		running.Wait()
		peaks = append(peaks, peakMemory(t, s.Process.Pid))
	}
	t.Logf("peak MB after each %d requests: %v", perRound, peaks)
	// Keeping either the bodies or the back ends would add more than this.
	if peaks[rounds-1]-peaks[0] > 12 {
		t.Errorf("memory grew: %v MB", peaks)
	}

	s.client.CloseIdleConnections()
	_ = s.Process.Signal(syscall.SIGTERM)
	log := s.greeting + string(<-logged)
	if n := strings.Count(log, "decrypt: status"); int64(n) != decrypts.Load() {
		t.Errorf("%d of %d requests were logged", n, decrypts.Load())
	}
	for _, secret := range []string{marker, serveToken, "SECRET-KEY"} {
		if strings.Contains(log, secret) {
			t.Errorf("the log holds %s", secret)
		}
	}
}
