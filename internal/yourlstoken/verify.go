package yourlstoken

import (
	"context"
	"crypto/hmac"
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/hex"
	"hash"
	"net/netip"
	"strconv"
	"strings"
	"time"

	"github.com/jaunt/jaunt/internal/fault"
)

// signatureLife is how far a timestamp may be from now, in seconds.
const signatureLife = 12 * 60 * 60

var (
	errUnknown  = fault.New(fault.Unauthenticated, "invalid_key", "the signature is neither a key nor a registered YOURLS token")
	errUnsigned = fault.New(fault.Unauthenticated, "invalid_key", "the timed signature was not made with a registered YOURLS token")
	errStale    = fault.New(fault.Unauthenticated, "invalid_timestamp", "timestamp must be in Unix seconds, and within 12 hours of now")
	errHash     = fault.New(fault.Unauthenticated, "invalid_hash", "hash must be md5, sha1, sha256, sha384 or sha512")
)

var hashes = map[string]func() hash.Hash{"md5": md5.New, "sha1": sha1.New, "sha256": sha256.New, "sha384": sha512.New384, "sha512": sha512.New}

// KeyHashOf returns the hash of the key that a token stands for.
func (s *Service) KeyHashOf(ctx context.Context, from netip.Addr, secret string) (string, error) {
	return s.guesses.try(from, errUnknown, func() (Token, bool, error) { return s.store.YourlsToken(ctx, s.fingerprint(secret)) })
}

// Timed is the digest of a timestamp and a token, joined in either order. Hash names the algorithm, or is empty.
type Timed struct{ Signature, Timestamp, Hash string }

// KeyHashOfTimed is KeyHashOf for a timed signature.
func (s *Service) KeyHashOfTimed(ctx context.Context, from netip.Addr, t Timed) (string, error) {
	now := time.Now().Unix()
	if at, err := strconv.ParseInt(t.Timestamp, 10, 64); err != nil || at <= now-signatureLife || at >= now+signatureLife {
		return "", errStale
	}
	newHash, known := hashes[t.algorithm()]
	if !known {
		return "", errHash
	}
	signs := func(text string) bool {
		digest := newHash()
		digest.Write([]byte(text))
		return hmac.Equal(hex.AppendEncode(nil, digest.Sum(nil)), []byte(t.Signature))
	}
	return s.guesses.try(from, errUnsigned, func() (Token, bool, error) {
		tokens, err := s.all(ctx)
		for i := 0; i < len(tokens) && err == nil; i++ {
			var secret string
			if secret, err = s.unseal(&tokens[i]); err == nil && (signs(t.Timestamp+secret) || signs(secret+t.Timestamp)) {
				return tokens[i], true, nil
			}
		}
		return Token{}, false, err
	})
}

// algorithm goes by the length if none is named, since versions of YOURLS differ in their default.
func (t *Timed) algorithm() string {
	switch {
	case t.Hash != "":
		return strings.ToLower(t.Hash)
	case len(t.Signature) == 2*sha256.Size:
		return "sha256"
	}
	return "md5"
}
