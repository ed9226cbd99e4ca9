package share

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"strings"
	"time"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/apikey"
	"github.com/jaunt/jaunt/internal/change"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/link"
	"github.com/jaunt/jaunt/internal/optional"
	"github.com/jaunt/jaunt/internal/page"
	"github.com/jaunt/jaunt/internal/receipt"
	"github.com/jaunt/jaunt/internal/sequence"
	"github.com/jaunt/jaunt/internal/stamp"
	"github.com/jaunt/jaunt/internal/text"
)

const maxName = 255

type Draft struct {
	Space  access.SpaceRef
	Name   string
	LinkID optional.Value[int64]
	Tag    optional.Value[string]
	// ExpiresAt is that of the caller's key unless it is given. Zero is never.
	ExpiresAt optional.Value[time.Time]
}

// Created holds the only copy of the address.
type Created struct {
	View View
	URL  string
}

func (s *Service) Create(ctx context.Context, caller access.Caller, d Draft) (created Created, err error) {
	planned, err := s.plan(ctx, caller, &d)
	if err != nil {
		return created, err
	}
	token := strings.ToLower(rand.Text())
	planned.Hash = apikey.Hash(token)
	err = s.Store.WriteShares(ctx, func(tx Tx) error {
		return receipt.Once(ctx, tx, &created, func() error {
			// A share that came after its space's deletion would miss the erasure.
			if home, found := tx.Space(planned.SpaceID); !found || !home.ReclaimedAt.IsZero() {
				return fault.New(fault.NotFound, "space_not_found", "there is no such space").On("space")
			}
			created = Created{View: planned, URL: s.BaseURL + Path + token}
			share := &created.View.Share
			share.ID = sequence.NextIn(tx, access.OwnPrefix+"shares")
			tx.PutShare(*share)
			tx.Record(share.change(change.ShareCreated, caller.AccountID))
			return nil
		})
	})
	return created, err
}

func (s *Service) plan(ctx context.Context, caller access.Caller, d *Draft) (View, error) {
	spaceID, err := s.Spaces.Enter(ctx, caller, d.Space, access.Editor)
	if err != nil {
		return View{}, err
	}
	share := Share{
		Name: d.Name, SpaceID: spaceID, Creator: caller.AccountID, LinkID: d.LinkID.Value, CreatedAt: stamp.Now(),
		ExpiresAt: d.ExpiresAt.Or(caller.ExpiresAt).UTC().Truncate(time.Microsecond),
	}
	// An empty tag or ID is refused, since it would otherwise share the whole space.
	if d.Tag.Given && d.LinkID.Given {
		err = fault.Field("tag", "a share covers a link or a tag, not both")
	} else if d.Tag.Given {
		share.Tag, err = link.CleanTag("tag", d.Tag.Value)
	}
	if err := cmp.Or(err, text.Line("name", share.Name, maxName), checkExpiry(caller, &share)); err != nil {
		return View{}, err
	}
	covered, err := s.linkOf(ctx, &share)
	if err != nil {
		return View{}, err
	}
	if d.LinkID.Given && covered.SpaceID != spaceID {
		return View{}, fault.New(fault.NotFound, "link_not_found", fmt.Sprintf("the space has no link with the ID %d", share.LinkID)).On("link_id")
	}
	return s.view(ctx, &share)
}

func checkExpiry(caller access.Caller, share *Share) error {
	switch at := share.ExpiresAt; {
	case !at.IsZero() && (!at.After(share.CreatedAt) || at.Year() > 9999):
		return fault.Field("expires_at", "expires_at must lie in the future and before the year 10000; null is never")
	case !caller.ExpiresAt.IsZero() && (at.IsZero() || at.After(caller.ExpiresAt)):
		return fault.Field("expires_at", "a share must expire with the key that makes it, by "+caller.ExpiresAt.Format(time.RFC3339))
	}
	return nil
}

func (s *Service) view(ctx context.Context, share *Share) (View, error) {
	status, _, err := s.standing(ctx, share)
	covered, linkErr := s.linkOf(ctx, share)
	return View{Share: *share, Status: status, Code: covered.Code}, cmp.Or(err, linkErr)
}

// oversee lets editors in even under a ban, so that a link which has leaked need not come back when the ban ends.
func (s *Service) oversee(ctx context.Context, caller access.Caller, ref access.SpaceRef) (int64, error) {
	id, err := s.Spaces.Enter(ctx, caller, ref, access.Editor)
	if err != nil && fault.From(err).Code == "space_banned" {
		return s.Spaces.Enter(ctx, caller, ref, access.Viewer)
	}
	return id, err
}

func (s *Service) List(ctx context.Context, caller access.Caller, ref access.SpaceRef, request page.Request) (page.Of[View], error) {
	spaceID, err := s.oversee(ctx, caller, ref)
	if err != nil {
		return page.Of[View]{}, err
	}
	return page.Filtered(request, func(after int64, limit int) ([]View, error) {
		shares, err := s.Store.SharesAfter(ctx, spaceID, after, limit)
		views := make([]View, len(shares))
		for i := 0; i < len(shares) && err == nil; i++ {
			views[i], err = s.view(ctx, &shares[i])
		}
		return views, err
	}, func(v *View) (int64, bool) { return v.ID, true })
}

// Revoke removes a share. Any editor of its space may.
func (s *Service) Revoke(ctx context.Context, caller access.Caller, id int64) error {
	notFound := fault.New(fault.NotFound, "share_not_found", fmt.Sprintf("there is no share %d", id))
	share, found, err := s.Store.ShareByID(ctx, id)
	if err != nil || !found || caller.Kind == access.ServiceKey {
		return cmp.Or[error](err, notFound)
	}
	if _, err := s.oversee(ctx, caller, access.SpaceRef{ID: share.SpaceID}); fault.Is(err, fault.NotFound) {
		return notFound
	} else if err != nil {
		return err
	}
	return s.Store.WriteShares(ctx, func(tx Tx) error {
		if _, found := tx.Share(share.Hash); !found {
			return notFound
		}
		tx.RemoveShare(share.Hash)
		tx.Record(share.change(change.ShareRevoked, caller.AccountID))
		return nil
	})
}
