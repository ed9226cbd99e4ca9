package pull

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/jaunt/jaunt/internal/link"
	"github.com/jaunt/jaunt/internal/optional"
	"github.com/jaunt/jaunt/internal/rule"
	"github.com/jaunt/jaunt/internal/source"
)

func same[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func TestShlink(t *testing.T) {
	const code = "a b/ü%?"
	in := &standIn{folder: "/s", links: []*stored{{
		code: code, domain: "b.example",
		extra: object{
			"title": "Title", "tags": []string{"x", "y"}, "forwardQuery": false, "visitsSummary": object{"total": 3, "bots": 1},
			"meta": object{"validSince": "2024-05-01T02:00:01+02:00", "validUntil": "2024-05-01T00:00:09+00:00", "maxVisits": 10},
		},
		rules: []object{
			{"longUrl": "https://example.com/ios", "conditions": []object{{"type": "device", "matchValue": "ios"}}},
			{"longUrl": "https://example.com/moon", "conditions": []object{{"type": "moon-phase", "matchValue": "full"}}},
		},
		visits: []object{
			{"date": secondOf(2), "referer": "https://r.example/", "userAgent": "UA", "potentialBot": true,
				"visitLocation": object{"countryCode": "DE", "regionName": "Bavaria", "cityName": "Munich"}},
			{"date": secondOf(3), "referer": "", "visitLocation": nil},
			{"date": "yesterday"},
		},
	}, {code: "z", extra: object{"meta": object{"maxVisits": 0}}}}}
	s := connect(t, "shlink", in.start(t)+"/rest/v3/")
	items := mustCollect(t, s)
	if len(items) != 5 || !s.HasClicks() || in.ruleCalls != 1 {
		t.Fatalf("%d items and %d calls for rules", len(items), in.ruleCalls)
	}
	address := source.Address{Host: "b.example", Code: code}
	same(t, *items[0].Link, source.Link{
		Address: address, CreatedAt: epoch, Visits: 3, Bots: 1, Counted: true, ClicksSpent: 3,
		Losses: []string{`redirect rule 2 is not kept: condition 1: "moon-phase" is not a type of condition`},
		Fields: link.Fields{
			URL: optional.Of("https://example.com/" + code), Title: optional.Of("Title"), Tags: optional.Of([]string{"x", "y"}),
			ForwardQuery: optional.Of(false), ExpiresAt: optional.Of(secondOf(9)),
			BehaviourFields: link.BehaviourFields{
				StartsAt: optional.Of(secondOf(1)), MaxClicks: optional.Of[int64](10),
				Rules: optional.Of([]rule.Rule{{URL: "https://example.com/ios", When: rule.Conditions{OS: []string{"iOS"}}}}),
			},
		},
	})
	same(t, *items[1].Click, source.Click{
		Address: address, At: secondOf(2), UserAgent: "UA", Referrer: "https://r.example/",
		Country: "DE", Region: "Bavaria", City: "Munich", Bot: true, BotKnown: true,
	})
	same(t, *items[2].Click, source.Click{Address: address, At: secondOf(3)})
	same(t, fmt.Sprint(items[3].Refusal), `a visit of "a b/ü%?": the source's date is not a time`)
	same(t, items[4].Link.Withheld, "it allows no visits at its source")
}

func TestOldShlink(t *testing.T) {
	in := &standIn{old: true, links: numbered(25, 1)}
	in.links[0].visits = []object{{"date": epoch}}
	in.links[0].extra = object{"deviceLongUrls": object{"android": "https://example.com/app", "ios": nil}}
	items := mustCollect(t, connect(t, "shlink", in.start(t)))
	first := items[0].Link
	if len(items) != 26 || items[1].Click == nil || first.Visits != 1 || !first.ForwardQuery.Value || first.Losses != nil || in.ruleCalls != 1 {
		t.Errorf("%d items, %d calls for rules, and first %+v", len(items), in.ruleCalls, first)
	}
	same(t, first.Rules.Value, []rule.Rule{{URL: "https://example.com/app", When: rule.Conditions{OS: []string{"Android"}}}})
}

func TestShlinkLinkThatCannotBeAskedAboutNamesItsLosses(t *testing.T) {
	in := &standIn{links: []*stored{{code: "hidden", visits: []object{{}}, rules: []object{}, extra: object{"shortCode": "other"}}}}
	items := mustCollect(t, connect(t, "shlink", in.start(t)))
	if len(items) != 1 || len(items[0].Link.Losses) != 2 || items[0].Link.Visits != 1 {
		t.Errorf("got %+v", items[0].Link)
	}
}

func TestVisitsOfBusyLinkComeOnceAndOldestFirst(t *testing.T) {
	const count = 2*visitsPerPage + 1
	for _, imported := range []bool{false, true} {
		l := &stored{code: "busy"}
		visit := func(second int) {
			l.visits = append(l.visits, object{"date": secondOf(second), "userAgent": strconv.Itoa(len(l.visits))})
		}
		for i := range count {
			visit(map[bool]int{false: i, true: -i}[imported])
		}
		in := &standIn{links: []*stored{l}}
		if !imported {
			in.betweenQueries = func() { visit(len(l.visits)) }
		}
		items := mustCollect(t, connect(t, "shlink", in.start(t)))
		same(t, len(items), 1+count)
		for i, item := range items[1:] {
			if item.Click.UserAgent != strconv.Itoa(i) {
				t.Fatalf("visit %s came in place %d", item.Click.UserAgent, i)
			}
		}
	}
}

func TestYOURLS(t *testing.T) {
	in := &standIn{folder: "/go", links: []*stored{
		{code: "A/b%20", second: 3, extra: object{"title": "Tïtle", "clicks": "12"}},
		{code: "moved", second: 2, extra: object{"shorturl": "https://other.example/x/moved", "clicks": 5, "timestamp": "0000-00-00 00:00:00"}},
		{code: "bad", second: 1, extra: object{"clicks": "many"}},
	}}
	items := mustCollect(t, connect(t, "yourls", in.start(t)+"/yourls-api.php"))
	same(t, *items[0].Link, source.Link{
		Address: source.Address{Code: "A/b%20"}, CreatedAt: secondOf(3), Visits: 12, Counted: true,
		Fields: link.Fields{URL: optional.Of("https://example.com/A/b%20"), Title: optional.Of("Tïtle")},
	})
	same(t, *items[1].Link, source.Link{
		Address: source.Address{Code: "moved"}, Visits: 5, Counted: true, Fields: link.Fields{URL: optional.Of("https://example.com/moved")},
	})
	same(t, fmt.Sprint(items[2].Link.Address.Code, ": ", items[2].Refusal), "bad: the source's clicks is not a count")
}

func TestPublicYOURLSWithNoticesOfPHP(t *testing.T) {
	address := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `<b>Deprecated</b>: something<br />{"links":{"link_1":{"shorturl":"http:\/\/s\/a"}},"stats":{"total_links":1}}`)
	})
	s, err := Open(t.Context(), NewClient(true), Request{Product: "yourls", URL: address})
	if err != nil {
		t.Fatal(err)
	}
	same(t, mustCollect(t, s)[0].Link.Address.Code, "a")
}

func TestKutt(t *testing.T) {
	in := &standIn{links: []*stored{
		{code: "open", second: 4, extra: object{
			"domain": "k.example", "description": "Note", "visit_count": 7, "expire_in": "2024-05-01 00:00:09", "updated_at": secondOf(5),
		}},
		{code: "locked", second: 3, extra: object{"password": true}},
		{code: "banned", second: 2, extra: object{"banned": true}},
		{code: "unclear", second: 1, extra: object{"password": "$2a$12$hash"}},
	}}
	s := connect(t, "kutt", in.start(t))
	items := mustCollect(t, s)
	same(t, *items[0].Link, source.Link{
		Address: source.Address{Host: "k.example", Code: "open"}, CreatedAt: secondOf(4), UpdatedAt: secondOf(5), Visits: 7, Counted: true,
		Fields: link.Fields{URL: optional.Of("https://example.com/open"), Description: optional.Of("Note"), ExpiresAt: optional.Of(secondOf(9))},
	})
	same(t, items[1].Link.Withheld, "it has a password at its source")
	same(t, items[2].Link.Withheld, "it is banned at its source")
	same(t, fmt.Sprint(items[3].Refusal), "the source gave a value of the wrong type for password")

	full := errors.New("full")
	same(t, s.Read(t.Context(), func(source.Item) error { return full }), full)
}

func FuzzRows(f *testing.F) {
	f.Add(`[{"shortCode":"a","meta":{"maxVisits":"3"},"deviceLongUrls":{"ios":"x:y"},"date":"2024-05-01T00:00:00Z"},1]`)
	f.Add(`{"link_1":{"shorturl":"http://s/a","clicks":"1"},"link_2":{"address":"b","visit_count":-1}}`)
	y := &yourls{caller: &caller{base: &url.URL{Host: "s"}}}
	f.Fuzz(func(t *testing.T, body string) {
		var list rows
		if json.NewDecoder(strings.NewReader(body)).Decode(&list) != nil {
			return
		}
		for _, row := range list {
			items := []source.Item{shlinkEntry(row).Item, kuttEntry(row).Item, y.entry(row).Item}
			if slices.ContainsFunc(items, func(i source.Item) bool {
				return i.Refusal == nil && (i.Link.Address.Code == "" || i.Link.Visits < 0)
			}) {
				t.Errorf("a link without a code or a count: %s", row)
			}
			if visit := visitItem(source.Address{}, row); visit.Refusal == nil && visit.Click.At.IsZero() {
				t.Errorf("a click without a time: %s", row)
			}
		}
	})
}
