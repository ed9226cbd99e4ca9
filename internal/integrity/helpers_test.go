package integrity_test

import (
	"bytes"
	"database/sql"
	"encoding/json"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/jaunt/jaunt/client"
	"github.com/jaunt/jaunt/internal/cli"
	"github.com/jaunt/jaunt/internal/server"
	"github.com/jaunt/jaunt/internal/testkit/apitest"
	"github.com/jaunt/jaunt/internal/testkit/servers"
)

func TestMain(m *testing.M) { servers.Main(m) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func jaunt(t *testing.T, args ...string) (status int, stdout, stderr string) {
	var out, messages bytes.Buffer
	status = (&cli.Program{Stdout: &out, Stderr: &messages, Check: server.Check}).Run(t.Context(), args)
	return status, out.String(), messages.String()
}

// check runs the command beside the server's folder, whether or not that runs.
func check(t *testing.T, s *apitest.Server, flags ...string) (report client.CheckReport) {
	t.Helper()
	status, stdout, stderr := jaunt(t, append([]string{"check", "--json", "--data", s.Data}, flags...)...)
	if err := json.Unmarshal([]byte(stdout), &report); err != nil || status != int(min(report.Remaining, 1)) {
		t.Fatalf("the check ended with %d: %s%s", status, stdout, stderr)
	}
	return report
}

// finds takes the start of a line "outcome code subject: detail" for each finding, and allows no other.
func finds(t *testing.T, report client.CheckReport, wanted ...string) {
	t.Helper()
	wanted = slices.Clone(wanted)
	for _, f := range report.Findings {
		line := fmt.Sprintf("%s %s %s: %s", f.Outcome, f.Code, f.Subject, f.Detail)
		if at := slices.IndexFunc(wanted, func(start string) bool { return strings.HasPrefix(line, start) }); at >= 0 {
			wanted = slices.Delete(wanted, at, at+1)
		} else {
			t.Errorf("found %s", line)
		}
	}
	for _, line := range wanted {
		t.Errorf("did not find %s", line)
	}
}

type database struct {
	*sql.DB
	t *testing.T
}

func open(t *testing.T, driver, address string) database {
	t.Helper()
	db, err := sql.Open(driver, address)
	must(t, err)
	db.SetMaxOpenConns(1)
	t.Cleanup(func() { db.Close() })
	return database{db, t}
}

// records opens the database at a URL, or without one the server's SQLite file.
func records(t *testing.T, s *apitest.Server, address string) database {
	t.Helper()
	parsed, err := url.Parse(address)
	must(t, err)
	switch password, _ := parsed.User.Password(); parsed.Scheme {
	case "postgres":
		return open(t, "pgx", address)
	case "mysql":
		return open(t, "mysql", fmt.Sprintf("%s:%s@tcp(%s)%s", parsed.User.Username(), password, parsed.Host, parsed.Path))
	}
	return open(t, "sqlite3", filepath.Join(s.Data, "jaunt.db")+"?_busy_timeout=10000")
}

func (db database) run(statements ...string) {
	db.t.Helper()
	for _, statement := range statements {
		if _, err := db.Exec(statement); err != nil {
			db.t.Fatalf("%s: %v", statement, err)
		}
	}
}

// dump returns the sorted rows of some tables or subqueries.
func (db database) dump(sources ...string) (lines []string) {
	db.t.Helper()
	for _, source := range sources {
		rows, err := db.Query("SELECT * FROM " + source)
		must(db.t, err)
		columns, err := rows.Columns()
		must(db.t, err)
		values, targets := make([]string, len(columns)), make([]any, len(columns))
		for i := range values {
			targets[i] = &values[i]
		}
		for rows.Next() {
			must(db.t, rows.Scan(targets...))
			lines = append(lines, fmt.Sprintf("%.12s %q", source, values))
		}
		must(db.t, rows.Err())
		must(db.t, rows.Close())
	}
	slices.Sort(lines)
	return lines
}

func same(t *testing.T, before, after []string) {
	t.Helper()
	for _, line := range slices.Concat(before, after) {
		if was, is := slices.Contains(before, line), slices.Contains(after, line); was != is {
			t.Errorf("the row %s was there: %t, and is there: %t", line, was, is)
		}
	}
}

func succeed(t *testing.T, s *apitest.Server, route, body string) (id int64) {
	t.Helper()
	answer := s.Call(t, route, body)
	if answer.Status/100 != 2 {
		t.Error(answer)
	}
	var made struct{ ID int64 }
	_ = json.Unmarshal([]byte(answer.Body), &made) // Not every answer has an ID.
	return made.ID
}
