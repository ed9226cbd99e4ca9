package link

import (
	"context"

	"github.com/jaunt/jaunt/internal/change"
)

// Spend takes one click from a limited link, durably, and reports whether there was one to take.
func (s *Service) Spend(ctx context.Context, linkID int64) (granted bool, err error) {
	err = s.Store.WriteLinks(ctx, func(p Prefetch) {
		p.WantLink(linkID)
		p.WantSpent(linkID)
	}, func(tx Tx) error {
		// The link's row is locked, which orders all nodes' visitors and any edit of the limit.
		l, found := tx.Link(linkID)
		limit := l.Behaviour().MaxClicks
		if granted = found && !l.Flags.Has(UsedUp); !granted || limit == 0 {
			return nil
		}
		spent := tx.Spent(linkID) + 1
		if tx.PutSpent(linkID, spent); spent >= limit {
			// Once the caches hear of this, later visitors cost no write.
			l.Flags.set(UsedUp, true)
			tx.ReplaceLink(l)
			tx.Record(l.change(change.LinkUsedUp, 0, nil))
		}
		return nil
	})
	return granted && err == nil, err
}

// followLimit judges a link whose limit has changed. The clicks that it had while it had none count too.
func followLimit(tx Tx, l *Link, hadLimit bool, clicks int64) {
	limit, spent := l.Behaviour().MaxClicks, tx.Spent(l.ID)
	if !hadLimit && clicks > spent {
		spent = clicks
		tx.PutSpent(l.ID, spent)
	}
	l.Flags.set(UsedUp, limit > 0 && spent >= limit)
}

// clicksSoFar returns what followLimit needs for the links, or nothing if the fields set no limit.
func (s *Service) clicksSoFar(ctx context.Context, f *Fields, linkIDs ...int64) (map[int64]int64, error) {
	if f.MaxClicks.Value == 0 {
		return nil, nil
	}
	if err := s.Counters.Flush(ctx); err != nil {
		return nil, err
	}
	counts, err := s.Counters.Counts(ctx, linkIDs)
	clicks := make(map[int64]int64, len(counts))
	for id, count := range counts {
		clicks[id] = count.Clicks
	}
	return clicks, err
}

func (s *Service) addClicksLeft(ctx context.Context, views []*View) error {
	var limited []int64
	for _, v := range views {
		if v.Behaviour().MaxClicks > 0 {
			limited = append(limited, v.ID)
		}
	}
	if len(limited) == 0 {
		return nil
	}
	spent, err := s.Store.SpentClicks(ctx, limited)
	for _, v := range views {
		v.ClicksLeft = max(0, v.Behaviour().MaxClicks-spent[v.ID])
	}
	return err
}
