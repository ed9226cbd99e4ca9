package store_test

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/jaunt/jaunt/internal/store"
	"github.com/jaunt/jaunt/internal/store/storetest"
	"github.com/jaunt/jaunt/internal/testkit/servers"
)

func addingRange(first, count int64) func(*store.Tx) error {
	return func(tx *store.Tx) error {
		for id := range count {
			add(tx, sample(first+id))
		}
		return nil
	}
}

func administer(t *testing.T, server *servers.Server, statement string) {
	t.Helper()
	_, err := server.Admin().Exec(statement)
	check(t, err)
}

func TestEachReadOfARedirectTouchesOneShard(t *testing.T) {
	servers.OnShards(t, func(t *testing.T, sharded *servers.Sharded) {
		database := must(sharded.NewDatabase())
		s := storetest.At(t, database).Open(t)
		const count = 40
		check(t, s.Write(t.Context(), addingRange(1, count)))
		for _, table := range []string{"codes", "links"} {
			if rows := must(sharded.RowsPerShard(database, table)); slices.Contains(rows, 0) || rows[0]+rows[1] != count {
				t.Fatalf("the shards have %v rows of %s", rows, table)
			}
		}
		for _, shard := range sharded.Shards {
			administer(t, shard, "SET GLOBAL log_output = 'TABLE', GLOBAL general_log = 1")
			defer administer(t, shard, "SET GLOBAL general_log = 0")
		}
		logged := func(table string) (reads int) {
			for _, shard := range sharded.Shards {
				var own int
				pattern := fmt.Sprintf("select %%`%s`.`%s`%%", must(url.Parse(database)).Path[1:], table)
				check(t, shard.Admin().QueryRow("SELECT COUNT(*) FROM mysql.general_log WHERE user_host LIKE 'sharded%' AND argument LIKE ?", pattern).Scan(&own))
				reads += own
			}
			return reads
		}
		for id := 1; id <= count; id++ {
			if routes := must(s.RoutesAsHeard(t.Context(), 1, fmt.Sprint("c", id))); len(routes) != 1 {
				t.Fatalf("link %d has the routes %+v", id, routes)
			}
			if codes, links := logged("codes"), logged("links"); codes != id || links != id {
				t.Fatalf("for %d redirects the shards logged %d reads of codes and %d of links", id, codes, links)
			}
		}
	})
}

func TestAnyTextSurvivesTheWayToAShard(t *testing.T) {
	servers.OnShards(t, func(t *testing.T, sharded *servers.Sharded) {
		s := storetest.At(t, must(sharded.NewDatabase())).Open(t)
		every := make([]rune, 256)
		for i := range every {
			every[i] = rune(i)
		}
		for id, text := range []string{string(every), "é", "É", "e", "e ", "e\x00", "😀", `\'%_`} {
			l := sample(int64(id + 1))
			l.Code, l.Title = text, text
			check(t, s.Write(t.Context(), adding(l)))
			if got, _, err := s.LinkByCode(t.Context(), 1, text); got.ID != l.ID || got.Title != text {
				t.Errorf("%q gave link %d with the title %q, and %v", text, got.ID, got.Title, err)
			}
		}
		if routes, err := s.Routes(t.Context(), 1, "\xff\xc3"); err != nil || len(routes) > 0 {
			t.Errorf("a code that is no text gave %v, %v", routes, err)
		}
	})
}

func TestADeadlockAcrossShardsEnds(t *testing.T) {
	servers.OnShards(t, func(t *testing.T, sharded *servers.Sharded) {
		database := must(sharded.NewDatabase())
		db := storetest.At(t, database)
		stores := []*store.Store{db.Open(t), db.Open(t)}
		check(t, stores[0].Write(t.Context(), addingRange(1, 2)))
		if rows := must(sharded.RowsPerShard(database, "links")); rows[0] != 1 {
			t.Fatalf("the two links must be on two shards, not %v", rows)
		}
		var locked, running sync.WaitGroup
		locked.Add(len(stores))
		for i, s := range stores {
			meet := sync.OnceFunc(func() {
				locked.Done()
				locked.Wait()
			})
			running.Go(func() {
				err := s.Write(t.Context(), func(tx *store.Tx) error {
					for _, id := range []int64{int64(1 + i), int64(2 - i)} {
						l, _ := tx.Link(id)
						meet()
						l.Title += "+"
						tx.ReplaceLink(l)
					}
					return nil
				})
				if err != nil {
					t.Error(err)
				}
			})
		}
		running.Wait()
		for _, code := range []string{"c1", "c2"} {
			if l, _, err := stores[0].LinkByCode(t.Context(), 1, code); l.Title != "++" {
				t.Errorf("after two edits %s has the title %q, and %v", code, l.Title, err)
			}
		}
	})
}

func TestUnsafeShardsStopTheStart(t *testing.T) {
	servers.OnShards(t, func(t *testing.T, sharded *servers.Sharded) {
		database := must(sharded.NewDatabase())
		refused := func(database, cause string) {
			t.Helper()
			if _, err := storetest.At(t, database).TryOpen(t); err == nil || !strings.Contains(err.Error(), cause) {
				t.Errorf("wanted a refusal for %q, got %v", cause, err)
			}
		}
		refused(database+"?spider_internal_xa=0", "remove spider_internal_xa")
		refused(servers.JoinHosts(database, database), "takes one host")
		for _, c := range []struct {
			server              *servers.Server
			breaks, mends, says string
		}{
			{sharded.Shards[1], "SET GLOBAL innodb_flush_log_at_trx_commit = 2", "SET GLOBAL innodb_flush_log_at_trx_commit = 1", "shard 2: set innodb_flush_log"},
			{sharded.Shards[0], "SET GLOBAL innodb_lock_wait_timeout = 50", "SET GLOBAL innodb_lock_wait_timeout = 2", "shard 1: set innodb_lock_wait"},
			{sharded.Node, "SET GLOBAL aria_group_commit = soft", "SET GLOBAL aria_group_commit = none", "aria_group_commit"},
			{sharded.Node, "REVOKE PROCESS ON *.* FROM sharded", "GRANT PROCESS ON *.* TO sharded", "PROCESS"},
		} {
			administer(t, c.server, c.breaks)
			refused(database, c.says)
			administer(t, c.server, c.mends)
		}

		fewer, _, err := store.ShardScripts(database, []string{strings.Replace(database, sharded.Node.Address(), sharded.Shards[1].Address(), 1)})
		check(t, err)
		if err := sharded.Node.RunScript(fewer); err == nil || !strings.Contains(err.Error(), "another_number_of_shards") {
			t.Errorf("a script for another number of shards gave %v", err)
		}
		check(t, storetest.At(t, database).Open(t).Write(t.Context(), addingRange(1, 20)))
	})
}

func TestShardScriptsRefuseBadAddresses(t *testing.T) {
	const node = "mysql://u:secret@spider/jaunt"
	for shard, cause := range map[string]string{
		"postgres://u:secret@a/jaunt":                             "give one server",
		"mysql://u:secret@a,b/jaunt":                              "give one server",
		"mysql://u:secret@a/x%60y":                                "database's name",
		"mysql://u@a/jaunt":                                       "password",
		"mysql://u:secret%0A@a/jaunt":                             "password",
		"mysql://u:secret" + strings.Repeat("x", 59) + "@a/jaunt": "password",
		"mysql://u:secret@SPIDER:3306/other":                      "is the Spider node",
		"mysql://u:secret@first:3307/jaunt":                       "named twice",
	} {
		_, _, err := store.ShardScripts(node, []string{"mysql://u:secret@first/jaunt", shard})
		if err == nil || !strings.Contains(err.Error(), cause) || strings.Contains(err.Error(), "secret") {
			t.Errorf("%s gave %v", shard, err)
		}
	}
}
