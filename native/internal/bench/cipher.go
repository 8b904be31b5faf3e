package bench

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"

	"lmcipher/shared/envelope"
	"lmcipher/shared/selm"
)

// cipher times a round trip with the default options.
func (b Bench) cipher(ctx context.Context) error {
	device, err := b.Open(b.Model)
	if err != nil {
		return err
	}
	defer device.Close()
	message := b.Message
	if message == nil {
		// Random bytes are the hardest content, and this is two full batches of 64-byte chunks.
		message = make([]byte, 2*64*device.Batch(false))
		_, _ = rand.NewChaCha8([32]byte{}).Read(message)
	}

	key, n := envelope.NewKey(), len(message)
	tokens := len(b.Model.Tokenizer.Encode(message))
	var sealed bytes.Buffer
	if err := b.time(Result{Name: "encrypt", About: fmt.Sprintf("encrypt %d bytes", n), Tokens: tokens, Bytes: n}, func() error {
		sealed.Reset()
		_, err := selm.Encrypt(ctx, &sealed, bytes.NewReader(message), key, device, selm.Options{})
		return err
	}); err != nil {
		return err
	}
	return b.time(Result{Name: "decrypt", About: fmt.Sprintf("decrypt %d bytes", n), Tokens: tokens, Bytes: n}, func() error {
		reader, err := envelope.NewReader(bytes.NewReader(sealed.Bytes()))
		if err != nil {
			return err
		}
		var opened bytes.Buffer
		if err := selm.Decrypt(ctx, &opened, reader, key, selm.Using(device), nil); err != nil {
			return err
		}
		if !bytes.Equal(opened.Bytes(), message) {
			return errors.New("the round trip changed the message")
		}
		return nil
	})
}
