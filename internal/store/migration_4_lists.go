package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"

	"github.com/jaunt/jaunt/internal/link"
)

func listTables() []tableSchema {
	names := strings.Fields
	return []tableSchema{
		{name: "link_marks", primaryKey: names("space_id mark created_at link_id"), columns: numbers("space_id", "mark", "created_at", "link_id")},
		{
			name: "link_ranks", primaryKey: names("link_id"), columns: numbers("link_id", "space_id", "clicks"),
			indexes: []index{{name: "link_ranks_by_clicks", columns: names("space_id clicks link_id")}},
		},
		{
			name: "link_endings", primaryKey: names("space_id created_at link_id"),
			columns: numbers("space_id", "created_at", "link_id", "expires_at", "last_at"),
		},
	}
}

// indexStoredLinks may run again, like the statements before it.
func (e *engine) indexStoredLinks(ctx context.Context, in *sql.Tx) error {
	const batch = 2048
	tx := &Tx{engine: e, sql: in}
	for after := int64(0); tx.err == nil; {
		links := selectIn(tx, linkRows, "WHERE id > ? ORDER BY id LIMIT ?", after, batch)
		if len(links) == 0 {
			break
		}
		after = links[len(links)-1].ID
		tx.indexAnew(links)
		tx.err = errors.Join(tx.err, ctx.Err())
	}
	if tx.err != nil {
		return fmt.Errorf("index the stored links: %w", tx.err)
	}
	for _, i := range []index{
		{name: "links_by_code", columns: strings.Fields("space_id code id")},
		{name: "links_by_expiry", columns: strings.Fields("space_id created_at id expires_at"), only: "expires_at <> 0"},
	} {
		if err := e.addIndex(ctx, in, "links", i); err != nil {
			return err
		}
	}
	return nil
}

func (tx *Tx) indexAnew(links []link.Link) {
	var marks []*markRow
	var ranks []*rankRow
	var ids []int64
	for i := range links {
		l := &links[i]
		for _, mark := range marksOf(l) {
			marks = append(marks, &mark)
		}
		ranks, ids = append(ranks, &rankRow{linkID: l.ID, spaceID: l.SpaceID}), append(ids, l.ID)
	}
	markRows.insert(tx, marks, markRows.overwriting(tx.engine.dialect, markRows.keyColumns[:1]))
	rankRows.insert(tx, ranks, rankRows.overwriting(tx.engine.dialect, rankRows.valueColumns()))
	tx.indexCounts(ids)
}

// addIndex is for a table of an earlier migration.
func (e *engine) addIndex(ctx context.Context, tx *sql.Tx, table string, i index) error {
	statement := fmt.Sprintf("CREATE INDEX %s ON %s (%s)", i.name, table, strings.Join(i.columns, ", "))
	if i.only != "" && !e.inlineIndexes {
		statement += " WHERE " + i.only
	}
	statements := []string{statement}
	if e.shards != nil {
		statements = append(e.shards.servers.holding(table).running(statement), statement)
	}
	for _, statement := range statements {
		// MySQL keeps the index of a migration that was cut short, and knows no IF NOT EXISTS for one.
		const duplicateName = 1061
		if _, err := tx.ExecContext(ctx, statement); err != nil && !isMySQLError(err, duplicateName) {
			return err
		}
	}
	return nil
}
