package signin

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/base32"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/pquerna/otp/hotp"
	"github.com/pquerna/otp/totp"
	"golang.org/x/text/width"

	"github.com/jaunt/jaunt/internal/apikey"
	"github.com/jaunt/jaunt/internal/fault"
)

const (
	stepSeconds   = 30
	secretBytes   = 20
	recoveryCodes = 10
	// After this many wrong codes in a row, each further one doubles a wait that starts at a minute.
	freeFailures = 5
	maxDoublings = 6
)

var (
	errWrongCode = fault.New(fault.Invalid, "wrong_code", "that code is wrong, or has been used").On("code")
	errNoDraft   = fault.New(fault.Conflict, "two_step_not_begun", "start again: no authenticator is being set up")

	unpadded = base32.StdEncoding.WithPadding(base32.NoPadding)
)

// TwoStep is an account's authenticator (RFC 6238).
type TwoStep struct {
	Secret string `json:"secret,omitzero"`
	// Draft becomes the Secret once a code has shown that the authenticator holds it.
	Draft string `json:"draft,omitzero"`
	// DraftedIn is the hash of the only session that may see the Draft.
	DraftedIn string `json:"drafted_in,omitzero"`
	// LastStep keeps a code from working twice.
	LastStep int64 `json:"last_step,omitzero"`
	// Recovery holds the hashes of the recovery codes that are left.
	Recovery []string `json:"recovery,omitempty"`
	// Failures are stored, since a million codes are few enough to guess across restarts and nodes.
	Failures    int       `json:"failures,omitzero"`
	LockedUntil time.Time `json:"locked_until,omitzero"`
}

func (t *TwoStep) On() bool { return t.Secret != "" }

func cleanCode(typed string) string {
	return strings.ToLower(strings.Join(strings.Fields(strings.ReplaceAll(width.Fold.String(typed), "-", "")), ""))
}

// stepOf is the period after the given one in which the code holds, or 0. A clock may be one period off.
func stepOf(secret, code string, after int64, now time.Time) int64 {
	present := now.Unix() / stepSeconds
	for step := max(present-1, after+1); step <= present+1; step++ {
		if want, err := hotp.GenerateCode(secret, uint64(step)); err == nil && subtle.ConstantTimeCompare([]byte(want), []byte(code)) == 1 {
			return step
		}
	}
	return 0
}

// spend uses up a code or a recovery code. Even a refusal changes t.
func (t *TwoStep) spend(code string, now time.Time) error {
	if now.Before(t.LockedUntil) {
		return tooMany("wrong codes", t.LockedUntil)
	}
	if step := stepOf(t.Secret, code, t.LastStep, now); step != 0 {
		t.LastStep, t.Failures = step, 0
		return nil
	}
	if at := slices.Index(t.Recovery, apikey.Hash(code)); at >= 0 {
		t.Recovery, t.Failures = slices.Concat(t.Recovery[:at], t.Recovery[at+1:]), 0
		return nil
	}
	if t.Failures++; t.Failures >= freeFailures {
		t.LockedUntil = now.Add(time.Minute << min(t.Failures-freeFailures, maxDoublings))
	}
	return errWrongCode
}

// OwesCode reports whether the cookie is of someone who has passed the first step only.
func (s *Service) OwesCode(ctx context.Context, token string) bool {
	p, err := s.holderOf(ctx, token)
	return err == nil && p.Session.Pending
}

// SecondStep trades a pending session and a code for a real session.
func (s *Service) SecondStep(ctx context.Context, from Browser, token, code string) (e Entry, err error) {
	p, err := s.holderOf(ctx, token)
	if err != nil {
		return e, err
	}
	var refusal error
	err = s.edit(ctx, &p, func(tx Tx, c *Credentials) error {
		if !p.Session.Pending || !c.TwoStep.On() {
			return errSignedOut
		}
		if refusal = c.TwoStep.spend(cleanCode(code), time.Now()); refusal == nil {
			tx.RemoveSession(p.Session.Hash)
			e = s.open(tx, c, from, false)
		}
		tx.PutCredentials(*c)
		return nil
	})
	if err == nil {
		err = refusal
	}
	return e, err
}

// BeginTwoStep draws the secret for an authenticator. Nothing changes until FinishTwoStep.
func (s *Service) BeginTwoStep(ctx context.Context, p *Person, from Browser, current string) error {
	if err := s.Confirm(ctx, p, from, current); err != nil {
		return err
	}
	secret := make([]byte, secretBytes)
	_, _ = rand.Read(secret) // It never fails.
	return s.edit(ctx, p, func(tx Tx, c *Credentials) error {
		c.TwoStep.Draft, c.TwoStep.DraftedIn = unpadded.EncodeToString(secret), p.Session.Hash
		tx.PutCredentials(*c)
		return nil
	})
}

// Enrolment gives the drafted secret, and the otpauth: address that an authenticator scans.
func (s *Service) Enrolment(p *Person, username string) (secret, address string, err error) {
	secret = p.Credentials.TwoStep.Draft
	raw, err := unpadded.DecodeString(secret)
	if err != nil || p.Credentials.TwoStep.DraftedIn != p.Session.Hash {
		return "", "", errNoDraft
	}
	base, _ := url.Parse(s.BaseURL) // The settings have checked it.
	key, err := totp.Generate(totp.GenerateOpts{Issuer: "Jaunt", AccountName: username + "@" + base.Hostname(), Secret: raw})
	if err != nil {
		return "", "", err
	}
	return secret, key.URL(), nil
}

// FinishTwoStep turns the second step on, signs the account out elsewhere, and gives the only copy of the recovery codes.
func (s *Service) FinishTwoStep(ctx context.Context, p *Person, code string) (recovery []string, err error) {
	var hashes []string
	for range recoveryCodes {
		drawn := newToken()[:16]
		recovery = append(recovery, drawn[:4]+"-"+drawn[4:8]+"-"+drawn[8:12]+"-"+drawn[12:])
		hashes = append(hashes, apikey.Hash(drawn))
	}
	return recovery, s.edit(ctx, p, func(tx Tx, c *Credentials) error {
		if c.TwoStep.DraftedIn != p.Session.Hash {
			return errNoDraft
		}
		step := stepOf(c.TwoStep.Draft, cleanCode(code), 0, time.Now())
		if step == 0 {
			return errWrongCode
		}
		c.TwoStep = TwoStep{Secret: c.TwoStep.Draft, LastStep: step, Recovery: hashes}
		endOthers(tx, c, p)
		save(tx, c, p.AccountID, "two_step")
		return nil
	})
}

func (s *Service) EndTwoStep(ctx context.Context, p *Person, from Browser, current string) error {
	if err := s.Confirm(ctx, p, from, current); err != nil {
		return err
	}
	return s.edit(ctx, p, func(tx Tx, c *Credentials) error {
		c.TwoStep = TwoStep{}
		save(tx, c, p.AccountID, "two_step")
		return nil
	})
}
