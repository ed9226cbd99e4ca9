package link

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"fmt"

	"github.com/jaunt/jaunt/internal/destination"
	"github.com/jaunt/jaunt/internal/optional"
	"github.com/jaunt/jaunt/internal/password"
)

type salt = [password.SaltBytes]byte

func randomSalt() (s salt) {
	rand.Read(s[:])
	return s
}

// reuseSalt is the same whenever a space shortens a destination, so that reuse can tell an equal password by its hash.
func (s *Service) reuseSalt(spaceID int64, url string) salt {
	mac := hmac.New(sha256.New, s.Audience.Key[:])
	fmt.Fprintf(mac, "salt:%d:%s", spaceID, destination.Canonical(url))
	return salt(mac.Sum(nil))
}

// hashPassword puts a password's hash in its place.
func (s *Service) hashPassword(ctx context.Context, f *Fields, salt salt) (err error) {
	if !f.Password.Given {
		return nil
	}
	if f.PasswordHash = optional.Of(""); f.Password.Value != "" {
		f.PasswordHash.Value, err = s.Passwords.Hash(ctx, f.Password.Value, salt)
	}
	f.Password = optional.Value[string]{}
	return err
}
