package test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jaunt/jaunt/internal/config"
	"github.com/jaunt/jaunt/internal/testkit"
	"github.com/jaunt/jaunt/internal/testkit/process"
	"github.com/jaunt/jaunt/internal/testkit/servers"
)

// migrate returns the rows of each table, or else what the command said about its failure.
func migrate(t *testing.T, args ...string) (rows map[string]int64, failure string) {
	t.Helper()
	dependOnSource(t)
	command, err := process.Command(append([]string{"migrate", "--json"}, args...)...)
	check(t, err)
	var said strings.Builder
	command.Stderr = &said
	output, err := command.Output()
	if err != nil {
		return nil, said.String()
	}
	var report struct{ Rows map[string]int64 }
	check(t, json.Unmarshal(output, &report))
	return report.Rows, ""
}

func refusesToMigrate(t *testing.T, want string, args ...string) {
	t.Helper()
	if rows, failure := migrate(t, args...); !strings.Contains(failure, want) {
		t.Errorf("got %v and %q, want a failure about %q", rows, failure, want)
	}
}

func refusesToServe(t *testing.T, want string, o process.Options) {
	t.Helper()
	server, err := process.Start(t.Context(), o)
	if err == nil {
		server.Kill()
	}
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("a start gave %v, want a failure about %q", err, want)
	}
}

func TestAReleasedFolderMovesToAClustersEngines(t *testing.T) {
	t.Parallel()
	servers.EachShared(t, func(t *testing.T, database string) {
		warehouse, folder := servers.NewWarehouse(t), unpackReleased(t, "format-3.tar.gz")
		data := filepath.Join(folder, "data")
		refusesToServe(t, "jaunt migrate", process.Options{Data: data, OwnKey: true, Args: []string{"--warehouse", warehouse}})
		rows, failure := migrate(t, "--data", data, "--database", database, "--warehouse", warehouse)
		if rows["links"] == 0 || rows["clicks"] == 0 {
			t.Fatalf("copied %v: %s", rows, failure)
		}
		refusesToServe(t, "was used with --warehouse", process.Options{Data: data, OwnKey: true, Args: []string{"--database", database}})
		s := serveReleased(t, folder, asReleased, func(s *config.Settings) { s.Database, s.Warehouse = database, warehouse })
		usePlainLinks(t, s)
		useSmartLinks(t, s)
		s.Stop()
		refusesToServe(t, "used with another database", process.Options{Data: data, OwnKey: true})
		if rows, failure := migrate(t, "--data", data, "--database", database, "--warehouse", warehouse); len(rows) > 0 || failure != "" {
			t.Errorf("a second run copied %v: %s", rows, failure)
		}
	})
}

func TestAnInterruptedMigrationGoesOn(t *testing.T) {
	t.Parallel()
	testkit.Slow(t)
	servers.EachShared(t, func(t *testing.T, database string) {
		old := start(t, process.Options{})
		drafts := make([]process.Draft, 1000)
		for i := range drafts {
			drafts[i].URL = "https://example.com/ü?'"
		}
		var links []process.Link
		for range 5 {
			made, err := old.CreateAll("", drafts)
			check(t, err)
			links = append(links, made...)
		}
		clickTimes(t, old, links[0], 0, 3)
		args := []string{"--data", old.Data, "--database", database}
		refusesToMigrate(t, "in use by another Jaunt process", args...)
		refusesToMigrate(t, "no data folder", "--data", filepath.Join(old.Data, "typo"), "--database", database)
		check(t, old.Stop())

		// Each try gets one commit further, until some of the codes are there.
		network := servers.NewProxy(t, database)
		refusesToMigrate(t, "not the one that this data folder was used with", "--data", withoutRecords(t, usedFolder(t)), "--database", database)
		for failure := ""; !strings.Contains(failure, "the table codes"); {
			network.LoseNextCommit(servers.Loss{Commits: true})
			if _, failure = migrate(t, "--data", old.Data, "--database", network.URL); !strings.Contains(failure, "copy the table") {
				t.Fatalf("a lost commit gave %q", failure)
			}
		}
		refusesToServe(t, "unfinished copy", process.Options{Args: []string{"--database", database}})

		// The old server may still run in between.
		old = start(t, old.Options)
		links = append(links, create(t, old, "https://example.com/late"))
		check(t, old.Stop())
		if rows, failure := migrate(t, args...); rows["codes"] != int64(len(links)) {
			t.Fatalf("copied %v: %s", rows, failure)
		}

		refusesToServe(t, "used with another database", old.Options)
		old.Args = []string{"--database", database}
		node := start(t, old.Options)
		for _, link := range []process.Link{links[1], links[4999], links[5000], create(t, node, "https://example.com/new")} {
			check(t, node.CheckRedirect(link.Code, link.URL))
		}
		wantClicks(t, node, links[0].Code, 3)

		refusesToMigrate(t, "holds an installation already", "--data", usedFolder(t), "--database", database)
	})
}

func TestACopyThatWasGivenUpIsNeverFinished(t *testing.T) {
	onPostgres(t, func(t *testing.T, database string) {
		old, network := start(t, process.Options{}), servers.NewProxy(t, servers.PostgresDatabase(t))
		check(t, old.Stop())
		refusesToMigrate(t, "not the one", "--data", withoutRecords(t, usedFolder(t)), "--database", network.URL)
		network.LoseNextCommit(servers.Loss{Commits: true})
		refusesToMigrate(t, "copy the table", "--data", old.Data, "--database", network.URL)
		if _, failure := migrate(t, "--data", old.Data, "--database", database); failure != "" {
			t.Fatal(failure)
		}
		refusesToMigrate(t, "given up", "--data", old.Data, "--database", network.URL)
	})
}

// usedFolder returns the data folder of a server that has stopped.
func usedFolder(t *testing.T) string {
	t.Helper()
	server := start(t, process.Options{})
	check(t, server.Stop())
	return server.Data
}

func withoutRecords(t *testing.T, data string) string {
	t.Helper()
	check(t, os.Remove(filepath.Join(data, "jaunt.db")))
	return data
}
