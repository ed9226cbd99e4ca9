package signin

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"strconv"
	"strings"
	"time"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/fault"
)

const (
	// PassPrefix tells a pass from an API key.
	PassPrefix   = "pass."
	passLifetime = 5 * time.Minute
)

var errBadPass = fault.New(fault.Unauthenticated, "invalid_pass", "the pass has expired")

func (s *Service) signature(purpose, signed string) string {
	mac := hmac.New(sha256.New, s.Secret)
	mac.Write([]byte("sign-in\n" + purpose + "\n" + signed))
	return base64.RawURLEncoding.EncodeToString(mac.Sum(nil))
}

// Seal lets a browser carry the text for a while. It can read the text, but not change it.
func (s *Service) Seal(purpose, text string, lifetime time.Duration) string {
	signed := strconv.FormatInt(time.Now().Add(lifetime).Unix(), 10) + "." + base64.RawURLEncoding.EncodeToString([]byte(text))
	return s.signature(purpose, signed) + "." + signed
}

func (s *Service) Unseal(purpose, sealed string) (text string, ok bool) {
	signature, signed, _ := strings.Cut(sealed, ".")
	if !hmac.Equal([]byte(signature), []byte(s.signature(purpose, signed))) {
		return "", false
	}
	expiry, encoded, _ := strings.Cut(signed, ".")
	until, _ := strconv.ParseInt(expiry, 10, 64)
	plain, err := base64.RawURLEncoding.DecodeString(encoded)
	return string(plain), err == nil && time.Now().Unix() < until
}

func passPurpose(domainID int64) string { return "pass " + strconv.FormatInt(domainID, 10) }

// Pass stands in for the cookie at one domain's private links. It opens nothing else, since whoever runs that domain's
// DNS could catch it, and it ends with the session.
func (s *Service) Pass(p *Person, domainID int64) string {
	return PassPrefix + s.Seal(passPurpose(domainID), p.Session.Hash, passLifetime)
}

func (s *Service) PassHolder(ctx context.Context, pass string, domainID int64) (access.Caller, error) {
	sessionHash, ok := s.Unseal(passPurpose(domainID), strings.TrimPrefix(pass, PassPrefix))
	if !ok {
		return access.Caller{}, errBadPass
	}
	p, err := s.personIn(ctx, sessionHash)
	return p.Caller, err
}
