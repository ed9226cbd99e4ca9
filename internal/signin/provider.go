package signin

import (
	"context"
	"strings"

	"github.com/jaunt/jaunt/internal/account"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/oidc"
)

var errUnknownLogin = fault.New(fault.Forbidden, "unknown_login",
	"no account here belongs to that login; ask for an invitation, or sign in with your password and connect it first")

func loginOf(proof *oidc.Proof) account.Login {
	return account.Login{Provider: proof.Issuer, Subject: proof.Subject}
}

// SignInProved signs in someone whom the provider has vouched for. Only the subject finds an account: an address can
// pass to someone else. The offer may be nil.
func (s *Service) SignInProved(ctx context.Context, from Browser, proof *oidc.Proof, offer *Offer) (e Entry, err error) {
	identity, known, err := s.Store.Identity(ctx, loginOf(proof))
	if err != nil {
		return e, err
	}
	invited := offer != nil && offer.Admits
	if !known {
		if !invited && !s.ProviderAdmits && s.Registration != Open {
			return e, errUnknownLogin
		}
		return s.admitProved(ctx, from, proof, offer)
	}
	if invited {
		if err := s.promote(ctx, identity.AccountID, offer); err != nil {
			return e, err
		}
	}
	if err := s.usable(ctx, identity.AccountID); err != nil {
		return e, err
	}
	err = s.Store.WriteSignIn(ctx, func(tx Tx) error {
		c := tx.Credentials(identity.AccountID)
		e = s.open(tx, &c, from, c.TwoStep.On())
		return nil
	})
	return e, err
}

// promote spends the invitation on a visitor. Anyone else accepts it after signing in.
func (s *Service) promote(ctx context.Context, accountID int64, offer *Offer) error {
	return s.Store.WriteSignIn(ctx, func(tx Tx) error {
		a, found := tx.Account(accountID)
		if !found || a.Role != account.Visitor {
			return nil
		}
		account.Promote(tx, a, offer.Creator)
		_, err := offer.accept(tx, accountID)
		return err
	})
}

func (s *Service) admitProved(ctx context.Context, from Browser, proof *oidc.Proof, offer *Offer) (e Entry, err error) {
	n := newcomer{from: from, login: new(loginOf(proof)), offer: offer}
	if !s.ProviderAdmits {
		if err := s.paceSignUps(&n, true); err != nil {
			return e, err
		}
	}
	n.email, _ = cleanEmail(proof.VerifiedEmail)
	wanted, _, _ := strings.Cut(proof.Username, "@")
	// A name that is unfit or taken must not keep anyone out, and can be changed later.
	for _, username := range []string{wanted, wanted + "-" + newToken()[:4], "user-" + newToken()[:8]} {
		if n.username, err = account.ChosenUsername(username); err != nil {
			continue
		}
		if e, err = s.admit(ctx, &n); err == nil || fault.From(err).Field != "username" {
			break
		}
	}
	return e, err
}

// Connect lets the person sign in through the provider from now on.
func (s *Service) Connect(ctx context.Context, p *Person, proof *oidc.Proof) error {
	return s.edit(ctx, p, func(tx Tx, _ *Credentials) error { return account.AttachProved(tx, p.AccountID, loginOf(proof)) })
}

// Connected reports whether the account has a login at the issuer.
func (s *Service) Connected(ctx context.Context, accountID int64, issuer string) (bool, error) {
	next, err := s.Store.IdentitiesOf(ctx, accountID, account.Login{Provider: issuer}, 1)
	return len(next) > 0 && next[0].Provider == issuer, err
}
