package signin

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/jaunt/jaunt/internal/account"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/name"
	"github.com/jaunt/jaunt/internal/password"
	"github.com/jaunt/jaunt/internal/throttle"
)

const (
	MinPassword = 10
	maxPassword = 256
	// Someone without a password confirms a change by having signed in this lately.
	freshSession = 15 * time.Minute
)

var (
	errWrongLogin    = fault.New(fault.Unauthenticated, "wrong_password", "the username or the password is wrong").On("password")
	errWrongPassword = fault.New(fault.Forbidden, "wrong_password", "that is not your current password").On("current")
	errStaleSession  = fault.New(fault.Forbidden, "stale_session", "to change this, sign out and sign in again first")
)

func (s *Service) hashNew(ctx context.Context, typed string) (string, error) {
	switch length := utf8.RuneCountInString(typed); {
	case !utf8.ValidString(typed):
		return "", fault.Field("password", "the password is not valid UTF-8")
	case length < MinPassword:
		return "", fault.Field("password", fmt.Sprintf("a password needs at least %d characters", MinPassword))
	case length > maxPassword:
		return "", fault.Field("password", fmt.Sprintf("a password has at most %d characters", maxPassword))
	}
	var salt [password.SaltBytes]byte
	_, _ = rand.Read(salt[:]) // It never fails.
	return s.Hasher.Hash(ctx, typed, salt)
}

// SignIn takes a username or an email address. It answers alike, and as slowly, whether or not the account exists.
func (s *Service) SignIn(ctx context.Context, from Browser, who, typed string) (e Entry, err error) {
	id, err := s.accountNamed(ctx, who)
	if err != nil {
		return e, err
	}
	c, err := s.Store.Credentials(ctx, id)
	if err != nil {
		return e, err
	}
	target := cmp.Or(id, int64(throttle.Text(folded(who))))
	if right, err := s.guess(ctx, from, target, c.PasswordHash, typed); !right {
		return e, cmp.Or[error](err, errWrongLogin)
	}
	if err := s.usable(ctx, id); err != nil {
		return e, err
	}
	err = s.Store.WriteSignIn(ctx, func(tx Tx) error {
		current := tx.Credentials(id)
		if current.PasswordHash != c.PasswordHash {
			return errWrongLogin
		}
		e = s.open(tx, &current, from, current.TwoStep.On())
		return nil
	})
	return e, err
}

// folded is the same for all spellings that would find one account, so that they share a limit even if there is none.
func folded(who string) string {
	if username, err := account.ChosenUsername(strings.TrimSpace(who)); err == nil {
		return name.Usernames.Key("", username).Folded
	}
	return strings.ToLower(strings.TrimSpace(who))
}

// accountNamed gives 0 for nobody.
func (s *Service) accountNamed(ctx context.Context, who string) (int64, error) {
	if email, err := cleanEmail(who); err == nil {
		return s.Store.EmailHolder(ctx, email)
	}
	ids, err := account.IDsOf(ctx, s.Keys.Accounts, []string{strings.TrimSpace(who)})
	if err != nil {
		return 0, err
	}
	return ids[0], nil
}

func (s *Service) guess(ctx context.Context, from Browser, target int64, hash, typed string) (right bool, err error) {
	now := time.Now()
	verdict := password.Verdict{Wait: s.WrongPasswords.Blocked(from.Address, now)}
	if verdict.Wait == 0 {
		verdict, err = s.guesses.Check(ctx, password.Guess{
			Target: target, From: from.Address, At: now, Hash: cmp.Or(hash, password.Decoy), Password: typed,
		})
	}
	switch {
	case err != nil:
		return false, err
	case verdict.Wait > 0:
		return false, tooMany("wrong passwords", now.Add(verdict.Wait))
	case !verdict.Right:
		s.WrongPasswords.Note(from.Address, now)
	}
	return verdict.Right, nil
}

func tooMany(things string, until time.Time) error {
	minutes := (time.Until(until) + time.Minute - 1) / time.Minute
	return fault.Later("too_many_attempts", fmt.Sprintf("there were too many %s; try again in %d min", things, max(minutes, 1)), until)
}

// Confirm keeps someone who has only found a signed-in browser from taking the account over.
func (s *Service) Confirm(ctx context.Context, p *Person, from Browser, current string) error {
	if p.Credentials.PasswordHash == "" {
		if time.Since(p.Session.CreatedAt) > freshSession {
			return errStaleSession
		}
		return nil
	}
	if right, err := s.guess(ctx, from, p.AccountID, p.Credentials.PasswordHash, current); !right {
		return cmp.Or[error](err, errWrongPassword)
	}
	return nil
}

// ChangePassword also signs the account out everywhere else.
func (s *Service) ChangePassword(ctx context.Context, p *Person, from Browser, current, chosen string) error {
	if err := s.Confirm(ctx, p, from, current); err != nil {
		return err
	}
	hash, err := s.hashNew(ctx, chosen)
	if err != nil {
		return err
	}
	return s.edit(ctx, p, func(tx Tx, c *Credentials) error {
		c.PasswordHash = hash
		endOthers(tx, c, p)
		save(tx, c, p.AccountID, "password")
		return nil
	})
}
