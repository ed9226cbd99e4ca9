package store

import (
	"context"
	"database/sql"

	"github.com/jaunt/jaunt/internal/domain"
)

type profileRow struct {
	id      int64
	profile domain.Profile
}

var domainRows = newTable("domains", "host", "id created_at",
	func(d *domain.Record) one[string] { return key1(d.Host) },
	func(d *domain.Record, f []any) []any { return append(f, &d.Host, &d.ID, (*micros)(&d.CreatedAt)) })

var domainClaimRows = newTable("domain_claims", "host space_id", "created_at proved_at token proof",
	func(c *domain.Claim) two[string, int64] { return keyOfPlace(c.Place) },
	func(c *domain.Claim, f []any) []any {
		return append(f, &c.Host, &c.SpaceID, (*micros)(&c.CreatedAt), (*micros)(&c.ProvedAt), &c.Token, (*string)(&c.Proof))
	})

var domainProfileRows = newTable("domain_profiles", "id", "profile",
	func(r *profileRow) one[int64] { return key1(r.id) },
	func(r *profileRow, f []any) []any { return append(f, &r.id, asJSON(&r.profile)) })

var domainFileRows = newTable("domain_files", "domain_id name", "content",
	func(d *domain.File) two[int64, string] { return key2(d.DomainID, d.Name) },
	func(d *domain.File, f []any) []any { return append(f, &d.DomainID, &d.Name, &d.Content) })

func keyOfPlace(at domain.Place) two[string, int64] { return key2(at.Host, at.SpaceID) }

func (s *Store) Domains(ctx context.Context) ([]domain.Record, error) {
	return selectRows(ctx, s.engine, domainRows, "")
}

func (s *Store) DomainProfiles(ctx context.Context) (profiles []domain.Profile, err error) {
	rows, err := selectRows(ctx, s.engine, domainProfileRows, "")
	for _, row := range rows {
		row.profile.ID = row.id
		profiles = append(profiles, row.profile)
	}
	return profiles, err
}

func (s *Store) DomainClaim(ctx context.Context, at domain.Place) (domain.Claim, bool, error) {
	return readRow(ctx, s.engine, domainClaimRows, keyOfPlace(at))
}

func (s *Store) DomainClaims(ctx context.Context, spaceID int64, after domain.Place, limit int) ([]domain.Claim, error) {
	where, args := "WHERE host >= ? AND (host > ? OR space_id > ?)", []any{after.Host, after.Host, after.SpaceID}
	if spaceID != 0 {
		where, args = where+" AND space_id = ?", append(args, spaceID)
	}
	return selectRows(ctx, s.engine, domainClaimRows, where+" ORDER BY host, space_id LIMIT ?", append(args, limit)...)
}

func (s *Store) DomainFile(ctx context.Context, domainID int64, name string) (domain.File, bool, error) {
	return readRow(ctx, s.engine, domainFileRows, key2(domainID, name))
}

func (s *Store) HasCodes(ctx context.Context, domainID int64) (found bool, err error) {
	err = s.read(ctx, "SELECT link_id FROM codes WHERE domain_id = ? LIMIT 1", []any{domainID}, func(*sql.Rows) error {
		found = true
		return nil
	})
	return found, err
}

func (s *Store) WriteDomains(ctx context.Context, apply func(domain.Tx) error) error {
	return s.write(ctx, nil, func(tx *Tx) error { return apply(tx) })
}

func (tx *Tx) Domain(host string) (domain.Record, bool) { return domainRows.in(tx).get(key1(host)) }
func (tx *Tx) PutDomain(d domain.Record)                { domainRows.in(tx).put(d) }
func (tx *Tx) PutDomainProfile(p domain.Profile)        { domainProfileRows.in(tx).put(profileRow{p.ID, p}) }
func (tx *Tx) PutDomainClaim(c domain.Claim)            { domainClaimRows.in(tx).put(c) }
func (tx *Tx) RemoveDomainClaim(at domain.Place)        { domainClaimRows.in(tx).remove(keyOfPlace(at)) }
func (tx *Tx) PutDomainFile(f domain.File)              { domainFileRows.in(tx).put(f) }
func (tx *Tx) Reclaimed(spaceID int64) bool             { return tx.Standing(spaceID).Reclaimed }

func (tx *Tx) DomainProfile(id int64) domain.Profile {
	row, _ := domainProfileRows.in(tx).get(key1(id))
	row.profile.ID = id
	return row.profile
}

func (tx *Tx) DomainClaim(at domain.Place) (domain.Claim, bool) {
	return domainClaimRows.in(tx).get(keyOfPlace(at))
}

func (tx *Tx) RemoveDomainFile(domainID int64, name string) {
	domainFileRows.in(tx).remove(key2(domainID, name))
}
