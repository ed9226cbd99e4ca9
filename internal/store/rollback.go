package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/jaunt/jaunt/internal/datadir"
	"github.com/jaunt/jaunt/internal/install"
)

// The functions of this file work on SQLite files without migrating them, so they use only what the first format has.

// Difference is how a table has moved on since a copy was taken.
type Difference struct {
	Table string
	// Changed counts the copy's rows that have been changed or removed.
	Added, Changed int64
}

// Comparison sets an SQLite file against an older copy of it.
type Comparison struct {
	Tables []Difference
	// CustomCodes are those that only the newer file has.
	CustomCodes int64
	// InRegions says that the newer file is a region's.
	InRegions bool
}

var comparedTables = []string{"links", "domains", "accounts", "spaces", "members", "api_keys", "names"}

// CompareFiles changes neither file.
func CompareFiles(ctx context.Context, newer, older string) (c Comparison, err error) {
	newerAddress, tidyNewer := readOnly(newer)
	defer tidyNewer()
	olderAddress, tidyOlder := readOnly(older)
	defer tidyOlder()
	err = withFile(newerAddress, func(db *sql.DB) (err error) {
		if _, err := db.ExecContext(ctx, "ATTACH ? AS older", olderAddress); err != nil {
			return err
		}
		if c.InRegions, err = isRegion(ctx, db); err != nil {
			return err
		}
		if err := checkSameInstallation(ctx, db); err != nil {
			return err
		}
		for _, t := range firstTables() {
			var columns []string
			for _, column := range t.columns {
				columns = append(columns, column.name)
			}
			newer, older := placesOf(ctx, db, "main", t.name), placesOf(ctx, db, "older", t.name)
			added := unmatched(newer, older, t.primaryKey)
			switch {
			case t.name == "codes":
				err = db.QueryRowContext(ctx, added+" AND a.custom <> 0").Scan(&c.CustomCodes)
			case slices.Contains(comparedTables, t.name):
				d := Difference{Table: t.name}
				err = db.QueryRowContext(ctx, "SELECT ("+added+"), ("+unmatched(older, newer, columns)+")").Scan(&d.Added, &d.Changed)
				c.Tables = append(c.Tables, d)
			}
			if err != nil {
				return fmt.Errorf("compare the table %s: %w", t.name, err)
			}
		}
		return nil
	})
	return c, err
}

// placesOf names the tables of a file in which a table's rows may lie.
func placesOf(ctx context.Context, db *sql.DB, file, table string) []string {
	places, cold := []string{file + "." + table}, file+"."+coldLinks
	if table != hotLinks {
		return places
	}
	// Only an older format lacks the table, and any other failure shows in the comparison too.
	if _, err := db.ExecContext(ctx, "SELECT 1 FROM "+cold+" LIMIT 0"); err == nil {
		places = append(places, cold)
	}
	return places
}

// unmatched counts the rows in some tables that have no row with the same values in the others.
func unmatched(in, others, columns []string) string {
	all := "SELECT * FROM " + strings.Join(in, " UNION ALL SELECT * FROM ")
	query := "SELECT count(*) FROM (" + all + ") AS a WHERE true"
	for _, other := range others {
		query += fmt.Sprintf(" AND NOT EXISTS (SELECT 1 FROM %s AS b WHERE (b.%s) = (a.%s))", other, strings.Join(columns, ", b."), strings.Join(columns, ", a."))
	}
	return query
}

// checkSameInstallation notices a file that a start has made in place of the real one, and that has no sequences to carry.
func checkSameInstallation(ctx context.Context, db *sql.DB) error {
	var secrets [2]install.Secrets
	for i, file := range []string{"main", "older"} {
		err := db.QueryRowContext(ctx, "SELECT value FROM "+file+".settings WHERE name = ?", secretsSetting).Scan(asJSON(&secrets[i]))
		if err != nil && !errors.Is(err, sql.ErrNoRows) {
			return err
		}
	}
	if secrets[0].Codes != secrets[1].Codes {
		return errors.New("they are not the ones that were copied, as after jaunt migrate")
	}
	return nil
}

func isRegion(ctx context.Context, db *sql.DB) (is bool, err error) {
	if found, err := hasTable(ctx, db, "region_state"); err != nil || !found {
		return false, err
	}
	err = db.QueryRowContext(ctx, "SELECT count(*) > 0 FROM main.region_state WHERE region <> 0").Scan(&is)
	return is, err
}

// CarrySequences moves each sequence of an older copy past all that the newer file has leased, and adds those that the
// copy lacks. The copy's handed-back segments go, since the newer file may have used them. Afterwards each file is whole
// without a log. It is safe to repeat.
func CarrySequences(ctx context.Context, newer, older string) error {
	const writing = "mode=rw&_synchronous=FULL"
	err := withFile(fileAddress(older, writing), func(db *sql.DB) error {
		if _, err := db.ExecContext(ctx, "ATTACH ? AS newer", fileAddress(newer, "mode=rw")); err != nil {
			return err
		}
		_, err := db.ExecContext(ctx, `
			INSERT INTO main.sequences (name, start_id, step, next_id, created_at, returned)
				SELECT name, start_id, step, next_id, created_at, '' FROM newer.sequences WHERE true
				ON CONFLICT (name) DO UPDATE SET next_id = max(next_id, excluded.next_id);
			UPDATE main.sequences SET returned = '' WHERE returned <> ''`)
		return err
	})
	if err != nil {
		return err
	}
	// The last connection to close folds the log into its file, and says nothing if it cannot.
	for _, path := range []string{older, newer} {
		if log := datadir.Target(path) + "-wal"; datadir.Exists(log) {
			return fmt.Errorf("%s is still there, so the disk is full or another program has the database open", log)
		}
	}
	return nil
}
