package pull

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jaunt/jaunt/internal/source"
)

const testKey = "s3cret-key-of-the-source"

type object = map[string]any

// standIn answers in the documented shapes of the three products, with synthetic links.
type standIn struct {
	sync.Mutex
	links  []*stored
	random *rand.Rand
	// onList runs before each page of links, and betweenQueries between the count and the list of visits.
	onList, betweenQueries func()
	// old makes it a Shlink 2: no v3, no rules, and ten links to a page.
	old        bool
	ruleCalls  int
	folder, at string
}

type stored struct {
	code, domain string
	second       int
	extra        object
	rules        []object
	// visits are in the order of storing.
	visits []object
}

var epoch = time.Date(2024, 5, 1, 0, 0, 0, 0, time.UTC)

func secondOf(n int) time.Time { return epoch.Add(time.Duration(n) * time.Second) }

// numbered makes links, of which each run of tied shares its date.
func numbered(count, tied int) (links []*stored) {
	for i := range count {
		links = append(links, &stored{code: fmt.Sprintf("c%05d", i), second: i / tied})
	}
	return links
}

func (s *standIn) start(t *testing.T) string {
	t.Helper()
	s.random = rand.New(rand.NewPCG(1, 2))
	s.at = serve(t, s.ServeHTTP) + s.folder
	return s.at
}

func serve(t *testing.T, handler http.HandlerFunc) string {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func (s *standIn) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.Lock()
	defer s.Unlock()
	number := func(name string) int { n, _ := strconv.Atoi(r.FormValue(name)); return n }
	path := strings.TrimPrefix(r.URL.Path, s.folder)
	rest, isShlink := strings.CutPrefix(path, map[bool]string{false: "/rest/v3", true: "/rest/v2"}[s.old]+"/short-urls")
	status := 200
	var body object
	switch {
	case path == "/yourls-api.php" && r.PostFormValue("signature") != testKey:
		status, body = 403, object{"errorCode": "403", "message": "Please log in"}
	case path == "/yourls-api.php" && r.FormValue("action")+r.FormValue("filter")+r.FormValue("format") == "statslastjson":
		body = s.yourls(number("start"), number("limit"))
	case !isShlink && path != "/api/v2/links":
		status, body = 404, object{"type": "NOT_FOUND"}
	case r.Header.Get("X-Api-Key") != testKey:
		status, body = 401, object{"detail": "not known: " + r.Header.Get("X-Api-Key")}
	case !isShlink:
		body = s.kutt(number("skip"), min(50, number("limit")))
	case rest == "":
		body = s.shortURLs(r.FormValue("orderBy"), number("page"), number("itemsPerPage"))
	default:
		status, body = s.shortURLPart(r, rest, number("page"), number("itemsPerPage"))
	}
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body)
}

func newestFirst(a, b *stored) int { return b.second - a.second }

// sorted shuffles first, since a database may give equal rows in any order.
func (s *standIn) sorted(by func(a, b *stored) int) []*stored {
	if s.onList != nil {
		s.onList()
	}
	links := slices.Clone(s.links)
	s.random.Shuffle(len(links), func(i, j int) { links[i], links[j] = links[j], links[i] })
	slices.SortFunc(links, by)
	return links
}

func window[T any](all []T, offset, limit int) []T {
	return all[min(offset, len(all)):min(offset+limit, len(all))]
}

func (l *stored) with(fields object) object {
	for name, value := range l.extra {
		fields[name] = value
	}
	return fields
}

func (s *standIn) yourls(start, limit int) object {
	var members []string
	for i, l := range window(s.sorted(newestFirst), start, limit) {
		row, _ := json.Marshal(l.with(object{
			"shorturl": s.at + "/" + l.code, "url": "https://example.com/" + l.code, "title": nil,
			"timestamp": secondOf(l.second).Format(time.DateTime), "ip": "192.0.2.1", "clicks": "0",
		}))
		members = append(members, fmt.Sprintf(`"link_%d":%s`, i+1, row))
	}
	body := object{"stats": object{"total_links": strconv.Itoa(len(s.links))}, "statusCode": 200, "message": "success"}
	if members != nil {
		body["links"] = json.RawMessage("{" + strings.Join(members, ",") + "}")
	}
	return body
}

func (s *standIn) kutt(skip, limit int) object {
	data := []object{}
	for _, l := range window(s.sorted(newestFirst), skip, limit) {
		data = append(data, l.with(object{
			"address": l.code, "target": "https://example.com/" + l.code, "domain": nil, "description": nil, "expire_in": nil,
			"banned": false, "password": false, "visit_count": 0, "created_at": secondOf(l.second).Format("2006-01-02T15:04:05.000Z"),
		}))
	}
	return object{"total": len(s.links), "limit": limit, "skip": skip, "data": data}
}

func paginated(data []object, number, size, total int) object {
	return object{"data": append([]object{}, data...), "pagination": object{"currentPage": number, "itemsPerPage": size, "totalItems": total}}
}

func (s *standIn) shortURLs(order string, number, size int) object {
	by := newestFirst
	if order == "shortCode" {
		by = func(a, b *stored) int { return cmp.Compare(a.code, b.code) }
	}
	if s.old {
		size = 10
	}
	var data []object
	for _, l := range window(s.sorted(by), (number-1)*size, size) {
		row := object{
			"shortCode": l.code, "longUrl": "https://example.com/" + l.code, "dateCreated": secondOf(l.second), "domain": nil,
			"tags": []string{}, "meta": object{"validSince": nil, "validUntil": nil, "maxVisits": nil}, "visitsCount": len(l.visits),
		}
		if l.domain != "" {
			row["domain"] = l.domain
		}
		if !s.old {
			delete(row, "visitsCount")
			row["visitsSummary"], row["hasRedirectRules"] = object{"total": len(l.visits), "bots": 0}, l.rules != nil
		}
		data = append(data, l.with(row))
	}
	return object{"shortUrls": paginated(data, number, size, len(s.links))}
}

func (s *standIn) shortURLPart(r *http.Request, path string, number, size int) (int, object) {
	cut := strings.LastIndex(path, "/")
	i := slices.IndexFunc(s.links, func(l *stored) bool { return l.code == path[1:cut] && l.domain == r.FormValue("domain") })
	if i < 0 {
		return 404, object{"type": "https://shlink.io/api/error/short-url-not-found"}
	}
	if path[cut:] == "/redirect-rules" {
		if s.ruleCalls++; s.old {
			return 404, object{"type": "NOT_FOUND"}
		}
		return 200, object{"redirectRules": s.links[i].rules}
	}
	matching := func() (visits []object) {
		until, err := time.Parse(time.RFC3339, r.FormValue("endDate"))
		for _, visit := range slices.Backward(s.links[i].visits) {
			if at, _ := visit["date"].(time.Time); err != nil || !at.After(until) {
				visits = append(visits, visit)
			}
		}
		return visits
	}
	total := len(matching())
	if s.betweenQueries != nil {
		s.betweenQueries()
	}
	return 200, object{"visits": paginated(window(matching(), (number-1)*size, size), number, size, total)}
}

func noWait(context.Context, time.Duration) error { return nil }

func connect(t *testing.T, product, address string) *service {
	t.Helper()
	s, err := open(t.Context(), NewClient(true), Request{product, address, testKey}, noWait)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func collect(ctx context.Context, s source.Source) (items []source.Item, err error) {
	err = s.Read(ctx, func(item source.Item) error {
		items = append(items, item)
		return nil
	})
	return items, err
}

func mustCollect(t *testing.T, s source.Source) []source.Item {
	t.Helper()
	items, err := collect(t.Context(), s)
	if err != nil || s.Progress() != 1 {
		t.Fatalf("progress %v, error %v", s.Progress(), err)
	}
	for i, item := range items {
		if item.Line != int64(i+1) {
			t.Fatalf("item %d has the number %d", i+1, item.Line)
		}
	}
	return items
}
