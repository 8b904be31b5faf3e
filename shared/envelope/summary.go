package envelope

import "encoding/hex"

// A Summary is what anyone can read from a ciphertext, as "lmcipher inspect --json" prints it. None of it is authenticated.
type Summary struct {
	Version int    `json:"version"`
	Armored bool   `json:"armored"`
	Variant string `json:"variant"`
	Tune    string `json:"tune"`
	// Model is the name that the header gives, and ModelID is in hexadecimal.
	Model   string `json:"model"`
	ModelID string `json:"modelId"`
	// Secret is "key" or "passphrase".
	Secret string  `json:"secret"`
	Argon2 *Argon2 `json:"argon2id,omitempty"`
	// Format 1 has the first three of these, and format 2 the last.
	ChunkBytes  int `json:"chunkBytes,omitempty"`
	Dim         int `json:"dim,omitempty"`
	Bits        int `json:"bits,omitempty"`
	ChunkTokens int `json:"chunkTokens,omitempty"`
	// MessageBytes is nil if the format hides it.
	MessageBytes *int64 `json:"messageBytes"`
	// CiphertextBytes is left for the caller, who knows the size of the file.
	CiphertextBytes int64 `json:"ciphertextBytes"`
}

// Summarise reads to the end with no secret, as Skim does.
func (r *Reader) Summarise() (Summary, error) {
	length, err := r.Skim(nil)
	if err != nil {
		return Summary{}, err
	}
	h := r.Header
	s := Summary{
		Version: h.Version, Armored: r.Armored, Variant: h.Variant.String(), Tune: h.Tune.String(),
		Model: h.ModelName, ModelID: hex.EncodeToString(h.StoredModelID()), Secret: "key",
		ChunkBytes: h.ChunkBytes, Dim: h.Dim(h.ChunkBytes), Bits: h.Bits, ChunkTokens: h.ChunkTokens,
	}
	if length >= 0 {
		s.MessageBytes = &length
	}
	if h.HasPassphrase() {
		s.Secret, s.Argon2 = "passphrase", &h.Argon2
	}
	return s, nil
}
