package store

import "github.com/jaunt/jaunt/internal/region"

var conflictRows = newTable("region_conflicts", "id",
	"subject_id space_id account_id namespace_id domain_id region created_at dismissed_at contest wanted given",
	func(c *region.Conflict) one[int64] { return key1(c.ID) },
	func(c *region.Conflict, f []any) []any {
		return append(f, &c.ID, &c.Subject, &c.SpaceID, &c.AccountID, &c.NamespaceID, &c.DomainID, (*int64)(&c.Region),
			(*micros)(&c.CreatedAt), (*micros)(&c.DismissedAt), (*string)(&c.Contest), &c.Wanted, &c.Given)
	})
