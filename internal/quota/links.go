package quota

import "time"

// Link is what quotas know of a link. It counts for its space, and for the account that made it.
type Link struct {
	SpaceID, Creator int64
	// MadeAt is set only for a new link. One that is deleted or brought back does not change the day's count.
	MadeAt time.Time
}

func (s *Service) countersOf(l Link) []Counter {
	if !s.countsLinks.Load() {
		return nil
	}
	return l.counters()
}

func (l Link) counters() []Counter {
	space, maker := Space(l.SpaceID), Account(l.Creator)
	if l.MadeAt.IsZero() {
		return []Counter{{space, Links}, {maker, Links}}
	}
	return []Counter{{space, Links}, {maker, Links}, {space, LinksPerDay}, {maker, LinksPerDay}}
}

// WantLink has the link's counts locked in the same order by all nodes.
func (s *Service) WantLink(p Prefetch, l Link) {
	for _, counter := range s.countersOf(l) {
		p.WantQuotaCount(counter)
	}
}

// CheckLink refuses a link for which some quota has no room. It writes nothing.
func (s *Service) CheckLink(tx CountTx, l Link) error {
	for _, counter := range s.countersOf(l) {
		if limit, _ := s.limit(counter); limit != Unlimited {
			if count := tx.QuotaCount(counter).on(DayOf(l.MadeAt)); count.Used >= limit {
				return count.exceeded(limit)
			}
		}
	}
	return nil
}

func (s *Service) AddLink(tx CountTx, l Link)    { s.AddLinks(tx, l, 1) }
func (s *Service) RemoveLink(tx CountTx, l Link) { s.AddLinks(tx, l, -1) }

func (s *Service) AddLinks(tx CountTx, l Link, links int64) { addTo(tx, s.countersOf(l), l, links) }

func addTo(tx CountTx, counters []Counter, l Link, links int64) {
	for _, counter := range counters {
		count := tx.QuotaCount(counter).on(DayOf(l.MadeAt))
		count.Used += links
		tx.PutQuotaCount(count)
	}
}
