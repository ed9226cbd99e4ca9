package store

import (
	"context"
	"database/sql"
	"strings"

	"github.com/jaunt/jaunt/internal/space"
)

var spaceRows = newTable("spaces", "id",
	"creator flags is_public by_service created_at updated_at reclaimed_at handle_type type handle owners name description attributes",
	func(s *space.Space) one[int64] { return key1(s.ID) },
	func(s *space.Space, f []any) []any {
		return append(f, &s.ID, &s.Creator, (*int64)(&s.Flags), &s.Public, &s.ByService,
			(*micros)(&s.CreatedAt), (*micros)(&s.UpdatedAt), (*micros)(&s.ReclaimedAt), (*string)(&s.HandleType), &s.Type,
			&s.Handle, (*numberList)(&s.Owners), &s.Name, &s.Description, (*rawText)(&s.Attributes))
	})

var standingRows = newTable("space_standings", "space_id", "ban_turns reclaimed",
	func(s *space.Standing) one[int64] { return key1(s.SpaceID) },
	func(s *space.Standing, f []any) []any { return append(f, &s.SpaceID, &s.BanTurns, &s.Reclaimed) })

func (s *Store) WriteSpaces(ctx context.Context, prepare func(space.Prefetch), apply func(space.Tx) error) error {
	return s.write(ctx, func(tx *Tx) { prepare(tx) }, func(tx *Tx) error { return apply(tx) })
}

func (tx *Tx) WantSpace(id int64)                 { spaceRows.in(tx).want(key1(id)) }
func (tx *Tx) Space(id int64) (space.Space, bool) { return spaceRows.in(tx).get(key1(id)) }
func (tx *Tx) AddSpace(s space.Space)             { addNumbered(tx, spaceRows, s, s.ID) }
func (tx *Tx) PutSpace(s space.Space)             { spaceRows.in(tx).put(s) }
func (tx *Tx) PutStanding(s space.Standing)       { standingRows.in(tx).put(s) }

func (tx *Tx) Standing(spaceID int64) space.Standing {
	standing, _ := standingRows.in(tx).get(key1(spaceID))
	standing.SpaceID = spaceID
	return standing
}

// Spaces visits those that exist and are not reclaimed, in any order.
func (s *Store) Spaces(ctx context.Context, ids []int64, found func(*space.Space)) error {
	return readRows(ctx, s.engine, spaceRows, keysOf(ids), func(stored *space.Space) {
		if stored.ReclaimedAt.IsZero() {
			found(stored)
		}
	})
}

func (s *Store) SpacesAfter(ctx context.Context, accountID int64, spaceType string, after int64, limit int) (spaces []space.Space, err error) {
	q, order := &selection{from: "spaces s"}, "s.id"
	if accountID != 0 {
		q.from, order = "members m JOIN spaces s ON s.id = m.space_id", "m.space_id"
		q.where("m.account_id = ?", accountID)
	}
	if q.where(order+" > ? AND s.reclaimed_at = 0", after); spaceType != "" {
		q.where("s.type = ?", spaceType)
	}
	query := "SELECT s." + strings.Join(spaceRows.columns, ", s.") + q.String() + " ORDER BY " + order + " LIMIT ?"
	err = s.each(ctx, s.reads, query, append(q.args, limit), spaceRows.collect(&spaces))
	return spaces, s.explain(err)
}

// EachStanding visits at least every space that was closed before the call.
func (s *Store) EachStanding(ctx context.Context, visit func(space.Standing)) (err error) {
	for after, count := int64(0), rowsPerRead; count == rowsPerRead && err == nil; {
		count = 0
		err = s.read(ctx, standingRows.selectAll()+" WHERE space_id > ? ORDER BY space_id LIMIT ?", []any{after, rowsPerRead},
			func(rows *sql.Rows) error {
				standing, err := standingRows.scan(rows)
				if count, after = count+1, standing.SpaceID; err == nil {
					visit(*standing)
				}
				return err
			})
	}
	return err
}
