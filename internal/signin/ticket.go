package signin

import (
	"cmp"
	"context"
	"time"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/apikey"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/mail"
	"github.com/jaunt/jaunt/internal/receipt"
	"github.com/jaunt/jaunt/internal/stamp"
)

// Purpose says what a one-time link is for. It is stored, and is the page below /-/ that the link leads to.
type Purpose string

const (
	Invitation   Purpose = "join"
	Reset        Purpose = "reset"
	Confirmation Purpose = "confirm"
)

var errSpent = fault.New(fault.NotFound, "link_spent", "this link has been used, has expired or was withdrawn; ask for a new one")

// Ticket is a one-time link without its secret.
type Ticket struct {
	Hash    string
	Purpose Purpose
	// AccountID is whom a reset or a confirmation is for, in that Generation of its credentials.
	AccountID, Generation int64
	// ID, SpaceID and Role are an invitation's. It may name no space.
	ID, SpaceID int64
	Role        access.Role
	Email       string
	// Mailed says that the link went only to Email, so using it proves the address.
	Mailed               bool
	ClearsTwoStep        bool
	Creator              int64
	ByAdministrator      bool
	CreatedAt, ExpiresAt time.Time
}

// Issued is a new one-time link.
type Issued struct {
	Ticket
	// URL is empty if the link was mailed.
	URL string
	// MailError says why a link that was to be mailed is handed over instead.
	MailError string
}

// issue stores a ticket. Complete may change it, and records the change.
func (s *Service) issue(ctx context.Context, draft Ticket, lifetime time.Duration, complete func(Tx, *Ticket)) (issued Issued, fresh bool, err error) {
	token := newToken()
	draft.Hash, draft.CreatedAt = apikey.Hash(token), stamp.Now()
	draft.ExpiresAt = draft.CreatedAt.Add(lifetime)
	err = s.Store.WriteSignIn(ctx, func(tx Tx) error {
		return receipt.Once(ctx, tx, &issued, func() error {
			issued = Issued{Ticket: draft, URL: s.BaseURL + "/-/" + string(draft.Purpose) + "?token=" + token}
			complete(tx, &issued.Ticket)
			tx.PutTicket(issued.Ticket)
			return nil
		})
	})
	return issued, issued.Hash == draft.Hash, err
}

// deliver mails a link once, however often it is asked for. If the mail fails, the caller gets the link.
func (s *Service) deliver(ctx context.Context, issued Issued, fresh bool, write func(context.Context, *Issued) mail.Letter) (Issued, error) {
	switch {
	case !issued.Mailed:
		return issued, nil
	case !fresh:
		stored, found, err := s.Store.Ticket(ctx, issued.Hash)
		if err != nil {
			return Issued{}, err
		}
		if found && !stored.Mailed {
			issued.Mailed, issued.MailError = false, mailFailed
		}
	default:
		// A caller who gives up waiting will ask again, and must then learn what became of the letter.
		ctx := context.WithoutCancel(ctx)
		if err := s.Mail.Send(ctx, write(ctx, &issued)); err != nil {
			s.Log.WarnContext(ctx, "cannot send mail, so a one-time link is handed to whoever asked for it", "error", err)
			issued.Mailed, issued.MailError = false, mailFailed
			return issued, s.Store.WriteSignIn(ctx, func(tx Tx) error {
				if _, found := tx.Ticket(issued.Hash); found {
					tx.PutTicket(issued.Ticket)
				}
				return nil
			})
		}
	}
	if issued.Mailed {
		issued.URL = ""
	}
	return issued, nil
}

// ticket finds a link that still works.
func (s *Service) ticket(ctx context.Context, purpose Purpose, token string) (Ticket, error) {
	t, found, err := s.Store.Ticket(ctx, apikey.Hash(token))
	if err != nil || !found || t.Purpose != purpose || !time.Now().Before(t.ExpiresAt) {
		return Ticket{}, cmp.Or[error](err, errSpent)
	}
	if t.AccountID == 0 {
		return t, nil
	}
	c, err := s.Store.Credentials(ctx, t.AccountID)
	if err != nil || c.Generation != t.Generation {
		return Ticket{}, cmp.Or[error](err, errSpent)
	}
	return t, s.usable(ctx, t.AccountID)
}

// spend uses a link up, and gives the credentials that it is for.
func spend(tx Tx, hash string) (Ticket, Credentials, error) {
	t, found := tx.Ticket(hash)
	var c Credentials
	if t.AccountID != 0 {
		c = tx.Credentials(t.AccountID)
	}
	if !found || c.Generation != t.Generation {
		return t, c, errSpent
	}
	tx.RemoveTicket(hash)
	return t, c, nil
}
