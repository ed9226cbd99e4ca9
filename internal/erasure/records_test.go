package erasure_test

import (
	"bytes"
	"database/sql"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	_ "github.com/duckdb/duckdb-go/v2"
	_ "github.com/go-sql-driver/mysql"
	_ "github.com/jackc/pgx/v5/stdlib"
	_ "github.com/mattn/go-sqlite3"

	"github.com/jaunt/jaunt/internal/testkit/apitest"
)

// records reads a database behind the server's back.
type records struct {
	*sql.DB
	t          *testing.T
	listTables string
}

func open(t *testing.T, driver, address, listTables string) records {
	db, err := sql.Open(driver, address)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	return records{db, t, listTables}
}

func openRecords(t *testing.T, s *apitest.Server, database string) records {
	const inSchema = "SELECT table_name FROM information_schema.tables WHERE table_schema = "
	switch at, _ := url.Parse(database); at.Scheme {
	case "postgres":
		return open(t, "pgx", database, inSchema+"current_schema()")
	case "mysql":
		password, _ := at.User.Password()
		return open(t, "mysql", fmt.Sprintf("%s:%s@tcp(%s)%s", at.User.Username(), password, at.Host, at.Path), inSchema+"DATABASE()")
	}
	return open(t, "sqlite3", filepath.Join(s.Data, "jaunt.db")+"?_busy_timeout=10000", "SELECT name FROM sqlite_schema WHERE type = 'table'")
}

// openWarehouse needs the server stopped, and must be closed before it starts again.
func openWarehouse(t *testing.T, s *apitest.Server) records {
	return open(t, "duckdb", filepath.Join(s.Data, "clicks.duckdb"), "SELECT table_name FROM duckdb_tables()")
}

// cells returns every value that a query gives.
func (r records) cells(query string) (cells []string) {
	r.t.Helper()
	rows, err := r.QueryContext(r.t.Context(), query)
	if err != nil {
		r.t.Fatal(query, err)
	}
	defer rows.Close()
	columns, _ := rows.Columns()
	for rows.Next() {
		row := make([]any, len(columns))
		for i := range row {
			row[i] = new(sql.NullString)
		}
		if err := rows.Scan(row...); err != nil {
			r.t.Fatal(query, err)
		}
		for _, cell := range row {
			cells = append(cells, cell.(*sql.NullString).String)
		}
	}
	if err := rows.Err(); err != nil {
		r.t.Fatal(query, err)
	}
	return cells
}

func (r records) count(from string) string {
	r.t.Helper()
	return r.cells("SELECT COUNT(*) FROM " + from)[0]
}

// holding returns the tables in which any value has the text, in any case.
func (r records) holding(text string) (tables []string) {
	r.t.Helper()
	for _, table := range r.cells(r.listTables) {
		if slices.ContainsFunc(r.cells("SELECT * FROM "+table), func(cell string) bool { return has([]byte(cell), text) }) {
			tables = append(tables, table)
		}
	}
	slices.Sort(tables)
	return tables
}

func has(data []byte, text string) bool { return bytes.Contains(bytes.ToLower(data), []byte(text)) }

func filesHolding(t *testing.T, folder, text string) (paths []string) {
	t.Helper()
	err := filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(path)
		if has(data, text) {
			paths = append(paths, path[len(folder)+1:])
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return paths
}

func (r records) awaitNone(from string) {
	r.t.Helper()
	for deadline := time.Now().Add(time.Minute); r.count(from) != "0"; time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			r.t.Fatalf("there are still rows in %s", from)
		}
	}
}

// finishErasures restarts the server with the second passes due, in place of waiting a minute for them.
func (r records) finishErasures(s *apitest.Server) {
	r.t.Helper()
	r.awaitNone("erasures WHERE passes = 0")
	s.Stop()
	r.cells("UPDATE erasures SET due_at = 1 WHERE due_at > 0")
	s.Restart()
	r.awaitNone("erasures WHERE due_at > 0")
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}
