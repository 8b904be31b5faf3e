// Package server puts a handler on the network: it allows plain HTTP only on loopback,
// sets the time-outs, and shuts down without dropping a request.
package server

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"time"
)

// ErrExposed is an address at which tokens and messages would cross a network in the clear.
var ErrExposed = errors.New("it is not a loopback address")

// Options say where and how to serve.
type Options struct {
	// Address is HOST:PORT. Port 0 picks a free one.
	Address string
	// CertFile and KeyFile, if set, are PEM files that turn on TLS.
	CertFile, KeyFile string
	// BehindProxy declares that only a proxy can connect, and that it provides TLS.
	BehindProxy bool
	// Timeout bounds the reading of a request, and the work on it, together.
	Timeout time.Duration
	// ErrorLog is told of failed connections.
	ErrorLog *log.Logger
}

const (
	headerTimeout = 10 * time.Second
	idleTimeout   = time.Minute
	// sendTimeout lets the site's largest file through a slow link.
	sendTimeout    = 2 * time.Minute
	maxHeaderBytes = 32 << 10
)

// A Server holds a port.
type Server struct {
	options  Options
	listener net.Listener
}

// Listen takes the port, or returns ErrExposed if that is not safe. Connections then wait for Serve.
func Listen(o Options) (*Server, error) {
	address, err := net.ResolveTCPAddr("tcp", o.Address)
	if err != nil {
		return nil, err
	}
	if !address.IP.IsLoopback() && o.CertFile == "" && !o.BehindProxy {
		return nil, ErrExposed
	}
	var secure *tls.Config
	if o.CertFile != "" {
		certificate, err := tls.LoadX509KeyPair(o.CertFile, o.KeyFile)
		if err != nil {
			return nil, fmt.Errorf("TLS certificate: %w", err)
		}
		secure = &tls.Config{Certificates: []tls.Certificate{certificate}}
	}
	s := &Server{options: o}
	if s.listener, err = net.ListenTCP("tcp", address); err != nil {
		return nil, err
	}
	if secure != nil {
		s.listener = tls.NewListener(s.listener, secure)
	}
	return s, nil
}

// URL returns where the server is, with no final slash.
func (s *Server) URL() string {
	if s.options.CertFile != "" {
		return "https://" + s.listener.Addr().String()
	}
	return "http://" + s.listener.Addr().String()
}

// Close gives up the port of a server that will not Serve.
func (s *Server) Close() error { return s.listener.Close() }

// Serve runs until ctx ends, and then until the requests under way are answered
// or out of time.
func (s *Server) Serve(ctx context.Context, handler http.Handler) error {
	o := s.options
	server := &http.Server{
		Handler: s.checkHostAndLimitTime(handler), ErrorLog: o.ErrorLog, MaxHeaderBytes: maxHeaderBytes,
		ReadHeaderTimeout: min(headerTimeout, o.Timeout), ReadTimeout: o.Timeout,
		WriteTimeout: o.Timeout + sendTimeout, IdleTimeout: idleTimeout,
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(s.listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
		return server.Shutdown(context.WithoutCancel(ctx))
	}
}

func (s *Server) checkHostAndLimitTime(handler http.Handler) http.Handler {
	o := s.options
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// A web page can point its own name at 127.0.0.1, and so pass for our origin
		// (DNS rebinding). Under TLS, ours or a proxy's, the certificate stops it.
		// A browser's preflight request is refused too, so that no page sends its token.
		if o.CertFile == "" && !o.BehindProxy && !isLoopbackHost(r.Host) {
			w.Header().Set("Content-Type", "application/json")
			w.Header().Set("Cache-Control", "no-store")
			w.Header().Set("X-Content-Type-Options", "nosniff")
			w.WriteHeader(http.StatusMisdirectedRequest)
			_, _ = fmt.Fprintln(w, `{"error":"host","message":"ask for localhost or a loopback address; any other name needs --behind-proxy or TLS"}`)
			return
		}
		ctx, cancel := context.WithTimeout(r.Context(), o.Timeout)
		defer cancel()
		handler.ServeHTTP(w, r.WithContext(ctx))
	})
}

func isLoopbackHost(host string) bool {
	name := (&url.URL{Host: host}).Hostname()
	if address, err := netip.ParseAddr(name); err == nil {
		return address.IsLoopback()
	}
	return strings.HasSuffix("."+strings.ToLower(strings.TrimSuffix(name, ".")), ".localhost")
}
