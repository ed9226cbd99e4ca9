package signin

import (
	"context"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/account"
)

// Summary says how an account signs in, without any secret.
type Summary struct {
	Password, TwoStep bool
	Email             string
	Sessions          int
}

func (s *Service) oversee(ctx context.Context, caller access.Caller, accountID int64) error {
	if !caller.Is(accountID) {
		if err := caller.RequireAdmin("look after another's sign-in"); err != nil {
			return err
		}
	}
	_, err := account.Find(ctx, s.Keys.Accounts, accountID)
	return err
}

// Summarize is for the account itself, and for administrators.
func (s *Service) Summarize(ctx context.Context, caller access.Caller, accountID int64) (Summary, error) {
	if err := s.oversee(ctx, caller, accountID); err != nil {
		return Summary{}, err
	}
	c, err := s.Store.Credentials(ctx, accountID)
	if err != nil {
		return Summary{}, err
	}
	sessions, err := s.sessionsOf(ctx, &c)
	return Summary{Password: c.PasswordHash != "", TwoStep: c.TwoStep.On(), Email: c.Email, Sessions: len(sessions)}, err
}

// EndSessions signs the account out everywhere, and voids its reset links.
func (s *Service) EndSessions(ctx context.Context, caller access.Caller, accountID int64) error {
	if err := s.oversee(ctx, caller, accountID); err != nil {
		return err
	}
	return s.Store.WriteSignIn(ctx, func(tx Tx) error {
		c := tx.Credentials(accountID)
		c.Generation++
		save(tx, &c, caller.AccountID, "sessions")
		return nil
	})
}
