package server

import (
	"bufio"
	"context"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"
)

var hello = http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "hello") })

// start returns the URL, and a function that stops the server and waits for it.
func start(t *testing.T, o Options, handler http.Handler) (string, func()) {
	t.Helper()
	s := listen(t, o)
	return s.URL(), serve(t, s, handler)
}

func listen(t *testing.T, o Options) *Server {
	t.Helper()
	o.Address, o.ErrorLog = "127.0.0.1:0", log.New(io.Discard, "", 0)
	s, err := Listen(o)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func serve(t *testing.T, s *Server, handler http.Handler) (stop func()) {
	ctx, cancel := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() {
		if err := s.Serve(ctx, handler); err != nil {
			t.Error(err)
		}
	})
	stop = func() { cancel(); running.Wait() }
	t.Cleanup(stop)
	return stop
}

func get(t *testing.T, client *http.Client, url, host string) string {
	t.Helper()
	r, _ := http.NewRequest("GET", url, nil)
	r.Host = host
	response, err := client.Do(r)
	if err != nil {
		return err.Error()
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	return fmt.Sprintf("%d %s", response.StatusCode, body)
}

func TestClearTextStaysOnLoopback(t *testing.T) {
	for _, address := range []string{":0", "0.0.0.0:0", "[::]:0", "192.0.2.1:0"} {
		if _, err := Listen(Options{Address: address}); !errors.Is(err, ErrExposed) {
			t.Errorf("%s gave %v", address, err)
		}
		// With TLS the address passes, and the missing certificate is what fails.
		if _, err := Listen(Options{Address: address, CertFile: "missing", KeyFile: "missing"}); !errors.Is(err, os.ErrNotExist) {
			t.Errorf("%s with TLS gave %v", address, err)
		}
	}
}

func TestOtherHostNamesNeedAProxy(t *testing.T) {
	direct, _ := start(t, Options{Timeout: time.Minute}, hello)
	proxied, _ := start(t, Options{Timeout: time.Minute, BehindProxy: true}, hello)
	for host, want := range map[string]string{
		"localhost": "200", "LOCALHOST.:80": "200", "app.localhost:1": "200", "127.0.0.1:8080": "200", "[::1]:8080": "200",
		"example.com": "421", "localhost.example.com": "421", "notlocalhost": "421", "127.0.0.1.example.com": "421",
	} {
		if got := get(t, http.DefaultClient, direct, host); !strings.HasPrefix(got, want) {
			t.Errorf("Host %s got %s, want %s", host, got, want)
		}
		if got := get(t, http.DefaultClient, proxied, host); got != "200 hello" {
			t.Errorf("Host %s behind a proxy got %s", host, got)
		}
	}
}

func TestTLS(t *testing.T) {
	// This server lends its certificate, and a client that trusts it.
	lender := httptest.NewTLSServer(hello)
	defer lender.Close()
	certificate := lender.TLS.Certificates[0]
	key, err := x509.MarshalPKCS8PrivateKey(certificate.PrivateKey)
	file := filepath.Join(t.TempDir(), "both.pem")
	both := append(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate.Certificate[0]}),
		pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})...)
	if err := errors.Join(err, os.WriteFile(file, both, 0o600)); err != nil {
		t.Fatal(err)
	}
	url, _ := start(t, Options{Timeout: time.Minute, CertFile: file, KeyFile: file}, hello)
	if got := get(t, lender.Client(), url, "example.com"); got != "200 hello" {
		t.Errorf("got %s", got)
	}
	if got := get(t, http.DefaultClient, strings.Replace(url, "https", "http", 1), ""); strings.Contains(got, "hello") {
		t.Error("it answers in the clear too")
	}
}

func TestTimeOuts(t *testing.T) {
	handler := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, err := io.ReadAll(r.Body); err != nil {
			w.WriteHeader(http.StatusRequestTimeout)
			return
		}
		<-r.Context().Done()
		w.WriteHeader(http.StatusServiceUnavailable)
	})
	for request, want := range map[string]string{
		"GET / HTTP/1.1\r\nHost: localhost\r\n":                               "",
		"POST / HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\npart": "HTTP/1.1 408 Request Timeout\r\n",
		"GET / HTTP/1.1\r\nHost: localhost\r\n\r\n":                           "HTTP/1.1 503 Service Unavailable\r\n",
	} {
		s := listen(t, Options{Timeout: 200 * time.Millisecond})
		conn, err := net.Dial("tcp", strings.TrimPrefix(s.URL(), "http://"))
		if err != nil {
			t.Fatal(err)
		}
		_ = conn.SetDeadline(time.Now().Add(time.Minute))
		_, _ = io.WriteString(conn, request)
		serve(t, s, handler) // the clock starts only now, with the request waiting
		if got, err := bufio.NewReader(conn).ReadString('\n'); got != want || errors.Is(err, os.ErrDeadlineExceeded) {
			t.Errorf("%q got %q and %v", request, got, err)
		}
		conn.Close()
	}
}

func TestStoppingLetsRequestsFinish(t *testing.T) {
	arrived, proceed := make(chan struct{}), make(chan struct{})
	url, stop := start(t, Options{Timeout: time.Minute}, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/slow" {
			close(arrived)
			<-proceed
		}
		_, _ = fmt.Fprint(w, r.Context().Err())
	}))
	answer, stopped := make(chan string), make(chan struct{})
	go func() { answer <- get(t, http.DefaultClient, url+"/slow", "") }()
	<-arrived
	go func() { stop(); close(stopped) }()
	for strings.HasPrefix(get(t, http.DefaultClient, url, ""), "200") {
		time.Sleep(time.Millisecond)
	}
	select {
	case <-stopped:
		t.Error("Serve returned with a request under way")
	default:
	}
	close(proceed)
	if got := <-answer; got != "200 <nil>" {
		t.Errorf("got %s", got)
	}
}
