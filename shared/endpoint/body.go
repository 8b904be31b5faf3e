package endpoint

import (
	"errors"
	"io"
	"net/http"
)

// maxBody returns the limit on a request's body, in bytes. An armored ciphertext is
// up to 7 times its message, with GPT-2, or with tiny once it is saved in UTF-16.
// Even the smallest limit leaves room for the header.
func maxBody(maxMessage int) int64 { return 8 * int64(max(maxMessage, 1<<10)) }

func (h *handler) bodyTooLarge() *refusal {
	return refuse(http.StatusRequestEntityTooLarge, "size", "the ciphertext is larger than the limit of %d bytes", h.maxBody)
}

func (h *handler) readBody(w http.ResponseWriter, r *http.Request) ([]byte, *refusal) {
	if r.Body == nil { // as in the Worker, when there is none
		return nil, nil
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, h.maxBody))
	var network interface{ Timeout() bool }
	switch {
	case err == nil:
		return body, nil
	case errors.As(err, new(*http.MaxBytesError)):
		return nil, h.bodyTooLarge()
	case errors.As(err, &network) && network.Timeout():
		return nil, refuse(http.StatusRequestTimeout, "slow", "the ciphertext took too long to arrive")
	}
	return nil, refuse(http.StatusBadRequest, "body", "the ciphertext did not arrive whole")
}
