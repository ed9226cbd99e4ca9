package warehouse

import (
	"bytes"
	"fmt"
	"io/fs"
	"math"
	"net/netip"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/jaunt/jaunt/internal/click"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/journal"
)

// sampleRig holds five clicks in space 1, an hour apart, and one in space 2.
func sampleRig(t *testing.T) *rig {
	berlin, google := netip.MustParseAddr("130.149.7.201"), netip.MustParseAddr("8.8.8.8")
	r := newRig(t)
	r.start()
	for i, v := range []click.Visit{
		{
			LinkID: 1, SpaceID: 1, DomainID: 9, Address: berlin, UserAgent: []byte(iPhone), Source: "qr", Variant: "b",
			Referrer: []byte("https://News.example/a?b"), AcceptLanguage: []byte("en;q=0.5,de-DE"),
			Campaign: []byte("utm_source=poster&utm_medium=print&utm_campaign=it%27s+spring"),
		},
		{LinkID: 2, SpaceID: 1, Address: berlin, UserAgent: []byte(firefox)},
		{LinkID: 3, SpaceID: 1, Address: berlin, UserAgent: []byte(firefox)},
		{LinkID: 1, SpaceID: 1, Address: google, UserAgent: []byte(googlebot)},
		{LinkID: 1, SpaceID: 1},
		{LinkID: 4, SpaceID: 2, Address: google, UserAgent: []byte(iPhone), Source: "qr"},
	} {
		v.At = epoch.Add(time.Duration(i) * time.Hour)
		r.Record(0, &v)
	}
	r.flush()
	return r
}

func TestColumns(t *testing.T) {
	r := sampleRig(t)
	want := map[string]string{
		"country": "DE", "device": "mobile", "os": "iOS", "browser": "Safari", "language": "de", "source": "qr",
		"referrer": "news.example", "referrer_url": "https://News.example/a?b", "user_agent": iPhone, "variant": "b",
		"utm_source": "poster", "utm_medium": "print", "utm_campaign": "it's spring",
	}
	for _, name := range click.TextColumns {
		got := selectTexts(t, r.warehouse.DuckDB,
			"SELECT text FROM warehouse.clicks JOIN warehouse.texts ON id = "+name+"_id WHERE domain_id = 9")
		if !slices.Equal(got, []string{want[name]}) {
			t.Errorf("%s: got %q, want %q", name, got, want[name])
		}
	}
	got := selectTexts(t, r.warehouse.DuckDB, `
		SELECT concat_ws(' ', clicked_at, link_id, space_id, bot)
		FROM warehouse.clicks JOIN warehouse.positions USING (journal) WHERE journal_offset < stored_to
		ORDER BY journal_offset`)
	if !slices.Equal(got, []string{
		"2026-01-01 00:00:00 1 1 false", "2026-01-01 01:00:00 2 1 false", "2026-01-01 02:00:00 3 1 false",
		"2026-01-01 03:00:00 1 1 true", "2026-01-01 04:00:00 1 1 true", "2026-01-01 05:00:00 4 2 false",
	}) {
		t.Errorf("got %q", got)
	}
}

func TestTotalsWithEveryFilter(t *testing.T) {
	r := sampleRig(t)
	type dimensions = map[click.Dimension]string
	many := make([]int64, 100_000)
	for i := range many {
		many[i] = int64(3 + i)
	}
	// Each answer is clicks, visitors, addresses and bots.
	for name, c := range map[string]struct {
		filter click.Filter
		want   string
	}{
		"space":            {click.Filter{}, "{3 2 1 2}"},
		"one link":         {click.Filter{LinkIDs: []int64{1}}, "{1 1 1 2}"},
		"links":            {click.Filter{LinkIDs: []int64{2, 3, 3}}, "{2 1 1 0}"},
		"many links":       {click.Filter{LinkIDs: many}, "{1 1 1 0}"},
		"no links":         {click.Filter{LinkIDs: []int64{}}, "{0 0 0 0}"},
		"another's link":   {click.Filter{LinkIDs: []int64{4}}, "{0 0 0 0}"},
		"from, inclusive":  {click.Filter{From: epoch.Add(time.Hour)}, "{2 1 1 2}"},
		"from, just after": {click.Filter{From: epoch.Add(time.Hour + 1)}, "{1 1 1 2}"},
		"to, exclusive":    {click.Filter{To: epoch.Add(time.Hour).In(time.FixedZone("", 20700))}, "{1 1 1 0}"},
		"all of history":   {click.Filter{From: epoch.AddDate(-2024, 0, 0), To: epoch.AddDate(7000, 0, 0)}, "{3 2 1 2}"},
		"unknown country":  {click.Filter{Dimensions: dimensions{click.Country: ""}}, "{0 0 0 1}"},
		"two dimensions":   {click.Filter{Dimensions: dimensions{click.Country: "DE", click.OS: "Windows"}}, "{2 1 1 0}"},
		"another column":   {click.Filter{Dimensions: dimensions{click.Variant: "qr"}}, "{0 0 0 0}"},
		"quotes":           {click.Filter{Dimensions: dimensions{click.Source: "' OR ''='"}}, "{0 0 0 0}"},
		"NUL":              {click.Filter{Dimensions: dimensions{click.Source: "qr\x00x"}}, "{0 0 0 0}"},
	} {
		c.filter.SpaceID = 1
		sum := r.totals(c.filter)
		if got := fmt.Sprintf("{%d %d %d %d}", sum.Clicks, sum.Visitors, sum.Addresses, sum.Bots); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
	for _, bad := range []dimensions{{"bot OR true": ""}, {click.City: "\xff"}} {
		if _, err := r.warehouse.Totals(t.Context(), click.Filter{Dimensions: bad}); !fault.Is(err, fault.Invalid) {
			t.Errorf("%q: got %v", bad, err)
		}
	}
}

func TestOneBadClickNeverLosesItsBatch(t *testing.T) {
	r := newRig(t)
	j, err := journal.Open(journal.Options{Dir: r.options.Dir, MaxBytes: 1 << 20})
	must(t, err)
	j.Append(0, []byte("not a click"))
	must(t, j.Close())

	r.start()
	r.record(3)
	texts := []string{"\xff\xfe\x00", "\xed\xa0\x80", strings.Repeat("\x80€", 1<<18), "https://\xc3/", "%ff%00"}
	for i, text := range texts {
		data := []byte(text)
		r.Record(0, &click.Visit{
			At:     []time.Time{{}, time.UnixMicro(math.MaxInt64), time.UnixMicro(math.MinInt64)}[i%3],
			LinkID: math.MinInt64, SpaceID: 1, Address: netip.MustParseAddr("fe80::1%eth0"), Source: text, Variant: text,
			UserAgent: data, Referrer: data, AcceptLanguage: data, Campaign: []byte("utm_source=" + text),
		})
	}
	r.record(3)
	r.flush()
	if got := r.totals(click.Filter{SpaceID: 1}); got.Clicks+got.Bots != 11 || r.Status().Dropped != 1 {
		t.Errorf("got %+v and %+v", got, r.Status())
	}
	if got := selectTexts(t, r.warehouse.DuckDB, "SELECT count(*) FROM warehouse.texts WHERE text IS NULL"); got[0] != "0" {
		t.Errorf("DuckDB refused %s texts", got[0])
	}
}

func TestAddressesAreInNoStoredByteOnceConsumed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t)
		r.start()
		var forms [][]byte
		for _, text := range []string{"130.149.7.201", "2a01:4f8:c17:b8f3:9d2e:77aa:5c01:e4d9"} {
			v := nthVisit(0)
			v.Address = netip.MustParseAddr(text)
			r.Record(0, &v)
			reversed := v.Address.AsSlice()
			slices.Reverse(reversed)
			forms = append(forms, []byte(text), v.Address.AsSlice(), reversed)
		}
		holders := func() (paths []string) {
			files := os.DirFS(r.dir)
			must(t, fs.WalkDir(files, ".", func(path string, entry fs.DirEntry, err error) error {
				if err != nil || entry.IsDir() {
					return err
				}
				data, err := fs.ReadFile(files, path)
				if slices.ContainsFunc(forms, func(form []byte) bool { return bytes.Contains(data, form) }) {
					paths = append(paths, path)
				}
				return err
			}))
			return paths
		}
		time.Sleep(time.Second)
		if paths := holders(); len(paths) != 1 || !strings.HasPrefix(paths[0], "journal/") {
			t.Errorf("before the counts are saved, addresses are in %q", paths)
		}
		time.Sleep(time.Minute)
		running := holders()
		must(t, r.Close(t.Context()))
		must(t, os.WriteFile(r.dir+"/log", r.log.Bytes(), 0o600))
		r.reopenWarehouse()
		if paths := append(running, holders()...); len(paths) > 0 || r.totals(click.Filter{SpaceID: 1}).Addresses != 2 {
			t.Errorf("addresses are in %q, with %+v", paths, r.totals(click.Filter{SpaceID: 1}))
		}
	})
}
