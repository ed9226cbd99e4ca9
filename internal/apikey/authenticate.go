package apikey

import (
	"cmp"
	"context"
	"time"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/account"
	"github.com/jaunt/jaunt/internal/fault"
)

var (
	errUnknown  = fault.New(fault.Unauthenticated, "invalid_key", "the key is unknown or has been revoked")
	errExpired  = fault.New(fault.Unauthenticated, "expired_key", "the key has expired")
	errReclaim  = fault.New(fault.Unauthenticated, "invalid_key", "the key's space has been reclaimed")
	errLeft     = fault.New(fault.Unauthenticated, "invalid_key", "the key's account is no longer in its space")
	errBanned   = fault.New(fault.Unauthenticated, "account_banned", "the account has been banned")
	errStanding = fault.New(fault.Unauthenticated, "invalid_key", "the key's account no longer has the role that the key needs")
)

// Authenticate says who holds the secret, and what they may do now.
func (s *Service) Authenticate(ctx context.Context, secret string) (access.Caller, error) {
	return s.AuthenticateHash(ctx, Hash(secret))
}

// AuthenticateHash is for a connection that sent its secret once, and is checked again for every call.
func (s *Service) AuthenticateHash(ctx context.Context, hash string) (access.Caller, error) {
	key, err := s.Memory.Key(ctx, hash)
	if err != nil || key == nil {
		return access.Caller{}, cmp.Or[error](err, errUnknown)
	}
	caller, err := s.callerOf(ctx, key)
	if fault.Is(err, fault.NotFound) {
		// The key's account has been deleted.
		err = errUnknown
	}
	return caller, err
}

func (s *Service) callerOf(ctx context.Context, key *Key) (nobody access.Caller, err error) {
	switch {
	case !key.RevokedAt.IsZero():
		return nobody, errUnknown
	case key.expired():
		return nobody, errExpired
	case s.Bans.Has(key.AccountID):
		return nobody, errBanned
	}
	holder, err := account.Find(ctx, s.Accounts, key.AccountID)
	if err != nil {
		return nobody, err
	}
	caller := access.Caller{
		AccountID: key.AccountID, KeyID: key.ID, Kind: key.Kind, SpaceID: key.SpaceID, Scope: key.Scope,
		Vouched: holder.Role == account.Administrator, ExpiresAt: key.ExpiresAt,
	}
	switch {
	case holder.Role == account.Visitor, key.Kind == access.ServiceKey && !caller.Vouched:
		return nobody, errStanding
	case key.Kind == access.AccountKey:
		caller.Admin = caller.Vouched
	case key.Kind == access.SpaceKey:
		if caller.Role, err = s.roleOf(ctx, key, caller.Vouched); err != nil {
			return nobody, err
		}
	}
	return caller, nil
}

// roleOf is the lower of the key's role and its account's, so that whoever leaves a space takes no key along.
func (s *Service) roleOf(ctx context.Context, key *Key, vouched bool) (access.Role, error) {
	home, err := s.Spaces.Memory.Space(ctx, key.SpaceID)
	switch {
	case err != nil || home == nil:
		return "", cmp.Or[error](err, errReclaim)
	case vouched:
		return key.Role, nil
	}
	role, err := s.Spaces.RoleIn(ctx, home, key.AccountID)
	switch {
	case err != nil || role == "":
		return "", cmp.Or[error](err, errLeft)
	case role.Covers(key.Role):
		return key.Role, nil
	}
	return role, nil
}

func (k *Key) expired() bool { return !k.ExpiresAt.IsZero() && !time.Now().Before(k.ExpiresAt) }
