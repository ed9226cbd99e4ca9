package store_test

import (
	"fmt"
	"log/slog"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/jaunt/jaunt/internal/store"
	"github.com/jaunt/jaunt/internal/store/storetest"
	"github.com/jaunt/jaunt/internal/testkit"
	"github.com/jaunt/jaunt/internal/testkit/servers"
)

func TestReplicasNeedAPrimaryOfTheirEngine(t *testing.T) {
	for primary, mention := range map[string]string{"": "SQLite has no replicas", "mysql://127.0.0.1/jaunt": "engine is not that of --database"} {
		_, err := store.Open(t.Context(), store.Options{
			URL: primary, Path: filepath.Join(t.TempDir(), "jaunt.db"), ReplicasURL: "postgres://jaunt:sesame@127.0.0.1/jaunt",
		})
		if err == nil || !strings.Contains(err.Error(), mention) || strings.Contains(err.Error(), "sesame") {
			t.Errorf("got %v, want a mention of %q", err, mention)
		}
	}
}

// A second database stands in for the replica, so that the test decides which commits it claims to have.
func TestAReplicaAnswersOnlyForWhatItHasProved(t *testing.T) {
	t.Parallel()
	servers.EachShared(t, func(t *testing.T, primary string) {
		t.Parallel()
		if servers.IsSharded(primary) {
			t.Skip("a sharded database takes no replicas")
		}
		second := servers.Beside(t, primary)
		network, author, copied := servers.NewProxy(t, second), storetest.At(t, primary).Open(t), storetest.At(t, second).Open(t)
		check(t, author.Write(t.Context(), adding(sample(1))))
		check(t, copied.Write(t.Context(), adding(sample(2))))
		check(t, copied.Exec(fmt.Sprintf("INSERT INTO lanes (id, head, commits, clock, written_at) VALUES (%d, 0, 0, 0, 0)", author.Lane())))
		claim := func(commits int) {
			check(t, copied.Exec(fmt.Sprintf("UPDATE lanes SET commits = %d WHERE id = %d", commits, author.Lane())))
		}
		s, err := store.Open(t.Context(), store.Options{URL: primary, ReplicasURL: network.URL, Log: slog.New(slog.DiscardHandler)})
		check(t, err)
		defer s.Close()
		routesFromCopy := func() bool { return len(must(s.RoutesAsHeard(t.Context(), 1, "c2"))) > 0 }
		codesFromCopy := func() (found bool) {
			check(t, s.EachCode(t.Context(), func(_ int64, folded string) { found = found || folded == "c2" }))
			return found
		}
		wantUnused := func(when string, fromCopy func() bool) {
			t.Helper()
			if fromCopy() {
				t.Errorf("the replica was used %s", when)
			}
		}

		claim(1)
		time.Sleep(time.Second)
		wantUnused("without a commit that the node made for its proof", routesFromCopy)
		claim(0)
		check(t, copied.Exec(fmt.Sprintf("INSERT INTO lanes (id, head, commits, clock, written_at) VALUES (%d, 0, 1000, 0, 0)", s.Lane())))
		time.Sleep(time.Second)
		wantUnused("without a commit from before the start", routesFromCopy)
		claim(1)
		testkit.Until(t, "the replica gives routes", routesFromCopy)

		check(t, author.Write(t.Context(), adding(sample(3))))
		check(t, s.CatchUp()())
		wantUnused("for a filter that would lack a code", codesFromCopy)
		claim(2)
		testkit.Until(t, "the replica gives codes", codesFromCopy)

		network.Cut()
		claim(1)
		network.Restore()
		wantUnused("after it restarted from an earlier state", routesFromCopy)
		claim(2)
		testkit.Until(t, "the replica gives routes again", routesFromCopy)

		// A change that cannot be read may have concerned any code.
		check(t, author.Exec("UPDATE lanes SET head = head + 1, commits = commits + 1"))
		check(t, s.CatchUp()())
		wantUnused("after a gap in the feed", routesFromCopy)
	})
}
