package warehouse

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/jaunt/jaunt/internal/click"
)

// migrations[n] takes a file from version n to the next. A released one must never change.
var migrations = []string{firstSchema(), secondSchema, thirdSchema}

// The summaries hold clicks that the release before would leave out of its totals, so it must refuse the file.
const secondSchema = `
	CREATE TABLE warehouse.summaries (
		day DATE, link_id BIGINT, space_id BIGINT, domain_id BIGINT,
		clicks BIGINT, visitors BIGINT, addresses BIGINT, bots BIGINT);
	CREATE TABLE warehouse.archives (day DATE, name VARCHAR);
	CREATE TABLE warehouse.erasures (link_id BIGINT, journal UUID, last_offset UBIGINT, finished BOOLEAN);
	UPDATE warehouse.schema_version SET version = 2;`

// The release before would archive imported clicks without a trace, and a later import would then add them again.
const thirdSchema = `
	CREATE TABLE warehouse.archived_imports (
		journal UUID, journal_offset UBIGINT, clicked_at TIMESTAMP, link_id BIGINT, space_id BIGINT, bot BOOLEAN);
	UPDATE warehouse.schema_version SET version = 3;`

func firstSchema() string {
	var texts strings.Builder
	for _, name := range click.TextColumns {
		fmt.Fprintf(&texts, ", %s_id UINTEGER", name)
	}
	return fmt.Sprintf(`
		CREATE TABLE warehouse.clicks (
			journal UUID, journal_offset UBIGINT, clicked_at TIMESTAMP, link_id BIGINT, space_id BIGINT, domain_id BIGINT,
			visitor_hash UBIGINT, address_hash UBIGINT, bot BOOLEAN%s);
		CREATE TABLE warehouse.texts (id UINTEGER, text VARCHAR);
		INSERT INTO warehouse.texts VALUES (0, '');
		CREATE TABLE warehouse.positions (journal UUID NOT NULL, stored_to UBIGINT NOT NULL);
		CREATE TABLE warehouse.schema_version AS SELECT 1 AS version;`, texts.String())
}

// attach makes the file the catalog "warehouse", with its tables.
func attach(ctx context.Context, db *sql.DB, path string) error {
	statement := "ATTACH " + quoted(path) + " AS warehouse (TYPE duckdb"
	file, err := os.Stat(path)
	switch {
	case err == nil && file.Size() == 0:
		err = os.Remove(path) // a crash or a full disk left it, and DuckDB would refuse it
	case err == nil:
		err = inspect(ctx, db, statement+", READ_ONLY)")
	case errors.Is(err, fs.ErrNotExist):
		err = nil
	}
	if err != nil {
		return err
	}
	if _, err := db.ExecContext(ctx, statement+")"); err != nil {
		return err
	}
	version, err := checkSchema(ctx, db)
	if err != nil || version == len(migrations) {
		return err
	}
	_, err = db.ExecContext(ctx, "BEGIN;"+strings.Join(migrations[version:], "")+"COMMIT")
	return err
}

// inspect takes a read-only look, because a writer would fold the write-ahead log into a file that it then refuses.
func inspect(ctx context.Context, db *sql.DB, attachReadOnly string) error {
	if _, err := db.ExecContext(ctx, attachReadOnly); err != nil {
		return err
	}
	if _, err := checkSchema(ctx, db); err != nil {
		return err
	}
	_, err := db.ExecContext(ctx, "DETACH warehouse")
	return err
}

// checkSchema returns the version of a file that this release can use.
func checkSchema(ctx context.Context, db *sql.DB) (version int, err error) {
	conn, err := db.Conn(ctx)
	if err != nil {
		return 0, err
	}
	defer conn.Close()
	if version, err = (transaction{ctx, conn}).format(); version > len(migrations) {
		return 0, fmt.Errorf("it was written by a newer release of Jaunt (schema %d, this release knows %d)",
			version, len(migrations))
	}
	return version, err
}

// format is 0 for an empty file.
func (tx transaction) format() (version int, err error) {
	if err = tx.row("SELECT version FROM warehouse.schema_version", &version); err == nil {
		return version, nil
	}
	var tables int
	if tx.row("SELECT count(*) FROM duckdb_tables() WHERE database_name = 'warehouse'", &tables) == nil && tables == 0 {
		return 0, nil
	}
	return 0, fmt.Errorf("it is not a warehouse of Jaunt: %w", err)
}
