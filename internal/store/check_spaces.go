package store

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/change"
	"github.com/jaunt/jaunt/internal/erasure"
	"github.com/jaunt/jaunt/internal/integrity"
	"github.com/jaunt/jaunt/internal/name"
	"github.com/jaunt/jaunt/internal/space"
)

// CheckSpaces compares each space with its members and its standing. Where it is open who owns one, it decides nothing.
func (s *Store) CheckSpaces(ctx context.Context, r *integrity.Report) error {
	c, err := s.newChecker(ctx, r)
	if err != nil {
		return err
	}
	return errors.Join(
		walk(c, memberRows, func(l *look, m *space.Member) {
			l.WantSpace(m.SpaceID)
			accountRows.in(l.Tx).want(key1(m.AccountID))
		}, judgeMember),
		walk(c, spaceRows, func(l *look, s *space.Space) {
			standingRows.in(l.Tx).want(key1(s.ID))
			for _, owner := range s.Owners {
				l.WantMember(s.ID, owner)
			}
		}, func(l *look, s *space.Space) {
			judgeOwners(l, s)
			judgeStanding(l, s)
		}),
		walk(c, standingRows, func(l *look, s *space.Standing) { l.WantSpace(s.SpaceID) }, func(l *look, s *space.Standing) {
			if _, found := l.Space(s.SpaceID); !found {
				l.damaged("space_missing", spaceSubject(s.SpaceID), "it has a standing, but does not exist")
			}
		}),
	)
}

func spaceSubject(id int64) string { return fmt.Sprint("space ", id) }

func announceMember(l *look, spaceID, accountID int64) {
	l.announce(change.Change{Kind: change.SpaceMerged, ID: spaceID, SpaceID: spaceID, AccountID: accountID})
}

// holdsHandle is a second witness to whether a space is reclaimed.
func holdsHandle(l *look, spaceID int64) bool {
	b, found := l.BindingOf(name.Handles.ID, spaceID)
	return found && b.ReleasedAt.IsZero()
}

func judgeMember(l *look, m *space.Member) {
	subject := spaceSubject(m.SpaceID)
	if _, found := l.Account(m.AccountID); !found {
		// A deleted account leaves its spaces in the background.
		if _, deleted := l.Erasure(erasure.Subject{Kind: erasure.OfAccount, ID: m.AccountID}); !deleted {
			l.unmatched(nil, "account_missing", subject, "its member, account %d, does not exist", m.AccountID)
		}
	}
	switch s, found := l.Space(m.SpaceID); {
	case !found:
		l.unmatched(nil, "space_missing", subject, "account %d is its member, but it does not exist", m.AccountID)
	case !s.ReclaimedAt.IsZero() && !holdsHandle(l, s.ID):
		l.unmatched(func() {
			l.RemoveMember(s.ID, m.AccountID)
			announceMember(l, s.ID, m.AccountID)
		}, "member_stale", subject, "it is reclaimed, but account %d is still its member", m.AccountID)
	case m.Role != access.Owner || slices.Contains(s.Owners, m.AccountID):
	case len(s.Owners) == 0:
		l.unmatched(func() {
			for _, owner := range selectIn(l.Tx, memberRows, "WHERE space_id = ? AND role = ? ORDER BY account_id", s.ID, string(access.Owner)) {
				s.Owners = append(s.Owners, owner.AccountID)
			}
			l.PutSpace(s)
			announceMember(l, s.ID, m.AccountID)
		}, "owner_missing", subject, "it lists no owner, although account %d is one", m.AccountID)
	default:
		l.checker.dispute(subject)
		l.unmatched(nil, "owner_contested", subject, "account %d is a member as its owner, but it lists only %v", m.AccountID, s.Owners)
	}
}

func judgeOwners(l *look, s *space.Space) {
	if !s.ReclaimedAt.IsZero() {
		return
	}
	subject := spaceSubject(s.ID)
	for _, owner := range s.Owners {
		switch m, found := l.Member(s.ID, owner); {
		case m.Role == access.Owner:
		case found || len(s.Owners) > 1 || l.checker.isDisputed(subject):
			l.unmatched(nil, "owner_contested", subject, "it lists account %d as an owner, which as a member is none", owner)
		default:
			// The last owner cannot have left a space that is not reclaimed.
			l.unmatched(func() {
				l.PutMember(space.Member{SpaceID: s.ID, AccountID: owner, Role: access.Owner, CreatedAt: s.CreatedAt})
				announceMember(l, s.ID, owner)
			}, "owner_missing", subject, "its only owner, account %d, is not its member", owner)
		}
	}
}

func judgeStanding(l *look, s *space.Space) {
	standing, subject := l.Standing(s.ID), spaceSubject(s.ID)
	reclaimed, banned := !s.ReclaimedAt.IsZero(), s.Flags.Has(space.Banned)
	news := change.Change{ID: s.ID, SpaceID: s.ID}
	switch {
	case standing.Reclaimed == reclaimed:
	case reclaimed == holdsHandle(l, s.ID):
		l.damaged("standing_wrong", subject, "its record, its handle and its standing disagree on whether it is reclaimed")
		return
	case reclaimed:
		standing.Reclaimed, news.Kind = true, change.SpaceReclaimed
		l.PutStanding(standing)
		l.announce(news)
		l.mended("standing_wrong", subject, "it is reclaimed, but its links are not closed")
	default:
		standing.Reclaimed = false
		l.PutStanding(standing)
		// No change reopens a space.
		l.mended("standing_wrong", subject, "its links are closed, although it is not reclaimed; restart the nodes after the repair")
	}
	if reclaimed || standing.Banned() == banned {
		return
	}
	// The caches heed only a higher turn than any that they have heard of, and the row may have lost some.
	if standing.BanTurns = max(standing.BanTurns+1, time.Now().UnixMilli()); standing.Banned() != banned {
		standing.BanTurns++
	}
	l.PutStanding(standing)
	if news.Kind, news.Turn = change.SpaceUnbanned, standing.BanTurns; banned {
		news.Kind = change.SpaceBanned
	}
	l.announce(news)
	l.mended("standing_wrong", subject, "its redirects do not follow its flag banned, which is %t", banned)
}
