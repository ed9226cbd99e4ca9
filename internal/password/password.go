// Package password hashes passwords with argon2id in bounded memory, and slows down guessing.
package password

import (
	"context"
	"crypto/subtle"
	"encoding/base64"
	"fmt"
	"strings"
	"time"

	"golang.org/x/crypto/argon2"
	"golang.org/x/text/unicode/norm"

	"github.com/jaunt/jaunt/internal/fault"
)

// The costs are OWASP's first choice for little memory. Each hash names its own, so they can rise.
const (
	memoryKiB = 19 << 10
	passes    = 2
	hashBytes = 32
	SaltBytes = 16

	costs       = "m=%d,t=%d,p=1"
	longestWait = 10 * time.Second
)

var errBusy = fault.Outage("busy", "too many passwords are being checked; try again in a moment", nil)

// Hasher lets only as many hashes run at once as its memory holds.
type Hasher struct{ slots chan struct{} }

// NewHasher always has room for one.
func NewHasher(memoryBytes int64, cores int) *Hasher {
	return &Hasher{slots: make(chan struct{}, max(1, min(int64(cores), memoryBytes/(memoryKiB<<10))))}
}

func (h *Hasher) inTurn(ctx context.Context, work func()) error {
	select {
	case h.slots <- struct{}{}:
		defer func() { <-h.slots }()
		work()
		return nil
	case <-ctx.Done():
	case <-time.After(longestWait):
	}
	return errBusy
}

// Hash returns the usual "$argon2id$…" text.
func (h *Hasher) Hash(ctx context.Context, password string, salt [SaltBytes]byte) (hash string, err error) {
	encode := base64.RawStdEncoding.EncodeToString
	err = h.inTurn(ctx, func() {
		hash = fmt.Sprintf("$argon2id$v=%d$"+costs+"$%s$%s", argon2.Version, memoryKiB, passes,
			encode(salt[:]), encode(derive(password, salt[:], passes, memoryKiB)))
	})
	return hash, err
}

// Decoy matches no password, but takes as long to check as a real hash.
var Decoy = fmt.Sprintf("$argon2id$v=%d$"+costs+"$AAAAAAAAAAAAAAAAAAAAAA$AA", argon2.Version, memoryKiB, passes)

// derive takes a password in NFC, since keyboards differ in how they compose a letter.
func derive(password string, salt []byte, passes, memoryKiB uint32) []byte {
	return argon2.IDKey([]byte(norm.NFC.String(password)), salt, passes, memoryKiB, 1, hashBytes)
}

type parsedHash struct {
	memoryKiB, passes uint32
	salt, sum         []byte
}

func parse(hash string) (h parsedHash, ok bool) {
	parts := strings.Split(hash, "$")
	if len(parts) != 6 || parts[1] != "argon2id" {
		return h, false
	}
	_, costErr := fmt.Sscanf(parts[3], costs, &h.memoryKiB, &h.passes)
	var saltErr, sumErr error
	h.salt, saltErr = base64.RawStdEncoding.DecodeString(parts[4])
	h.sum, sumErr = base64.RawStdEncoding.DecodeString(parts[5])
	return h, costErr == nil && saltErr == nil && sumErr == nil && h.passes > 0
}

// IsOwnHash reports whether a hash from outside is one that Hash could have made, and so costs no more to check.
func IsOwnHash(hash string) bool {
	const maxBytes = 128
	h, ok := parse(hash)
	return ok && len(hash) <= maxBytes && h.memoryKiB <= memoryKiB && h.passes <= passes && len(h.sum) == hashBytes
}

func matches(hash, password string) bool {
	h, ok := parse(hash)
	return ok && subtle.ConstantTimeCompare(derive(password, h.salt, h.passes, h.memoryKiB), h.sum) == 1
}
