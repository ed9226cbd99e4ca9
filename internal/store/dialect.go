package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"strconv"
	"strings"
	"time"

	"github.com/pressly/goose/v3"
)

// A statement that takes longer than this on a server counts as an outage.
const statementTimeout = 15 * time.Second

// dialect is all that differs between engines. Statements are written once, with ? for arguments.
type dialect struct {
	goose goose.Dialect
	// shared says that other processes may write to the same database.
	shared bool
	// numbered says that arguments are $1, $2 and so on.
	numbered  bool
	isolation sql.IsolationLevel
	// insert starts an INSERT.
	insert string
	// lockRows ends a SELECT whose rows must not change until the commit.
	lockRows string
	// indexHint follows a table to name the index to read, with %s for it. It is empty if the engine takes none.
	indexHint string
	// upsert returns the start of the clause that turns an INSERT into an update, and proposed names a column's
	// new value in it.
	upsert   func(keyColumns []string) string
	proposed func(column string) string

	columnType func(column) string
	// tableOptions follows the closing bracket of CREATE TABLE.
	tableOptions func(tableSchema) string
	// inlineIndexes says that indexes belong inside CREATE TABLE, and cannot be partial.
	inlineIndexes bool
	// inspect refuses a database that cannot serve, and names a setting under which a power loss could lose commits.
	inspect func(context.Context, *sql.Conn) (warning string, err error)
	// lockMigrations keeps other processes from migrating until the connection closes.
	lockMigrations func(context.Context, *sql.Conn) error
	// role is nil for an engine that has no server.
	role func(context.Context, driver.Conn) (role, error)

	classify func(error) trouble
}

// trouble says what to do about an engine's error.
type trouble uint8

const (
	unexpected trouble = iota
	// contended is a deadlock or a duplicate key: someone else got there first, and a new try will see that.
	contended
	unreachable
	outOfSpace
)

func (d *dialect) bind(query string) string {
	if !d.numbered {
		return query
	}
	bound := make([]byte, 0, len(query)*2)
	for n := int64(1); ; n++ {
		before, after, found := strings.Cut(query, "?")
		if bound = append(bound, before...); !found {
			return string(bound)
		}
		bound, query = strconv.AppendInt(append(bound, '$'), n, 10), after
	}
}

// brief returns the context for a statement that should be quick. SQLite's driver starts a goroutine for every row
// under a context that can end, which would cost more than the statement.
func (d *dialect) brief(ctx context.Context) (context.Context, context.CancelFunc) {
	if d.shared {
		return context.WithTimeout(ctx, statementTimeout)
	}
	return context.Background(), func() {}
}

func (d *dialect) usingIndex(name string) string { return strings.Replace(d.indexHint, "%s", name, 1) }

func onConflict(keyColumns []string) string {
	return " ON CONFLICT (" + strings.Join(keyColumns, ", ") + ") DO UPDATE SET "
}

func excluded(column string) string { return "excluded." + column }

// repeated joins count copies of part.
func repeated(part, separator string, count int) string {
	return part + strings.Repeat(separator+part, count-1)
}
