package webhook

import (
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"strings"
	"time"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/change"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/receipt"
	"github.com/jaunt/jaunt/internal/stamp"
)

const (
	secretBytes                          = 32
	maxOldSecrets                        = 4
	defaultGraceSeconds, maxGraceSeconds = 24 * 60 * 60, 30 * 24 * 60 * 60
)

// OldSecret was replaced, and signs beside the current one for a while. It is stored as JSON.
type OldSecret struct {
	Secret []byte    `json:"secret"`
	Until  time.Time `json:"until"`
}

func newSecret() []byte {
	secret := make([]byte, secretBytes)
	rand.Read(secret)
	return secret
}

// WrittenSecret is the secret in the form that the standard's libraries take.
func (w *Webhook) WrittenSecret() string {
	return "whsec_" + base64.StdEncoding.EncodeToString(w.Secret)
}

// GraceEnd is when the last old secret stops signing, or zero if none signs now.
func (w *Webhook) GraceEnd(now time.Time) (end time.Time) {
	for _, old := range w.OldSecrets {
		if old.Until.After(now) {
			end = later(end, old.Until)
		}
	}
	return end
}

// signatures has one for each secret in force. A receiver accepts the call if any of them is right.
func (w *Webhook) signatures(content string, now time.Time) string {
	sign := func(secret []byte) string {
		mac := hmac.New(sha256.New, secret)
		mac.Write([]byte(content))
		return "v1," + base64.StdEncoding.EncodeToString(mac.Sum(nil))
	}
	all := []string{sign(w.Secret)}
	for _, old := range w.OldSecrets {
		if old.Until.After(now) {
			all = append(all, sign(old.Secret))
		}
	}
	return strings.Join(all, " ")
}

// rotate keeps the earlier old secrets too, since the receiver may not have been given the last one.
func (w *Webhook) rotate(now time.Time, grace time.Duration) error {
	end := now.Add(grace)
	var kept []OldSecret
	for _, old := range append(w.OldSecrets, OldSecret{w.Secret, end}) {
		if old.Until = earlier(old.Until, end); old.Until.After(now) {
			kept = append(kept, old)
		}
	}
	if len(kept) > maxOldSecrets {
		return fault.New(fault.Conflict, "too_many_secrets", fmt.Sprintf(
			"%d old secrets still sign, which is the limit; wait for one to end, or end them all with a grace of 0", maxOldSecrets))
	}
	w.Secret, w.OldSecrets = newSecret(), kept
	return nil
}

// RotateSecret gives the webhook a new secret. No older one signs for longer than the grace.
func (s *Service) RotateSecret(ctx context.Context, caller access.Caller, id int64, graceSeconds *int64) (rotated Webhook, err error) {
	seconds := *cmp.Or(graceSeconds, new(int64(defaultGraceSeconds)))
	if seconds < 0 || seconds > maxGraceSeconds {
		return rotated, fault.Field("grace_seconds", fmt.Sprintf("grace_seconds must be from 0 to %d, which is 30 days", maxGraceSeconds))
	}
	err = s.manage(ctx, caller, id, func(tx Tx, w *Webhook) error {
		return receipt.Once(ctx, tx, &rotated, func() error {
			rotated = *w
			if err := rotated.rotate(stamp.Now(), time.Duration(seconds)*time.Second); err != nil {
				return err
			}
			return rotated.save(tx, change.WebhookEdited, caller.AccountID, []string{"secret"})
		})
	})
	return rotated, err
}
