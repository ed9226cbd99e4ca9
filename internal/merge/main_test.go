package merge_test

import (
	"context"
	"maps"
	"reflect"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/account"
	"github.com/jaunt/jaunt/internal/domain"
	"github.com/jaunt/jaunt/internal/link"
	"github.com/jaunt/jaunt/internal/merge"
	"github.com/jaunt/jaunt/internal/merge/mergetest"
	"github.com/jaunt/jaunt/internal/optional"
	"github.com/jaunt/jaunt/internal/region"
	"github.com/jaunt/jaunt/internal/space"
	"github.com/jaunt/jaunt/internal/testkit/servers"
)

func TestMain(m *testing.M) { servers.Main(m) }

var (
	ctx   = context.Background()
	admin = mergetest.Admin
	check = mergetest.Check
)

// trio is three regions that hear each other only when a test says so. The first two are on the engine under test.
type trio struct {
	*testing.T
	one, two, three *mergetest.Region
}

// inRegions runs the cases one after another on the same regions, since making databases takes most of the time.
func inRegions(t *testing.T, cases ...func(trio)) {
	t.Helper()
	servers.EachIfAsked(t, func(t *testing.T, url string) {
		beside := ""
		if url != "" {
			beside = servers.Beside(t, url)
		}
		w := trio{t, mergetest.Open(t, 1, url), mergetest.Open(t, 2, beside), mergetest.Open(t, 3, "")}
		check(t, w.one.Serve(ctx))
		must(w.one.Replica.Enter(ctx, region.First))
		for _, r := range w.all()[1:] {
			check(t, r.Apply(ctx, w.one))
			for done := false; !done; {
				done = must(r.CopyPage(ctx, w.one))
			}
		}
		w.hear(w.two, w.one)
		w.hear(w.two, w.three)
		w.heal()
		for _, r := range w.all()[1:] {
			if awaited := must(r.Replica.Finish(ctx)); len(awaited) > 0 {
				t.Fatalf("region %d waits for %v", r.ID, awaited)
			}
			check(t, r.Serve(ctx))
		}
		for _, each := range cases {
			t.Run(nameOf(each), func(t *testing.T) { each(trio{t, w.one, w.two, w.three}) })
		}
	})
}

func nameOf(f func(trio)) string {
	name := runtime.FuncForPC(reflect.ValueOf(f).Pointer()).Name()
	return name[strings.LastIndex(name, ".")+1:]
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (w trio) all() []*mergetest.Region { return []*mergetest.Region{w.one, w.two, w.three} }

// later makes the next write later than all before it, wherever they were.
func (w trio) later() {
	now := w.one.Clock.Load() + time.Second.Microseconds()
	for _, r := range w.all() {
		r.Clock.Store(now)
	}
}

func (w trio) hear(r, from *mergetest.Region) {
	w.Helper()
	_, err := r.Hear(ctx, from)
	check(w, err)
}

// heal goes on until every claim is settled.
func (w trio) heal() {
	w.Helper()
	for range 2 {
		check(w, mergetest.Heal(ctx, w.all()...))
	}
	w.later()
}

// agree heals, and returns the tables that all then have.
func (w trio) agree() mergetest.Tables {
	w.Helper()
	w.heal()
	tables, summary := tablesOf(w.one), must(w.one.Summary(ctx, false))
	for _, r := range w.all() {
		if found := tables.Differences(tablesOf(r)); len(found) > 0 {
			w.Fatalf("regions 1 and %d differ:\n%s", r.ID, strings.Join(found, "\n"))
		}
		if own := must(r.Summary(ctx, false)); own.Mended > 0 || len(own.Differences(&summary)) > 0 {
			w.Fatalf("region %d would mend %d rows, and differs in the buckets %v", r.ID, own.Mended, own.Differences(&summary))
		}
	}
	return tables
}

func tablesOf(r *mergetest.Region) (tables mergetest.Tables) {
	must(0, r.Store.WriteRegion(ctx, func(tx merge.Tx) error {
		tables = mergetest.Tables{}
		for _, table := range merge.Tables() {
			for _, stored := range tx.Table(table).After("", true, 10_000) {
				row := mergetest.Row(maps.Clone(stored.Columns))
				row["key"] = stored.Key
				if first, _, _ := strings.Cut(stored.Key, "\t"); table == "name_ids" {
					row["namespace_id"] = first
				} else if row["id"] == "" {
					row["id"] = first
				}
				tables[table] = append(tables[table], row)
			}
		}
		return nil
	}))
	return tables
}

func (w trio) equal(what string, got, want string) {
	w.Helper()
	if got != want {
		w.Errorf("%s is %q, want %q", what, got, want)
	}
}

func newAccount(r *mergetest.Region, username string) int64 {
	return must(r.Accounts.Create(ctx, admin, account.Fields{Username: optional.Of(username)})).ID
}

func register(r *mergetest.Region, handle string, owner int64) (space.Space, error) {
	return r.Spaces.Register(ctx, admin, space.Draft{Owner: optional.Of(owner), Fields: space.Fields{Handle: optional.Of(handle)}})
}

func newSpace(r *mergetest.Region, handle string, owner int64) access.SpaceRef {
	return access.SpaceRef{ID: must(register(r, handle, owner)).ID}
}

func newLink(r *mergetest.Region, in access.SpaceRef, code string) link.Link {
	made, _, err := r.Links.Create(ctx, admin, link.Draft{Space: in, Fields: link.Fields{
		URL: optional.Of("https://example.com/" + code), Code: optional.Of(code),
	}})
	return must(made, err).Link
}

func editLink(r *mergetest.Region, code string, f link.Fields) {
	must(r.Links.Edit(ctx, admin, link.Address{Code: code}, f))
}

func linkAt(r *mergetest.Region, code string) link.Link {
	l, _, err := r.Store.LinkByCode(ctx, domain.DefaultID, code)
	return must(l, err)
}

func provisional(r *mergetest.Region, held merge.Held) bool {
	return must(r.Replica.Provisional(ctx, []merge.Held{held}))[0]
}

func handleIn(r *mergetest.Region, of access.SpaceRef) merge.Held {
	return merge.HeldHandle(must(r.Spaces.Get(ctx, admin, of)))
}
