// Package yourlstoken lets the signature tokens of a YOURLS installation stand for API keys.
package yourlstoken

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strings"
	"time"

	"github.com/jaunt/jaunt/internal/apikey"
	"github.com/jaunt/jaunt/internal/change"
	"github.com/jaunt/jaunt/internal/sequence"
	"github.com/jaunt/jaunt/internal/space"
	"github.com/jaunt/jaunt/internal/throttle"
)

// Token is a registered token. A timed signature hashes the token itself, so a hash of it would not do.
type Token struct {
	// Fingerprint finds the token, and Sealed holds it encrypted.
	Fingerprint, Sealed string
	Name, KeyHash       string
	// AccountID and SpaceID are the key's.
	ID, KeyID, AccountID, SpaceID int64
	// OwnsKey says that the key was made for the token, and ends with it.
	OwnsKey   bool
	CreatedAt time.Time
}

func (t *Token) change(kind change.Kind, actor int64) change.Change {
	return change.Change{Kind: kind, ID: t.ID, SpaceID: t.SpaceID, AccountID: t.AccountID, Actor: actor}
}

type Store interface {
	// WriteYourlsTokens runs apply in a durable transaction, perhaps more than once.
	WriteYourlsTokens(ctx context.Context, apply func(Tx) error) error
	YourlsToken(ctx context.Context, fingerprint string) (Token, bool, error)
	YourlsTokensAfter(ctx context.Context, after int64, limit int) ([]Token, error)
}

type Tx interface {
	apikey.Tx
	sequence.Tx
	Space(id int64) (space.Space, bool)
	YourlsToken(fingerprint string) (Token, bool)
	PutYourlsToken(Token)
	RemoveYourlsToken(fingerprint string)
}

type Service struct {
	store   Store
	keys    *apikey.Service
	secret  []byte
	cipher  cipher.AEAD
	guesses *guesses
}

// New takes a secret that never changes, and the limit on wrong keys, which may be nil.
func New(store Store, keys *apikey.Service, secret []byte, wrongKeys *throttle.Strikes) (*Service, error) {
	s := &Service{store: store, keys: keys, secret: secret, guesses: newGuesses(wrongKeys)}
	block, err := aes.NewCipher(s.derive("seal"))
	if err == nil {
		s.cipher, err = cipher.NewGCMWithRandomNonce(block)
	}
	return s, err
}

// LooksLikeToken reports whether the text could be registered. YOURLS makes tokens of 10 or 32 such characters.
func LooksLikeToken(text string) bool {
	return len(text) >= 10 && len(text) <= 64 && strings.Trim(text, "0123456789abcdef") == ""
}

// derive and seal give what is stored, so they must never change.
func (s *Service) derive(purpose string) []byte {
	mac := hmac.New(sha256.New, s.secret)
	mac.Write([]byte("yourls token\n" + purpose))
	return mac.Sum(nil)
}

func (s *Service) fingerprint(secret string) string {
	return hex.EncodeToString(s.derive("find\n" + secret))
}

func (s *Service) seal(secret string) string {
	return hex.EncodeToString(s.cipher.Seal(nil, nil, []byte(secret), nil))
}

func (s *Service) unseal(t *Token) (string, error) {
	secret, err := hex.DecodeString(t.Sealed)
	if err == nil {
		secret, err = s.cipher.Open(nil, nil, secret, nil)
	}
	if err != nil {
		return "", fmt.Errorf("decrypt the YOURLS token %d: %w", t.ID, err)
	}
	return string(secret), nil
}
