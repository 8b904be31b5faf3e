package selm_test

import (
	"bytes"
	"context"
	"fmt"
	"log"
	"os"
	"strings"

	"lmcipher/shared/backend/cpu"
	"lmcipher/shared/envelope"
	"lmcipher/shared/kernel"
	"lmcipher/shared/models/tiny"
	"lmcipher/shared/selm"
)

func Example() {
	ctx, key := context.Background(), envelope.NewKey()
	backend := cpu.New(tiny.Model(), kernel.AllThreads())

	var ciphertext bytes.Buffer
	message := strings.NewReader("Meet me at the lighthouse.\n")
	if _, err := selm.Encrypt(ctx, &ciphertext, message, key, backend, selm.Options{}); err != nil {
		log.Fatal(err)
	}
	fmt.Println(ciphertext.Len(), "bytes")

	reader, err := envelope.NewReader(&ciphertext)
	if err != nil {
		log.Fatal(err)
	}
	if err := selm.Decrypt(ctx, os.Stdout, reader, key, selm.Using(backend), nil); err != nil {
		log.Fatal(err)
	}
	// Output:
	// 241 bytes
	// Meet me at the lighthouse.
}
