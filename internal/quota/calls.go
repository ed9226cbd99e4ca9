package quota

import (
	"context"
	"sync"
	"time"

	"github.com/jaunt/jaunt/internal/access"
)

const (
	// A lease is a share of what is left, so the last calls of a day go one by one to whichever node gets them.
	leaseShare, maxLease = 32, 1000
	leaseIdleTime        = time.Second
)

// lease holds calls that the store already counts as used, so that most calls need no write.
type lease struct {
	mu sync.Mutex
	// day and limit are those under which it was taken.
	day         Day
	limit, left int64
	usedAt      time.Time
	// emptyAt is when the store last had nothing to give.
	emptyAt time.Time
	// ended says that it is no longer in the service's map.
	ended bool
}

// SpendCall counts a call for the key's account and, if it is a space key, for its space.
func (s *Service) SpendCall(ctx context.Context, caller access.Caller) error {
	if !s.boundsCalls.Load() {
		return nil
	}
	now := time.Now()
	ofAccount, err := s.spendCall(ctx, Account(caller.AccountID), now)
	if err != nil || caller.Kind != access.SpaceKey {
		return err
	}
	if _, err = s.spendCall(ctx, Space(caller.SpaceID), now); err != nil && ofAccount != nil {
		s.refund(ctx, ofAccount, Count{Counter: Counter{Account(caller.AccountID), CallsPerDay}, Day: DayOf(now), Used: 1})
	}
	return err
}

// spendCall returns the lease that paid, which is nil if the holder has no limit.
func (s *Service) spendCall(ctx context.Context, holder Holder, now time.Time) (*lease, error) {
	counter, today := Counter{holder, CallsPerDay}, DayOf(now)
	limit, _ := s.limit(counter)
	if limit == Unlimited {
		return nil, nil
	}
	l := s.lockLease(holder)
	defer l.mu.Unlock()
	l.usedAt = now
	if l.day < today || l.limit != limit || l.left == 0 && now.Sub(l.emptyAt) > leaseIdleTime {
		if err := s.renew(ctx, l, counter, limit, today); err != nil {
			return nil, err
		}
	}
	if l.left == 0 {
		return nil, Count{Counter: counter, Day: l.day}.exceeded(limit)
	}
	l.left--
	return l, nil
}

func (s *Service) lockLease(holder Holder) *lease {
	for {
		found, exists := s.leases.Load(holder)
		if !exists {
			found, _ = s.leases.LoadOrStore(holder, new(lease))
		}
		l := found.(*lease)
		if l.mu.Lock(); !l.ended {
			return l
		}
		l.mu.Unlock()
	}
}

func (s *Service) renew(ctx context.Context, l *lease, counter Counter, limit int64, today Day) error {
	// Should the outcome be unknown, the calls are lost rather than handed back twice.
	unused := Count{Counter: counter, Day: l.day, Used: l.left}
	l.left = 0
	var granted int64
	var count Count
	err := s.store.WriteQuotas(ctx, func(tx Tx) error {
		giveBack(tx, unused)
		count = tx.QuotaCount(counter).on(today)
		room := max(0, limit-count.Used)
		if granted = min(room, max(1, room/leaseShare), maxLease); granted > 0 {
			count.Used += granted
			tx.PutQuotaCount(count)
		}
		return nil
	})
	if err != nil {
		return err
	}
	if l.day, l.limit, l.left, l.emptyAt = count.Day, limit, granted, (time.Time{}); granted == 0 {
		l.emptyAt = time.Now()
	}
	return nil
}

func giveBack(tx CountTx, unused Count) {
	if count := tx.QuotaCount(unused.Counter); unused.Used > 0 && count.Day == unused.Day {
		count.Used -= unused.Used
		tx.PutQuotaCount(count)
	}
}

// refund goes to the store if the lease that paid has ended meanwhile.
func (s *Service) refund(ctx context.Context, paid *lease, call Count) {
	paid.mu.Lock()
	ended := paid.ended
	if !ended && paid.day == call.Day {
		paid.left++
	}
	paid.mu.Unlock()
	if ended {
		// A failure costs the account one call, as any unknown outcome does.
		_ = s.store.WriteQuotas(ctx, func(tx Tx) error {
			giveBack(tx, call)
			return nil
		})
	}
}

// Close hands back all leased calls.
func (s *Service) Close(ctx context.Context) error { return s.handBack(ctx, time.Now()) }

// handBack ends the leases that were last used before a moment.
func (s *Service) handBack(ctx context.Context, before time.Time) error {
	var unused []Count
	for holder, found := range s.leases.Range {
		l := found.(*lease)
		if l.mu.Lock(); !l.usedAt.After(before) {
			if l.ended = true; l.left > 0 {
				unused = append(unused, Count{Counter: Counter{holder.(Holder), CallsPerDay}, Day: l.day, Used: l.left})
			}
			s.leases.Delete(holder)
		}
		l.mu.Unlock()
	}
	if len(unused) == 0 {
		return nil
	}
	// A stop must not drop calls that have left their leases.
	return s.store.WriteQuotas(context.WithoutCancel(ctx), func(tx Tx) error {
		for _, count := range unused {
			tx.WantQuotaCount(count.Counter)
		}
		for _, count := range unused {
			giveBack(tx, count)
		}
		return nil
	})
}

// callsUsed includes what other nodes have leased.
func (s *Service) callsUsed(ctx context.Context, holder Holder, today Day) (int64, error) {
	l := s.lockLease(holder)
	defer l.mu.Unlock()
	count, err := s.store.QuotaCount(ctx, Counter{holder, CallsPerDay})
	if count = count.on(today); count.Day == l.day {
		count.Used -= l.left
	}
	return count.Used, err
}
