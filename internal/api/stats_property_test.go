package api_test

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/jaunt/jaunt/internal/click"
	"github.com/jaunt/jaunt/internal/domain"
	"github.com/jaunt/jaunt/internal/testkit/apitest"
	"github.com/jaunt/jaunt/internal/warehouse"
)

type statsRow struct {
	Key              string
	Clicks, Visitors int64
}

type figures struct {
	apitest.Totals
	Rows []statsRow
}

type report struct {
	figures
	NextCursor string `json:"next_cursor"`
	Archived   *struct {
		Before   time.Time
		Complete bool
		Detail   string
	}
	Previous *struct {
		From, To string
		figures
	}
}

type planted struct {
	at               time.Time
	link             apitest.Link
	visitor, address uint64
	bot              bool
	texts            map[string]string
}

// inWarehouse does the work while the server is stopped.
func inWarehouse(t *testing.T, s *apitest.Server, work func(*warehouse.DuckDB) error) {
	t.Helper()
	s.Stop()
	d, err := warehouse.OpenDuckDB(t.Context(), warehouse.DuckDBOptions{Path: filepath.Join(s.Data, "clicks.duckdb")})
	if err == nil {
		err = errors.Join(work(d), d.Close())
	}
	if err != nil {
		t.Fatal(err)
	}
}

// plant gives each call a journal of its own, and numbers its texts afresh. A link on two.example is on the second domain.
func plant(t *testing.T, s *apitest.Server, clicks []planted) {
	t.Helper()
	batch := click.Batch{Journal: uuid.NewString(), Texts: []string{""}, To: uint64(len(clicks))}
	for i, c := range clicks {
		row := click.Row{
			Offset: uint64(i), At: c.at.UnixMicro(), LinkID: c.link.ID, SpaceID: c.link.Space, DomainID: domain.DefaultID,
			VisitorHash: c.visitor, AddressHash: c.address, Bot: c.bot,
		}
		if c.link.Domain == "two.example" {
			row.DomainID++
		}
		for i, column := range click.TextColumns {
			if !slices.Contains(batch.Texts, c.texts[column]) {
				batch.Texts = append(batch.Texts, c.texts[column])
			}
			row.Texts[i] = uint32(slices.Index(batch.Texts, c.texts[column]))
		}
		batch.Rows = append(batch.Rows, row)
	}
	plantBatch(t, s, &batch)
}

func plantBatch(t *testing.T, s *apitest.Server, batch *click.Batch) {
	t.Helper()
	if err := s.Statistics().Warehouse.(click.Warehouse).Append(t.Context(), batch); err != nil {
		t.Fatal(err)
	}
}

// changesOfClocks are those of Berlin, Santiago, Lord Howe, Berlin again, and Havana with New York, and a new year.
var changesOfClocks = []string{"2025-03-30", "2025-09-07", "2025-10-05", "2025-10-26", "2025-11-02", "2025-01-01"}

var zones = []string{
	"UTC", "Europe/Berlin", "Asia/Kathmandu", "America/New_York", "Australia/Lord_Howe", "America/Santiago", "America/Havana",
	"Pacific/Chatham", "Pacific/Kiritimati", "America/St_Johns",
}

var dimensionValues = []string{"", "a", "B", "it's ü"}

func anyOf[T any](random *rand.Rand, choices []T) T { return choices[random.IntN(len(choices))] }

// nearChange is often on a quarter hour, or the last microsecond before one.
func nearChange(random *rand.Rand, change string) time.Time {
	at, _ := time.Parse(time.DateOnly, change)
	at = at.Add(time.Duration(random.IntN(4*96)-2*96) * 15 * time.Minute)
	return at.Add(anyOf(random, []time.Duration{0, -time.Microsecond, time.Duration(random.IntN(900e6)) * time.Microsecond}))
}

// naiveQuery judges each click by itself, by what a clock in the zone shows.
type naiveQuery struct {
	url.Values
	zone *time.Location
}

func randomQuery(random *rand.Rand, links []apitest.Link) naiveQuery {
	zone, _ := time.LoadLocation(anyOf(random, zones))
	q := naiveQuery{url.Values{"tz": {zone.String()}}, zone}
	switch l := anyOf(random, links); random.IntN(8) {
	case 0:
		q.Set("code", l.Code)
		q.Set("domain", l.Domain)
	case 1:
		q.Set("domain", l.Domain)
	case 2:
		q.Set("tag", anyOf(random, []string{"even", "odd"}))
	case 3:
		q.Set("external_id", l.ExternalID)
	}
	for _, i := range random.Perm(len(click.Dimensions))[:random.IntN(3)] {
		if value := anyOf(random, dimensionValues); value != "" {
			q.Set(string(click.Dimensions[i]), value)
		} else {
			q.Set("unknown", strings.TrimPrefix(q.Get("unknown")+","+string(click.Dimensions[i]), ","))
		}
	}
	by := anyOf(random, []string{"hour", "hour", "day", "day", "month", "link", "domain", string(anyOf(random, click.Dimensions)), ""})
	q.Set("group_by", by)
	change := anyOf(random, changesOfClocks)
	ends := []time.Time{nearChange(random, change), nearChange(random, change)}
	if by != "hour" {
		ends[1] = nearChange(random, anyOf(random, changesOfClocks))
	}
	slices.SortFunc(ends, time.Time.Compare)
	layout := anyOf(random, []string{time.DateOnly, time.RFC3339Nano})
	for i, side := range []string{"from", "to"} {
		if periodLayouts[by] != "" || random.IntN(4) > 0 {
			q.Set(side, ends[i].In(zone).Format(layout))
		}
	}
	return q
}

var periodLayouts = map[string]string{"hour": "2006-01-02T15Z07:00", "day": time.DateOnly, "month": "2006-01"}

func (q naiveQuery) covers(at time.Time) bool {
	from, to := q.Get("from"), q.Get("to")
	if len(from) <= len(time.DateOnly) && len(to) <= len(time.DateOnly) {
		date := at.In(q.zone).Format(time.DateOnly)
		return date >= from && (to == "" || date <= to)
	}
	start, _ := time.Parse(time.RFC3339, from)
	end, _ := time.Parse(time.RFC3339, to)
	return !at.Before(start) && (to == "" || at.Before(end))
}

func (q naiveQuery) keyOf(c planted, name string) string {
	switch name {
	case "hour", "day", "month":
		return c.at.In(q.zone).Format(periodLayouts[name])
	case "link", "code":
		return c.link.Code
	case "domain":
		return c.link.Domain
	case "tag":
		return c.link.Tags[0]
	case "external_id":
		return c.link.ExternalID
	}
	return c.texts[name]
}

func (q naiveQuery) selects(c planted) bool {
	for name := range q.Values {
		if !slices.Contains([]string{"tz", "from", "to", "group_by", "unknown"}, name) && q.keyOf(c, name) != q.Get(name) {
			return false
		}
	}
	return q.covers(c.at) && !slices.ContainsFunc(strings.Split(q.Get("unknown"), ","), func(name string) bool { return c.texts[name] != "" })
}

func (q naiveQuery) count(clicks []planted) (want figures) {
	by := q.Get("group_by")
	visitors, addresses, byKey := map[uint64]bool{}, map[uint64]bool{}, map[string][]uint64{}
	for _, c := range clicks {
		if !q.selects(c) {
			continue
		} else if c.bot {
			want.Bots++
			continue
		}
		want.Clicks++
		visitors[c.visitor], addresses[c.address] = true, true
		byKey[q.keyOf(c, by)] = append(byKey[q.keyOf(c, by)], c.visitor)
	}
	want.Visitors, want.Addresses = int64(len(visitors)), int64(len(addresses))
	keys := slices.SortedFunc(maps.Keys(byKey), func(a, b string) int { return cmp.Or(len(byKey[b])-len(byKey[a]), strings.Compare(a, b)) })
	if periodLayouts[by] != "" || by == "" {
		keys = q.periods(by)
	}
	for _, key := range keys {
		distinct := slices.Compact(slices.Sorted(slices.Values(byKey[key])))
		want.Rows = append(want.Rows, statsRow{key, int64(len(byKey[key])), int64(len(distinct))})
	}
	return want
}

// periods looks at the clock at the start of the range, and at every quarter hour in it.
func (q naiveQuery) periods(by string) (keys []string) {
	if by == "" {
		return nil
	}
	look := func(at time.Time) {
		if q.covers(at) {
			keys = append(keys, q.keyOf(planted{at: at}, by))
		}
	}
	if from, err := time.Parse(time.RFC3339, q.Get("from")); err == nil {
		look(from)
	}
	first, _ := time.Parse(time.DateOnly, q.Get("from")[:len(time.DateOnly)])
	last, _ := time.Parse(time.DateOnly, q.Get("to")[:len(time.DateOnly)])
	for at := first.AddDate(0, 0, -1); at.Before(last.AddDate(0, 0, 2)); at = at.Add(15 * time.Minute) {
		look(at)
	}
	return slices.Compact(keys)
}

// ask joins pages of three rows, and drops the minutes of an hour's key.
func (q naiveQuery) ask(t *testing.T, s *apitest.Server) (got figures) {
	for cursor, more := "", true; more; more = cursor != "" {
		page := apitest.Read[report](t, s, "/stats?limit=3&cursor="+cursor+"&"+q.Encode())
		got.Totals, got.Rows, cursor = page.Totals, append(got.Rows, page.Rows...), page.NextCursor
	}
	for i := range got.Rows {
		if at, err := time.Parse(time.RFC3339, got.Rows[i].Key); err == nil {
			got.Rows[i].Key = at.Format(periodLayouts["hour"])
		}
	}
	return got
}

func TestStatisticsAgreeWithANaiveCount(t *testing.T) {
	t.Parallel()
	apitest.EachWarehouse(t, func(t *testing.T, s *apitest.Server) {
		random := rand.New(rand.NewPCG(4, 545))
		var links []apitest.Link
		for i := range 8 {
			links = append(links, s.Create(t, `{"url": %s, "code": %s, "domain": %s, "tags": [%s], "external_id": %s}`, site, fmt.Sprint("l", i),
				[]string{"one.example", "two.example"}[i/5], []string{"even", "odd"}[i%2], fmt.Sprint("user-", i%3)))
		}
		stranger := s.Create(t, `{"url": %s, "space": %s}`, site, s.Register(t, `{"handle": "other"}`).Handle)
		clicks := make([]planted, 3000)
		for i := range clicks {
			person := random.Uint64N(300)
			clicks[i] = planted{
				at: nearChange(random, anyOf(random, changesOfClocks)), link: anyOf(random, links), bot: random.IntN(10) == 0,
				visitor: person * 0x2545f4914f6cdd1d, address: person / 3 * 0x2545f4914f6cdd1d, texts: map[string]string{},
			}
			for _, dimension := range click.Dimensions {
				clicks[i].texts[string(dimension)] = anyOf(random, dimensionValues)
			}
		}
		plant(t, s, clicks[:1000])
		plant(t, s, append([]planted{{at: clicks[0].at, link: stranger}}, clicks[1000:]...))

		withClicks := 0
		for i := 0; i < 250 && !t.Failed(); i++ {
			q := randomQuery(random, links)
			want := q.count(clicks)
			if equal(t, q.Encode(), q.ask(t, s), want); want.Clicks > 0 {
				withClicks++
			}
			if q.Del("group_by"); i%10 == 0 {
				equal(t, "single clicks of "+q.Encode(), len(apitest.All[struct{}](t, s, "/clicks?limit=200&"+q.Encode())), int(want.Clicks))
			}
		}
		if withClicks < 200 {
			t.Errorf("only %d queries selected any click", withClicks)
		}
	}, withBaseURL("https://one.example"), withDomains("two.example"))
}
