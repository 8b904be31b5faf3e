package endpoint

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"lmcipher/shared/selm"
)

// A refusal is an error as the client gets it.
type refusal struct {
	status  int
	Code    string `json:"error"`
	Message string `json:"message"`
}

func refuse(status int, code, format string, args ...any) *refusal {
	return &refusal{status, code, fmt.Sprintf(format, args...)}
}

func (r *refusal) send(w http.ResponseWriter) { sendJSON(w, r.status, r) }

func wrongMethod(w http.ResponseWriter, allowed string) *refusal {
	w.Header().Set("Allow", allowed)
	return refuse(http.StatusMethodNotAllowed, "method", "the method must be %s", allowed)
}

// refusalFor gives an error of decryption its status.
func refusalFor(err error) *refusal {
	switch code := selm.ErrorCode(err); {
	case code == "model":
		return refuse(http.StatusUnprocessableEntity, code, "%v", err)
	case code != "":
		return refuse(http.StatusBadRequest, code, "%v", err)
	case errors.Is(err, context.DeadlineExceeded), errors.Is(err, context.Canceled):
		return refuse(http.StatusServiceUnavailable, "timeout", "the request ran out of time; try again, or send a shorter message")
	}
	// An error of an unknown kind is not known to be free of secrets.
	return refuse(http.StatusInternalServerError, "internal", "decryption failed")
}
