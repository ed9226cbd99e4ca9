package apikey

import (
	"context"

	"github.com/jaunt/jaunt/internal/access"
)

// CallerFor gives an account that has proved itself in another way all that its own key would have.
func (s *Service) CallerFor(ctx context.Context, accountID int64) (access.Caller, error) {
	return s.callerOf(ctx, &Key{Kind: access.AccountKey, AccountID: accountID})
}
