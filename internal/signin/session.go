package signin

import (
	"cmp"
	"context"
	"crypto/rand"
	"slices"
	"strings"
	"time"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/apikey"
	"github.com/jaunt/jaunt/internal/change"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/stamp"
)

const (
	// A further sign-in ends the account's oldest session.
	maxSessions     = 50
	secondStepGrace = 10 * time.Minute
)

var errSignedOut = fault.New(fault.Unauthenticated, "signed_out", "the session has ended; sign in again")

// Session is one browser in which an account has signed in.
type Session struct {
	Hash                  string
	AccountID, Generation int64
	// Pending says that the second step is still owed, so the session opens nothing yet.
	Pending              bool
	Browser              string
	CreatedAt, ExpiresAt time.Time
}

func (s *Session) validFor(c *Credentials) bool {
	return s.Generation == c.Generation && time.Now().Before(s.ExpiresAt)
}

// Entry holds the only copy of a new session's cookie.
type Entry struct {
	Session
	Token string
}

// Person is someone who has signed in.
type Person struct {
	access.Caller
	Session     Session
	Credentials Credentials
}

func newToken() string { return strings.ToLower(rand.Text()) }

// open starts a session. With pending, it only leads to the second step.
func (s *Service) open(tx Tx, c *Credentials, from Browser, pending bool) Entry {
	e := Entry{Token: newToken()}
	now := stamp.Now()
	e.Session = Session{
		Hash: apikey.Hash(e.Token), AccountID: c.AccountID, Generation: c.Generation, Pending: pending,
		Browser: from.Name, CreatedAt: now, ExpiresAt: now.Add(s.SessionLifetime),
	}
	if pending {
		e.ExpiresAt = now.Add(secondStepGrace)
	} else {
		tx.Record(change.Change{Kind: change.SessionStarted, ID: c.AccountID, Actor: c.AccountID})
	}
	kept := 1
	for _, earlier := range tx.SessionsOf(c.AccountID) {
		// Whoever has only the password must not push out those who passed both steps.
		if earlier.Pending || !earlier.validFor(c) || !pending && kept >= maxSessions {
			tx.RemoveSession(earlier.Hash)
		} else {
			kept++
		}
	}
	tx.PutSession(e.Session)
	return e
}

// Identify says who holds the cookie, and what they may do now. It reads no cache, so an ended session fails at once.
func (s *Service) Identify(ctx context.Context, token string) (Person, error) {
	p, err := s.holderOf(ctx, token)
	if err == nil && p.Session.Pending {
		return Person{}, errSignedOut
	}
	return p, err
}

func (s *Service) holderOf(ctx context.Context, token string) (Person, error) {
	if token == "" {
		return Person{}, errSignedOut
	}
	return s.personIn(ctx, apikey.Hash(token))
}

func (s *Service) personIn(ctx context.Context, sessionHash string) (p Person, err error) {
	var found bool
	if p.Session, found, err = s.Store.Session(ctx, sessionHash); err != nil || !found {
		return Person{}, cmp.Or[error](err, errSignedOut)
	}
	if p.Credentials, err = s.Store.Credentials(ctx, p.Session.AccountID); err != nil || !p.Session.validFor(&p.Credentials) {
		return Person{}, cmp.Or[error](err, errSignedOut)
	}
	if p.Caller, err = s.Keys.CallerFor(ctx, p.Session.AccountID); err != nil && fault.Settled(err) {
		return Person{}, errSignedOut
	}
	return p, err
}

// usable refuses an account that is a visitor, banned or deleted.
func (s *Service) usable(ctx context.Context, accountID int64) error {
	_, err := s.Keys.CallerFor(ctx, accountID)
	if err != nil && fault.Settled(err) {
		return fault.New(fault.Forbidden, "account_barred", "this account cannot sign in; ask an administrator")
	}
	return err
}

// edit changes the credentials of someone whose session still holds when the write begins.
func (s *Service) edit(ctx context.Context, p *Person, apply func(Tx, *Credentials) error) error {
	return s.Store.WriteSignIn(ctx, func(tx Tx) error {
		c := tx.Credentials(p.AccountID)
		if session, found := tx.Session(p.Session.Hash); !found || !session.validFor(&c) {
			return errSignedOut
		}
		return apply(tx, &c)
	})
}

// endOthers voids every session and reset but the person's own session.
func endOthers(tx Tx, c *Credentials, p *Person) {
	c.Generation++
	own := p.Session
	own.Generation = c.Generation
	tx.PutSession(own)
}

// Sessions lists where the person is signed in, newest first.
func (s *Service) Sessions(ctx context.Context, p *Person) ([]Session, error) {
	return s.sessionsOf(ctx, &p.Credentials)
}

func (s *Service) sessionsOf(ctx context.Context, c *Credentials) ([]Session, error) {
	all, err := s.Store.SessionsOf(ctx, c.AccountID)
	return slices.DeleteFunc(all, func(session Session) bool { return session.Pending || !session.validFor(c) }), err
}

// SignOut ends one of the person's sessions, which need not be the present one.
func (s *Service) SignOut(ctx context.Context, p *Person, hash string) error {
	return s.Store.WriteSignIn(ctx, func(tx Tx) error {
		if slices.ContainsFunc(tx.SessionsOf(p.AccountID), func(own Session) bool { return own.Hash == hash }) {
			tx.RemoveSession(hash)
			tx.Record(change.Change{Kind: change.SessionEnded, ID: p.AccountID, Actor: p.AccountID})
		}
		return nil
	})
}

func (s *Service) SignOutOthers(ctx context.Context, p *Person) error {
	return s.edit(ctx, p, func(tx Tx, c *Credentials) error {
		endOthers(tx, c, p)
		save(tx, c, p.AccountID, "sessions")
		return nil
	})
}
