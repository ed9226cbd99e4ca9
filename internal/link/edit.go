package link

import (
	"context"
	"fmt"
	"slices"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/change"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/stamp"
)

const maxAliases = 100

// Edit changes the given fields. A new code keeps the old one as an alias, since that may be printed somewhere.
func (s *Service) Edit(ctx context.Context, caller access.Caller, at Address, patch Fields) (View, error) {
	l, err := s.Find(ctx, caller, at, access.Editor)
	if err != nil {
		return View{}, err
	}
	now := stamp.Now()
	// What a client read and sends back unchanged stays allowed, even if the rules have tightened since.
	patch.Code.Given = patch.Code.Given && patch.Code.Value != l.Code
	patch.ExpiresAt.Given = patch.ExpiresAt.Given && !patch.ExpiresAt.Value.Equal(l.ExpiresAt)
	if patch, err = s.clean(patch, s.Domains.ByID(l.DomainID), now); err != nil {
		return View{}, err
	}
	if patch.Code.Given {
		if err := s.Domains.ByID(l.DomainID).UsableBy(l.SpaceID); err != nil {
			return View{}, err
		}
	}
	id := l.ID
	err = s.Store.WriteLinks(ctx, func(p Prefetch) { p.WantLink(id) }, func(tx Tx) error {
		var found bool
		if l, found = tx.Link(id); !found || !l.DeletedAt.IsZero() {
			return notFound(at.Code)
		}
		changed := patch.applyTo(&l)
		renamed := patch.Code.Given && patch.Code.Value != l.Code
		if renamed {
			if err := rename(tx, &l, patch.Code.Value); err != nil {
				return err
			}
			changed = append(changed, "code")
		}
		if len(changed) == 0 {
			return nil
		}
		if renamed || patch.URL.Given {
			if err := s.checkNoLoop(tx, &l); err != nil {
				return err
			}
		}
		l.UpdatedAt = now
		tx.ReplaceLink(l)
		tx.Record(l.change(change.LinkEdited, caller.AccountID, changed))
		return nil
	})
	if err != nil {
		return View{}, err
	}
	view := s.view(l, now)
	// The edit is stored, so a failure to count clicks must not make it look failed.
	_ = s.addClicks(ctx, &view)
	return view, nil
}

func rename(tx Tx, l *Link, to string) error {
	aliases := slices.DeleteFunc(slices.Clone(l.Details.Aliases), func(alias string) bool { return alias == to })
	if len(aliases) >= maxAliases {
		return fault.Field("code", fmt.Sprintf("the link already has %d earlier codes, which is the limit", maxAliases))
	}
	l.Code, l.Details.Aliases = to, append(aliases, l.Code)
	if err := checkFree(tx, l); err != nil {
		return err
	}
	tx.PutClaim(l.claim(true))
	return nil
}

// Delete makes the link answer 410. Its codes stay with its space.
func (s *Service) Delete(ctx context.Context, caller access.Caller, at Address) error {
	seen, err := s.Find(ctx, caller, at, access.Editor)
	if err != nil {
		return err
	}
	return s.Store.WriteLinks(ctx, func(p Prefetch) { p.WantLink(seen.ID) }, func(tx Tx) error {
		l, found := tx.Link(seen.ID)
		if !found || !l.DeletedAt.IsZero() {
			return notFound(at.Code)
		}
		l.DeletedAt = stamp.Now()
		l.UpdatedAt = l.DeletedAt
		tx.ReplaceLink(l)
		tx.Record(l.change(change.LinkDeleted, caller.AccountID, nil))
		return nil
	})
}
