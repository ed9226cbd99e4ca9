package store

import (
	"bytes"
	"context"
	"database/sql"
	"slices"
	"time"

	"github.com/jaunt/jaunt/internal/domain"
	"github.com/jaunt/jaunt/internal/link"
)

// Short reads let SQLite's log be folded in, and a server's old rows be removed, while a long pass goes on.
const rowsPerRead = 8192

// routeRows reads only what a redirect needs of a link.
var routeRows = newTable("links", "id", "space_id domain_id creator flags expires_at deleted_at code external_id source url details",
	linkRows.key,
	func(l *link.Link, f []any) []any {
		return append(f, &l.ID, &l.SpaceID, &l.DomainID, &l.Creator, (*int64)(&l.Flags),
			(*micros)(&l.ExpiresAt), (*micros)(&l.DeletedAt), &l.Code, &l.ExternalID, &l.Source, &l.URL, behaviourOnly{&l.Details})
	}).withCold(coldLinks)

// behaviourOnly spares the decoder for the details of a plain link, which a redirect does not need.
type behaviourOnly struct{ details *link.Details }

func (b behaviourOnly) Scan(stored any) error {
	encoded, err := scanText(stored)
	if err != nil || !bytes.Contains(encoded, []byte(`"behaviour":`)) {
		return err
	}
	return asJSON(b.details).Scan(encoded)
}

// Routes returns the routes of all codes that fold alike. Each of its two reads stays within one shard.
func (s *Store) Routes(ctx context.Context, domainID int64, folded string) ([]link.Route, error) {
	return s.routes(ctx, domainID, folded)
}

// RoutesAsHeard is Routes for a cache. It shows every change that the subscribers have heard of, but perhaps no later one.
func (s *Store) RoutesAsHeard(ctx context.Context, domainID int64, folded string) (routes []link.Route, err error) {
	err = s.readSince(ctx, s.replicas.lastChange(domainID, folded), replicaTimeout, func(ctx context.Context, e *engine) error {
		routes, err = e.routes(ctx, domainID, folded)
		return err
	})
	return routes, err
}

func (e *engine) routes(ctx context.Context, domainID int64, folded string) (routes []link.Route, err error) {
	claims, err := selectRows(ctx, e, claimRows, "WHERE domain_id = ? AND folded_code = ?", domainID, folded)
	if err != nil {
		return nil, err
	}
	ids := make([]int64, len(claims))
	for i, claim := range claims {
		ids[i] = claim.LinkID
	}
	links := make(map[int64]*link.Link, len(ids))
	if err := readRows(ctx, e, routeRows, keysOf(ids), func(l *link.Link) { links[l.ID] = l }); err != nil {
		return nil, err
	}
	for _, claim := range claims {
		if l := links[claim.LinkID]; l != nil {
			routes = append(routes, l.Route(claim.Code, claim.Custom))
		}
	}
	return routes, nil
}

// LinksBefore returns hot links with lower IDs, newest first, with only the fields that a route needs.
func (s *Store) LinksBefore(ctx context.Context, id int64, limit int) ([]link.Link, error) {
	return selectRows(ctx, s.engine, routeRows, "WHERE id < ? ORDER BY id DESC LIMIT ?", id, limit)
}

func (s *Store) CountCodes(ctx context.Context) (count int64, err error) {
	err = s.readSince(ctx, s.replicas.now(), time.Hour, func(ctx context.Context, e *engine) error {
		return e.explain(e.eachSlow(ctx, e.reads, "SELECT COUNT(*) FROM codes", nil, func(rows *sql.Rows) error { return rows.Scan(&count) }))
	})
	return count, err
}

// EachCode visits at least every folded code that the subscribers had heard of before the call.
func (s *Store) EachCode(ctx context.Context, visit func(domainID int64, folded string)) error {
	began := s.replicas.now()
	domains, err := s.Domains(ctx)
	domains = slices.DeleteFunc(domains, func(d domain.Record) bool { return d.ID == domain.DefaultID })
	for _, d := range append(domains, domain.Record{ID: domain.DefaultID}) {
		for folded, count := "", rowsPerRead; count == rowsPerRead && err == nil; {
			if err = ctx.Err(); err != nil {
				break
			}
			err = s.readSince(ctx, began, statementTimeout, func(ctx context.Context, e *engine) error {
				count = 0
				return e.read(ctx, "SELECT folded_code FROM codes WHERE domain_id = ? AND folded_code > ? ORDER BY folded_code LIMIT ?",
					[]any{d.ID, folded, rowsPerRead}, func(rows *sql.Rows) error {
						count++
						if err := rows.Scan(&folded); err != nil {
							return err
						}
						visit(d.ID, folded)
						return nil
					})
			})
		}
	}
	return err
}
