//go:build js && wasm

package main

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"syscall/js"
)

// copyBodies moves bodies in and out without the library's stream adapters. Those
// leak a callback for each piece, which a program that outlives its request cannot afford.
func copyBodies(handler http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Body != nil {
			stream := r.Body.(interface{ GetRawJSBody() js.Value }).GetRawJSBody()
			r.Body = io.NopCloser(&streamReader{reader: stream.Call("getReader")})
		}
		answer := &bufferedResponse{ResponseWriter: w}
		handler.ServeHTTP(answer, r)
		array := js.Global().Get("Uint8Array").New(answer.body.Len())
		js.CopyBytesToJS(array, answer.body.Bytes())
		w.(interface{ WriteRawJSBody(js.Value) }).WriteRawJSBody(array)
	})
}

// A bufferedResponse keeps the body, so that Go never waits for a slow reader.
type bufferedResponse struct {
	http.ResponseWriter
	body bytes.Buffer
}

func (b *bufferedResponse) Write(p []byte) (int, error) { return b.body.Write(p) }

// A streamReader reads from a ReadableStream's reader.
type streamReader struct {
	reader js.Value
	piece  []byte
}

func (s *streamReader) Read(p []byte) (int, error) {
	for len(s.piece) == 0 {
		next, ok := await(s.reader.Call("read"))
		if !ok {
			return 0, errors.New("the request's stream failed")
		} else if next.Get("done").Bool() {
			return 0, io.EOF
		}
		s.piece = make([]byte, next.Get("value").Length())
		js.CopyBytesToGo(s.piece, next.Get("value"))
	}
	n := copy(p, s.piece)
	s.piece = s.piece[n:]
	return n, nil
}

// await blocks until a promise settles, and returns its value or its reason.
func await(promise js.Value) (value js.Value, fulfilled bool) {
	settled := make(chan bool, 1)
	callback := func(outcome bool) js.Func {
		return js.FuncOf(func(_ js.Value, args []js.Value) any {
			value = args[0]
			settled <- outcome
			return nil
		})
	}
	yes, no := callback(true), callback(false)
	defer yes.Release()
	defer no.Release()
	promise.Call("then", yes, no)
	fulfilled = <-settled
	return value, fulfilled
}
