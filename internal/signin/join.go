package signin

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/account"
	"github.com/jaunt/jaunt/internal/change"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/optional"
	"github.com/jaunt/jaunt/internal/sequence"
	"github.com/jaunt/jaunt/internal/space"
	"github.com/jaunt/jaunt/internal/stamp"
	"github.com/jaunt/jaunt/internal/throttle"
)

var (
	ErrClosed = fault.New(fault.Forbidden, "registration_closed", "new accounts need an invitation from an administrator")
	errHere   = fault.New(fault.Conflict, "already_member", "this invitation is for someone who has no account yet")
)

// Offer is an invitation that can still be accepted.
type Offer struct {
	Ticket
	// Space is nil if the invitation offers only an account.
	Space *space.Space
	// Admits says that it also serves someone without an account.
	Admits  bool
	inviter access.Caller
}

// Offer lapses when whoever invited could no longer do so.
func (s *Service) Offer(ctx context.Context, token string) (*Offer, error) {
	t, err := s.ticket(ctx, Invitation, token)
	if err != nil {
		return nil, err
	}
	o := &Offer{Ticket: t}
	o.inviter, err = s.Keys.CallerFor(ctx, t.Creator)
	o.ByAdministrator = t.ByAdministrator && o.inviter.Admin
	o.Admits = s.Admits(&o.Ticket)
	switch {
	case err != nil:
	case t.SpaceID == 0:
		err = o.inviter.RequireAdmin("invite")
	default:
		if _, err = s.Spaces.Enter(ctx, o.inviter, access.SpaceRef{ID: t.SpaceID}, access.Owner); err == nil {
			o.Space, err = s.Spaces.Memory.Space(ctx, t.SpaceID)
		}
	}
	if err != nil && fault.Settled(err) {
		return nil, errSpent
	}
	return o, err
}

// accept uses the invitation up. It gives the address that this has proved, if any.
func (o *Offer) accept(tx Tx, accountID int64) (email string, err error) {
	t, _, err := spend(tx, o.Hash)
	if err != nil || t.SpaceID != 0 && space.Join(tx, o.inviter, t.SpaceID, accountID, t.Role) != nil {
		return "", errSpent
	}
	c := t.change(change.InvitationAccepted, accountID)
	c.AccountID = accountID
	tx.Record(c)
	if t.Mailed {
		return t.Email, nil
	}
	return "", nil
}

// Accept takes someone who has an account into the invitation's space.
func (s *Service) Accept(ctx context.Context, p *Person, o *Offer) error {
	if o.SpaceID == 0 {
		return errHere
	}
	return s.edit(ctx, p, func(tx Tx, _ *Credentials) error {
		_, err := o.accept(tx, p.AccountID)
		return err
	})
}

// newcomer is someone who is about to get an account.
type newcomer struct {
	from                          Browser
	username, passwordHash, email string
	// login and offer may be nil.
	login *account.Login
	offer *Offer
}

// SignUp makes an account with a password. Without an offer, registration must be open.
func (s *Service) SignUp(ctx context.Context, from Browser, username, typed string, offer *Offer) (e Entry, err error) {
	if s.Registration != Open && (offer == nil || !offer.Admits) {
		return e, ErrClosed
	}
	n := newcomer{from: from, offer: offer}
	if n.username, err = account.ChosenUsername(username); err != nil {
		return e, err
	}
	if err := s.paceSignUps(&n, false); err != nil {
		return e, err
	}
	if n.passwordHash, err = s.hashNew(ctx, typed); err != nil {
		return e, err
	}
	if err := s.paceSignUps(&n, true); err != nil {
		return e, err
	}
	return s.admit(ctx, &n)
}

// paceSignUps leaves the invited alone: a whole office may accept from one address.
func (s *Service) paceSignUps(n *newcomer, count bool) error {
	if n.offer != nil {
		return nil
	}
	now, address := time.Now(), throttle.Address(n.from.Address)
	if wait := s.SignUps.Wait(address, now); wait > 0 {
		return tooMany("new accounts from this address", now.Add(wait))
	}
	if count {
		if verdict := s.SignUps.Take(address, now); verdict.Refused {
			return tooMany("new accounts from this address", now.Add(verdict.Reset))
		}
	}
	return nil
}

func (s *Service) admit(ctx context.Context, n *newcomer) (e Entry, err error) {
	err = s.IDs.Spend(ctx, sequence.Accounts, func(id int64) (bool, error) {
		err := s.Store.WriteSignIn(ctx, func(tx Tx) (err error) {
			now := stamp.Now()
			err = account.Add(tx, account.Account{ID: id, Username: n.username, Role: account.Member, CreatedAt: now, UpdatedAt: now}, id)
			if err == nil && n.login != nil {
				err = account.AttachProved(tx, id, *n.login)
			}
			var invited string
			if err == nil && n.offer != nil {
				invited, err = n.offer.accept(tx, id)
			}
			if err != nil {
				return err
			}
			c := Credentials{AccountID: id, PasswordHash: n.passwordHash, UpdatedAt: now}
			// An address that another account has proved stays with that one.
			_ = setEmail(tx, &c, cmp.Or(invited, n.email))
			tx.PutCredentials(c)
			e = s.open(tx, &c, n.from, false)
			return nil
		})
		return err == nil, err
	})
	if err == nil && (n.offer == nil || n.offer.SpaceID == 0) {
		s.furnish(ctx, e.AccountID, n.username)
	}
	return e, err
}

// furnish gives a newcomer a space. If that fails, the account can still register one.
func (s *Service) furnish(ctx context.Context, accountID int64, username string) {
	for _, handle := range []string{username, fmt.Sprintf("space-%d", accountID)} {
		_, err := s.Spaces.Register(ctx, access.Caller{AccountID: accountID, Kind: access.AccountKey},
			space.Draft{Fields: space.Fields{Handle: optional.Value[string]{Given: true, Value: handle}}})
		if !fault.Settled(err) {
			s.Log.WarnContext(ctx, "cannot give a new account a space", "account", accountID, "error", err)
		}
		if err == nil || !fault.Settled(err) {
			return
		}
	}
}
