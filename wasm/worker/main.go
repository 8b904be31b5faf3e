//go:build js && wasm

// Command worker is the decrypt endpoint as a Cloudflare Worker. src/ starts it,
// and keeps it running from one request to the next.
package main

import (
	"fmt"
	"net/http"
	"runtime/debug"
	"syscall/js"

	"github.com/syumai/workers"
	"github.com/syumai/workers/cloudflare"

	"lmcipher/shared/endpoint"
	"lmcipher/shared/models/tiny"
)

// All requests in an isolate share its 128 MB, and one thread.
const (
	maxMessage = 64 << 10 // bytes
	requests   = 16       // held at once
	// Wasm memory never shrinks, so the collector must act before it grows.
	gcPercent = 25
)

func main() {
	debug.SetGCPercent(gcPercent)
	var handler http.Handler
	origins, err := endpoint.ParseOrigins(cloudflare.Getenv(endpoint.OriginsVariable))
	if err != nil {
		err = fmt.Errorf("%s: %w", endpoint.OriginsVariable, err)
	} else {
		handler, err = configure(origins)
	}
	if err != nil {
		// The deployment's owner is told why, and its clients only that decryption is off.
		js.Global().Get("console").Call("error", "lmcipher: decryption is off: "+err.Error())
		handler, _ = endpoint.New(endpoint.Config{Origins: origins})
	}
	// Serve would end the program after one request.
	workers.ServeNonBlock(copyBodies(handler))
	workers.Ready()
	select {}
}

func configure(origins []string) (http.Handler, error) {
	keys, err := endpoint.ParseKeys(cloudflare.Getenv(endpoint.KeyVariable))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", endpoint.KeyVariable, err)
	}
	// Once a job starts it runs to its end, so no request ever waits for one in
	// Go. That matters: the runtime forbids one request to do another's I/O.
	config := endpoint.Config{Keys: keys, Token: cloudflare.Getenv(endpoint.TokenVariable), Origins: origins, Jobs: requests, Requests: requests}
	if !config.On() {
		return nil, fmt.Errorf("it needs the secrets %s and %s", endpoint.KeyVariable, endpoint.TokenVariable)
	}
	config.Models = []endpoint.Model{{Model: tiny.Model(), MaxMessage: maxMessage}}
	return endpoint.New(config)
}
