package simulation

import (
	"database/sql"
	"slices"
	"strings"
	"testing"

	"github.com/jaunt/jaunt/internal/merge"
	"github.com/jaunt/jaunt/internal/merge/mergetest"
	"github.com/jaunt/jaunt/internal/region"
)

// derived are the tables that each region works out for itself, and that must agree all the same.
var derived = []string{"names", "sign_in_emails", "space_standings", "link_tags", "link_digests", "link_marks"}

// site is a region, with a view of its file that owes nothing to the store or to package merge.
type site struct {
	*mergetest.Region
	db *sql.DB
	// The first query lists the tables that have rows.
	used       *sql.Stmt
	read, wipe map[string]*sql.Stmt
}

func openSite(t *testing.T, id region.ID) *site {
	s := &site{Region: mergetest.Open(t, id, ""), read: map[string]*sql.Stmt{}, wipe: map[string]*sql.Stmt{}}
	var err error
	s.db, err = sql.Open("sqlite3", "file:"+s.Path+"?_synchronous=OFF&_busy_timeout=10000")
	mergetest.Check(t, err)
	s.db.SetMaxOpenConns(1)
	t.Cleanup(func() { s.db.Close() })
	prepare := func(query string) *sql.Stmt {
		statement, err := s.db.Prepare(query)
		mergetest.Check(t, err)
		return statement
	}
	var used []string
	for _, table := range texts(t, prepare("SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT IN ('schema_versions', 'sqlite_sequence')")) {
		columns := texts(t, prepare("SELECT '''' || name || '='' || \"' || name || '\"' FROM pragma_table_info('"+table+"')"))
		s.read[table] = prepare("SELECT " + strings.Join(columns, " || char(31) || ") + " FROM " + table)
		s.wipe[table] = prepare("DELETE FROM " + table)
		used = append(used, "SELECT '"+table+"' WHERE EXISTS (SELECT 1 FROM "+table+")")
	}
	s.used = prepare(strings.Join(used, " UNION ALL "))
	return s
}

func texts(t *testing.T, query *sql.Stmt) (found []string) {
	rows, err := query.Query()
	mergetest.Check(t, err)
	defer rows.Close()
	for rows.Next() {
		var text string
		mergetest.Check(t, rows.Scan(&text))
		found = append(found, text)
	}
	mergetest.Check(t, rows.Err())
	return found
}

// empty saves opening a new database for each seed, which would cost more than the seed.
func (s *site) empty(t *testing.T) {
	mergetest.Check(t, s.Stop())
	s.News()
	used := texts(t, s.used)
	tx, err := s.db.Begin()
	mergetest.Check(t, err)
	for _, table := range used {
		_, err := tx.Stmt(s.wipe[table]).Exec()
		mergetest.Check(t, err)
	}
	mergetest.Check(t, tx.Commit())
}

// dump returns the tables that regions share, and the text of those and of the others that an erasure must clear.
func (s *site) dump(t *testing.T) (tables mergetest.Tables, lines []string) {
	tables = mergetest.Tables{}
	for _, table := range texts(t, s.used) {
		compared := merge.Replicates(table) || slices.Contains(derived, table)
		if !compared && !slices.Contains([]string{"region_records", "region_parked", "link_revisions"}, table) {
			continue
		}
		for _, line := range texts(t, s.read[table]) {
			if lines = append(lines, table+" "+line); !compared {
				continue
			}
			row := mergetest.Row{}
			for field := range strings.SplitSeq(line, "\x1f") {
				if column, value, _ := strings.Cut(field, "="); value != "" && value != "0" {
					row[column] = value
				}
			}
			tables[table] = append(tables[table], row)
		}
	}
	return tables, lines
}
