// Package signin lets people prove which account is theirs, and lets newcomers in. Only hashes of passwords, cookies
// and one-time links are stored.
package signin

import (
	"context"
	"log/slog"
	"net/netip"
	"sync"
	"time"

	"github.com/jaunt/jaunt/internal/account"
	"github.com/jaunt/jaunt/internal/apikey"
	"github.com/jaunt/jaunt/internal/change"
	"github.com/jaunt/jaunt/internal/mail"
	"github.com/jaunt/jaunt/internal/password"
	"github.com/jaunt/jaunt/internal/sequence"
	"github.com/jaunt/jaunt/internal/space"
	"github.com/jaunt/jaunt/internal/stamp"
	"github.com/jaunt/jaunt/internal/throttle"
)

// Registration says who may let a newcomer in.
type Registration string

const (
	// Closed leaves it to administrators.
	Closed Registration = "closed"
	// ByInvitation adds the owners of spaces.
	ByInvitation Registration = "invite"
	Open         Registration = "open"
)

type Options struct {
	Store  Store
	Keys   *apikey.Service
	Spaces *space.Service
	IDs    *sequence.Allocator
	Hasher *password.Hasher
	// Mail is nil without a mail server.
	Mail *mail.Sender
	Log  *slog.Logger

	BaseURL         string
	Registration    Registration
	SessionLifetime time.Duration
	// ProviderAdmits gives an account to everyone whom the OpenID provider vouches for.
	ProviderAdmits bool
	// Secret signs what passes through a browser and must come back unchanged.
	Secret []byte
	// A limit that is nil is off.
	WrongPasswords *throttle.Strikes
	SignUps        *throttle.Limiter
}

type Service struct {
	Options
	Cookie Cookie

	guesses                     *password.Guard
	invitations, letters, asked *throttle.Limiter
	// mailing counts the letters that no request waits for.
	mailing sync.WaitGroup
}

func New(o Options) *Service {
	return &Service{
		Options: o, Cookie: newCookie(o.BaseURL, "jaunt_session"), guesses: password.NewGuard(o.Hasher),
		invitations: throttle.New(invitationRate, 0), letters: throttle.New(letterRate, 0), asked: throttle.New(forgottenRate, 0),
	}
}

// Close waits for the mail that is on its way.
func (s *Service) Close() error {
	s.mailing.Wait()
	return nil
}

// Browser is where a request comes from.
type Browser struct {
	Address netip.Addr
	// Name is such as "Firefox, Linux".
	Name string
}

// Credentials are how an account proves itself. One that has never signed in has the zero value.
type Credentials struct {
	AccountID    int64
	PasswordHash string
	// Email has been proved by a link that was sent there.
	Email   string
	TwoStep TwoStep
	// Generation voids all earlier sessions and resets when it rises.
	Generation int64
	UpdatedAt  time.Time
}

type Store interface {
	// WriteSignIn runs apply in a durable transaction, perhaps more than once.
	WriteSignIn(ctx context.Context, apply func(Tx) error) error
	Credentials(ctx context.Context, accountID int64) (Credentials, error)
	// EmailHolder gives 0 for nobody.
	EmailHolder(ctx context.Context, email string) (int64, error)
	Session(ctx context.Context, hash string) (Session, bool, error)
	// SessionsOf lists the newest first.
	SessionsOf(ctx context.Context, accountID int64) ([]Session, error)
	Ticket(ctx context.Context, hash string) (Ticket, bool, error)
	TicketByID(ctx context.Context, id int64) (Ticket, bool, error)
	// InvitationsAfter lists by ID those to a space, or with 0 all.
	InvitationsAfter(ctx context.Context, spaceID, after int64, limit int) ([]Ticket, error)
	Identity(ctx context.Context, login account.Login) (account.Identity, bool, error)
	IdentitiesOf(ctx context.Context, accountID int64, after account.Login, limit int) ([]account.Identity, error)
}

type Tx interface {
	account.Tx
	space.Tx
	sequence.Tx
	Credentials(accountID int64) Credentials
	PutCredentials(Credentials)
	EmailHolder(email string) int64
	PutEmail(email string, accountID int64)
	RemoveEmail(email string)
	Session(hash string) (Session, bool)
	SessionsOf(accountID int64) []Session
	PutSession(Session)
	RemoveSession(hash string)
	Ticket(hash string) (Ticket, bool)
	PutTicket(Ticket)
	RemoveTicket(hash string)
}

// save stores credentials of which the actor has changed the fields.
func save(tx Tx, c *Credentials, actor int64, fields ...string) {
	c.UpdatedAt = stamp.Now()
	tx.PutCredentials(*c)
	tx.Record(change.Change{Kind: change.CredentialsEdited, ID: c.AccountID, Actor: actor, Fields: fields})
}
