package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"reflect"
	"slices"

	"github.com/jaunt/jaunt/internal/code"
	"github.com/jaunt/jaunt/internal/link"
)

type (
	claimKey  = three[int64, string, string]
	tagKey    = four[int64, string, int64, int64]
	digestRow struct{ digest, linkID int64 }
	tagRow    struct {
		spaceID           int64
		tag               string
		createdAt, linkID int64
	}
)

var linkRows = newTable("links", "id",
	"space_id domain_id creator flags created_at updated_at expires_at deleted_at code external_id source url title details",
	func(l *link.Link) one[int64] { return key1(l.ID) },
	func(l *link.Link, f []any) []any {
		return append(f, &l.ID, &l.SpaceID, &l.DomainID, &l.Creator, (*int64)(&l.Flags),
			(*micros)(&l.CreatedAt), (*micros)(&l.UpdatedAt), (*micros)(&l.ExpiresAt), (*micros)(&l.DeletedAt),
			&l.Code, &l.ExternalID, &l.Source, &l.URL, &l.Title, details{asJSON(&l.Details)})
	}).withCold(coldLinks)

// details spares the encoder for the many links that have none.
type details struct{ jsonText[link.Details] }

func (d details) Value() (driver.Value, error) {
	if reflect.ValueOf(d.value).Elem().IsZero() {
		return "", nil
	}
	return d.jsonText.Value()
}

var claimRows = newTable("codes", "domain_id folded_code code", "link_id space_id custom",
	func(c *link.Claim) claimKey { return key3(c.DomainID, c.Folded, c.Code) },
	func(c *link.Claim, f []any) []any {
		return append(f, &c.DomainID, &c.Folded, &c.Code, &c.LinkID, &c.SpaceID, &c.Custom)
	})

var tagRows = newTable("link_tags", "space_id tag created_at link_id", "",
	func(t *tagRow) tagKey { return key4(t.spaceID, t.tag, t.createdAt, t.linkID) },
	func(t *tagRow, f []any) []any { return append(f, &t.spaceID, &t.tag, &t.createdAt, &t.linkID) })

var digestRows = newTable("link_digests", "digest link_id", "",
	func(d *digestRow) two[int64, int64] { return key2(d.digest, d.linkID) }, digestFields)

var reuseRows = newTable("reuse_claims", "digest", "link_id",
	func(d *digestRow) one[int64] { return key1(d.digest) }, digestFields)

func digestFields(d *digestRow, f []any) []any { return append(f, &d.digest, &d.linkID) }

func keyOfCode(domainID int64, text string) claimKey { return key3(domainID, code.Fold(text), text) }

func (s *Store) WriteLinks(ctx context.Context, prepare func(link.Prefetch), apply func(link.Tx) error) error {
	return s.write(ctx, func(tx *Tx) { prepare(tx) }, func(tx *Tx) error { return apply(tx) })
}

func (tx *Tx) ExpectLinks(count int) {
	linkRows.in(tx).makeRoom(count)
	claimRows.in(tx).makeRoom(count)
	digestRows.in(tx).makeRoom(count)
	markRows.in(tx).makeRoom(count)
	rankRows.in(tx).makeRoom(count)
	tx.changes = slices.Grow(tx.changes, count)
}

func (tx *Tx) WantLink(id int64) { linkRows.in(tx).want(key1(id)) }
func (tx *Tx) WantClaim(domainID int64, code string) {
	claimRows.in(tx).want(keyOfCode(domainID, code))
}
func (tx *Tx) ExpectFree(domainID int64, code string) {
	claimRows.in(tx).expectAbsent(keyOfCode(domainID, code))
}
func (tx *Tx) WantReusable(digest int64) { reuseRows.in(tx).want(key1(digest)) }

func (tx *Tx) Link(id int64) (link.Link, bool) { return linkRows.in(tx).get(key1(id)) }

func (tx *Tx) AddLink(l link.Link, digest int64) {
	linkRows.in(tx).add(l)
	tx.indexLink(&l, digest)
	tx.listNew(&l)
}

func (tx *Tx) ReplaceLink(l link.Link) {
	if old, found := tx.Link(l.ID); found {
		digestRows.in(tx).remove(key2(old.Digest(), old.ID))
		for _, row := range tagsOf(&old) {
			tagRows.in(tx).remove(tagRows.key(&row))
		}
		tx.listChanged(&old, &l)
	}
	linkRows.in(tx).put(l)
	tx.indexLink(&l, l.Digest())
}

func (tx *Tx) indexLink(l *link.Link, digest int64) {
	if !l.DeletedAt.IsZero() {
		return
	}
	digestRows.in(tx).add(digestRow{digest, l.ID})
	for _, row := range tagsOf(l) {
		tagRows.in(tx).add(row)
	}
}

func tagsOf(l *link.Link) (rows []tagRow) {
	for i := 0; i < len(l.Details.Tags) && l.DeletedAt.IsZero(); i++ {
		rows = append(rows, tagRow{l.SpaceID, l.Details.Tags[i], toMicros(l.CreatedAt), l.ID})
	}
	return rows
}

func (tx *Tx) Claim(domainID int64, code string) (link.Claim, bool) {
	return claimRows.in(tx).get(keyOfCode(domainID, code))
}

func (tx *Tx) SimilarClaims(domainID int64, text string) []link.Claim {
	return selectIn(tx, claimRows, "WHERE domain_id = ? AND folded_code = ?", domainID, code.Fold(text))
}

func (tx *Tx) PutClaim(c link.Claim) { claimRows.in(tx).put(c) }

func (tx *Tx) AddClaim(c link.Claim) bool { return claimRows.in(tx).addIfFree(c) }

func (tx *Tx) Reusable(digest int64) (int64, bool) {
	row, found := reuseRows.in(tx).get(key1(digest))
	return row.linkID, found
}

func (tx *Tx) PutReusable(digest, linkID int64) { reuseRows.in(tx).put(digestRow{digest, linkID}) }

func (s *Store) LinkByCode(ctx context.Context, domainID int64, code string) (link.Link, bool, error) {
	claim, found, err := readRow(ctx, s.engine, claimRows, keyOfCode(domainID, code))
	if !found || err != nil {
		return link.Link{}, false, err
	}
	return readRow(ctx, s.engine, linkRows, key1(claim.LinkID))
}

func (s *Store) NewestLinks(ctx context.Context, digests []int64) (map[int64]int64, error) {
	newest := map[int64]int64{}
	return newest, byKeys([]string{"digest"}, keysOf(digests), func(condition string, args []any) error {
		return s.read(ctx, "SELECT digest, MAX(link_id) FROM link_digests"+condition+" GROUP BY digest", args,
			func(rows *sql.Rows) error {
				row, err := digestRows.scan(rows)
				newest[row.digest] = row.linkID
				return err
			})
	})
}
