package signin

import (
	"cmp"
	"context"
	"time"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/account"
	"github.com/jaunt/jaunt/internal/change"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/throttle"
)

const (
	resetLifetime     = 24 * time.Hour
	forgottenLifetime = time.Hour
)

// forgottenRate is for each address that asks.
var forgottenRate = throttle.Rate{Count: 20, Per: time.Hour}

// ResetOptions are an administrator's choices.
type ResetOptions struct {
	// HandOver gives the link to the caller even though it could be mailed.
	HandOver bool
	// ClearTwoStep is for someone who has also lost the authenticator and the recovery codes.
	ClearTwoStep bool
}

// IssueReset makes a link on which the account chooses a password. The present one holds until then.
func (s *Service) IssueReset(ctx context.Context, caller access.Caller, accountID int64, o ResetOptions) (Issued, error) {
	if err := caller.RequireAdmin("reset a password"); err != nil {
		return Issued{}, err
	}
	a, err := account.Find(ctx, s.Keys.Accounts, accountID)
	if err != nil {
		return Issued{}, err
	}
	if a.Role == account.Visitor {
		return Issued{}, fault.New(fault.Conflict, "visitor", "a visitor cannot sign in; make the account a member first")
	}
	issued, fresh, err := s.issueReset(ctx, caller.AccountID, accountID, o, resetLifetime)
	if err != nil {
		return Issued{}, err
	}
	return s.deliver(ctx, issued, fresh, s.resetLetter)
}

func (s *Service) issueReset(ctx context.Context, actor, accountID int64, o ResetOptions, lifetime time.Duration) (Issued, bool, error) {
	draft := Ticket{Purpose: Reset, AccountID: accountID, Creator: actor, ClearsTwoStep: o.ClearTwoStep}
	return s.issue(ctx, draft, lifetime, func(tx Tx, t *Ticket) {
		c := tx.Credentials(accountID)
		t.Generation = c.Generation
		if t.Mailed = s.Mail != nil && c.Email != "" && !o.HandOver; t.Mailed {
			t.Email = c.Email
		}
		tx.Record(change.Change{Kind: change.ResetCreated, ID: accountID, Actor: actor})
	})
}

// Forgotten mails a reset to the account's address, if it has one. It does not wait, so that neither its answer nor
// its time tells who has an account.
func (s *Service) Forgotten(ctx context.Context, from Browser, who string) error {
	if s.Mail == nil {
		return errNoMail
	}
	now := time.Now()
	if verdict := s.asked.Take(throttle.Address(from.Address), now); verdict.Refused {
		return tooMany("requests from this address", now.Add(verdict.Reset))
	}
	ctx = context.WithoutCancel(ctx)
	s.mailing.Go(func() {
		if err := s.mailReset(ctx, who); err != nil {
			s.Log.WarnContext(ctx, "cannot mail a password reset", "error", err)
		}
	})
	return nil
}

func (s *Service) mailReset(ctx context.Context, who string) error {
	id, err := s.accountNamed(ctx, who)
	if err != nil || id == 0 {
		return err
	}
	c, err := s.Store.Credentials(ctx, id)
	if err != nil || c.Email == "" || s.usable(ctx, id) != nil || s.paceLetters(Reset, c.Email) != nil {
		return err
	}
	issued, _, err := s.issueReset(ctx, 0, id, ResetOptions{}, forgottenLifetime)
	if err != nil || !issued.Mailed {
		return err
	}
	return s.Mail.Send(ctx, s.resetLetter(ctx, &issued))
}

// resetTicket lapses when the account leaves the address that it was mailed to, or its maker is no longer an administrator.
func (s *Service) resetTicket(ctx context.Context, token string) (Ticket, error) {
	t, err := s.ticket(ctx, Reset, token)
	if err != nil {
		return t, err
	}
	c, err := s.Store.Credentials(ctx, t.AccountID)
	if err != nil || t.mailedElsewhere(&c) {
		return Ticket{}, cmp.Or[error](err, errSpent)
	}
	if t.Creator == 0 {
		return t, nil
	}
	switch maker, err := s.Keys.CallerFor(ctx, t.Creator); {
	case err != nil && !fault.Settled(err):
		return Ticket{}, err
	case err != nil || !maker.Admin:
		return Ticket{}, errSpent
	}
	return t, nil
}

func (t *Ticket) mailedElsewhere(c *Credentials) bool { return t.Mailed && t.Email != c.Email }

// Resetting gives the account that a reset link is for.
func (s *Service) Resetting(ctx context.Context, token string) (*account.Account, error) {
	t, err := s.resetTicket(ctx, token)
	if err != nil {
		return nil, err
	}
	return account.Find(ctx, s.Keys.Accounts, t.AccountID)
}

// Reset sets the password, ends all sessions, and signs in. A second step is still owed, unless the link clears it.
func (s *Service) Reset(ctx context.Context, from Browser, token, username, typed string) (e Entry, err error) {
	found, err := s.resetTicket(ctx, token)
	if err != nil {
		return e, err
	}
	hash, err := s.hashNew(ctx, typed)
	if err != nil {
		return e, err
	}
	err = s.Store.WriteSignIn(ctx, func(tx Tx) error {
		t, c, err := spend(tx, found.Hash)
		if err != nil {
			return err
		}
		if t.mailedElsewhere(&c) {
			return errSpent
		}
		if err := account.NameIfNameless(tx, t.AccountID, username); err != nil {
			return err
		}
		fields := []string{"password"}
		if t.ClearsTwoStep && c.TwoStep.On() {
			c.TwoStep, fields = TwoStep{}, append(fields, "two_step")
		}
		c.PasswordHash = hash
		c.Generation++
		save(tx, &c, t.AccountID, fields...)
		e = s.open(tx, &c, from, c.TwoStep.On())
		return nil
	})
	return e, err
}
