package signin

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/change"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/page"
	"github.com/jaunt/jaunt/internal/sequence"
	"github.com/jaunt/jaunt/internal/throttle"
)

const invitationLifetime = 7 * 24 * time.Hour

// invitationRate is for each account that is not an administrator.
var invitationRate = throttle.Rate{Count: 100, Per: 24 * time.Hour}

// Invite asks for an invitation. Without a Space it offers only an account, which takes an administrator.
type Invite struct {
	Space access.SpaceRef
	// Role is editor by default.
	Role  access.Role
	Email string
	// HandOver gives the link to the caller even though it could be mailed.
	HandOver bool
}

func (t *Ticket) change(kind change.Kind, actor int64) change.Change {
	return change.Change{Kind: kind, ID: t.ID, SpaceID: t.SpaceID, Actor: actor}
}

func (s *Service) Invite(ctx context.Context, caller access.Caller, wanted Invite) (Issued, error) {
	t, err := s.planInvitation(ctx, caller, &wanted)
	if err != nil {
		return Issued{}, err
	}
	if now := time.Now(); !caller.Vouched {
		if verdict := s.invitations.Take(throttle.ID(caller.AccountID), now); verdict.Refused {
			return Issued{}, fault.Later("rate_limited",
				fmt.Sprintf("this account has reached the limit of %d invitations a day", invitationRate.Count), now.Add(verdict.Reset))
		}
	}
	issued, fresh, err := s.issue(ctx, t, invitationLifetime, func(tx Tx, t *Ticket) {
		t.ID = sequence.NextIn(tx, access.OwnPrefix+"invitations")
		tx.Record(t.change(change.InvitationCreated, caller.AccountID))
	})
	if err != nil {
		return Issued{}, err
	}
	return s.deliver(ctx, issued, fresh, s.invitationLetter)
}

func (s *Service) planInvitation(ctx context.Context, caller access.Caller, wanted *Invite) (t Ticket, err error) {
	t = Ticket{Purpose: Invitation, Creator: caller.AccountID, ByAdministrator: caller.Admin}
	if wanted.Space != (access.SpaceRef{}) || caller.Kind == access.SpaceKey {
		t.Role = cmp.Or(wanted.Role, access.Editor)
		t.SpaceID, err = s.Spaces.Enter(ctx, caller, wanted.Space, access.Owner)
		err = cmp.Or(err, t.Role.Check())
	} else if err = caller.RequireAdmin("invite without naming a space"); err == nil && wanted.Role != "" {
		err = fault.Field("role", "only an invitation to a space has a role")
	}
	if err == nil && wanted.Email != "" {
		t.Email, err = cleanEmail(wanted.Email)
		t.Mailed = s.Mail != nil && !wanted.HandOver
	}
	return t, err
}

// Admits reports whether someone without an account can use the invitation.
func (s *Service) Admits(t *Ticket) bool { return t.ByAdministrator || s.Registration != Closed }

// Invitations lists those that are still open: a space's for its owners, or without a space all for an administrator.
func (s *Service) Invitations(ctx context.Context, caller access.Caller, ref access.SpaceRef, request page.Request) (_ page.Of[Ticket], err error) {
	var spaceID int64
	if ref != (access.SpaceRef{}) || !caller.Admin {
		if spaceID, err = s.Spaces.Oversee(ctx, caller, ref); err != nil {
			return page.Of[Ticket]{}, err
		}
	}
	return page.Filtered(request,
		func(after int64, limit int) ([]Ticket, error) {
			return s.Store.InvitationsAfter(ctx, spaceID, after, limit)
		},
		func(t *Ticket) (int64, bool) { return t.ID, time.Now().Before(t.ExpiresAt) })
}

func (s *Service) Withdraw(ctx context.Context, caller access.Caller, id int64) error {
	notFound := fault.New(fault.NotFound, "invitation_not_found", fmt.Sprintf("there is no open invitation %d", id))
	t, found, err := s.Store.TicketByID(ctx, id)
	switch {
	case err != nil:
		return err
	case !found || t.Purpose != Invitation:
		return notFound
	case caller.Admin:
	case t.SpaceID == 0 || caller.Kind == access.ServiceKey:
		return notFound
	default:
		if _, err := s.Spaces.Oversee(ctx, caller, access.SpaceRef{ID: t.SpaceID}); fault.Is(err, fault.NotFound) {
			return notFound
		} else if err != nil {
			return err
		}
	}
	return s.Store.WriteSignIn(ctx, func(tx Tx) error {
		if _, _, err := spend(tx, t.Hash); err != nil {
			return notFound
		}
		tx.Record(t.change(change.InvitationRevoked, caller.AccountID))
		return nil
	})
}
