package quota

// CheckDomain refuses a claim for which the space or the claiming account has no room.
func (s *Service) CheckDomain(tx DomainTx, spaceID, accountID int64) error {
	for _, holder := range []Holder{Account(accountID), Space(spaceID)} {
		limit, _ := s.limit(Counter{holder, Domains})
		if limit == Unlimited {
			continue
		}
		// Claims are few, so they are counted each time. The count's row only makes the nodes take turns.
		count := tx.QuotaCount(Counter{holder, Domains})
		if tx.PutQuotaCount(count); tx.DomainsOf(holder) >= limit {
			return count.exceeded(limit)
		}
	}
	return nil
}
