package api_test

import (
	"fmt"
	"net/url"
	"strings"
	"testing"

	"github.com/jaunt/jaunt/client"
	"github.com/jaunt/jaunt/internal/config"
	"github.com/jaunt/jaunt/internal/testkit/apitest"
)

func clientOf(t *testing.T, s *apitest.Server) *client.Client {
	t.Helper()
	c, err := client.New(s.URL, s.Secret())
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestAvailabilityAgreesWithCreation(t *testing.T) {
	t.Parallel()
	apitest.Run(t, func(t *testing.T, s *apitest.Server) {
		s.Register(t, `{"handle": "other"}`)
		s.Bulk(t, coded("taken"), coded("gone"), coded("former"), `{"url": "example.com", "code": "theirs", "space": "other"}`,
			`{"url": "example.com", "code": "docs", "space": "other", "forward_path": true}`)
		s.Delete(t, "gone")
		s.Delete(t, "theirs")
		s.Edit(t, "former", `{"code": "renamed"}`)
		for ref, want := range map[client.LinkRef]bool{
			{Code: "free"}: true, {Code: "Taken"}: true, {Code: "gone"}: true, {Code: "cafe\u0301"}: true, {Code: "taken", Domain: "two.example"}: true,
			{Code: "taken"}: false, {Code: "former"}: false, {Code: "theirs"}: false, {Code: "docs/page"}: false, {Code: "robots.txt"}: false,
			{Code: "a b"}: false, {Code: strings.Repeat("x", 129)}: false, {Code: "free", Domain: "unknown.example"}: false,
		} {
			got, err := clientOf(t, s).Availability(t.Context(), client.SpaceRef{}, ref)
			equal(t, fmt.Sprint(ref, " is available"), fmt.Sprint(got.Available, err), fmt.Sprint(want, nil))
			made := s.Call(t, "POST /links", apitest.JSON(`{"url": "example.com", "code": %s, "domain": %s}`, ref.Code, ref.Domain))
			if want {
				equal(t, "the short URL", got.ShortURL, apitest.Decode[apitest.Link](t, made, 201).ShortURL)
			} else {
				problem := apitest.Decode[struct{ Code, Detail string }](t, made, made.Status)
				equal(t, fmt.Sprint(ref, " is refused"), got.Code+got.Detail, problem.Code+problem.Detail)
			}
		}
	}, withDomains("two.example"))
}

func TestTags(t *testing.T) {
	t.Parallel()
	apitest.Run(t, func(t *testing.T, s *apitest.Server) {
		s.Register(t, `{"handle": "other"}`)
		s.Call(t, "POST /bulk/links", `{"links": `+listOf(`{"url": "example.com", "tags": ["sale", "Sale"]}`, 40)+"}").Has(t, 200)
		s.Bulk(t, `{"url": "example.com", "tags": ["sales", "s%", "中文", "a"]}`, `{"url": "example.com", "code": "gone", "tags": ["sack"]}`,
			`{"url": "example.com", "space": "other", "tags": ["salt"]}`)
		s.Delete(t, "gone")
		for prefix, want := range map[string]string{"": "[{Sale} {a} {s%} {sale} {sales} {中文}]", "sale": "[{sale} {sales}]", "s%": "[{s%}]", "中": "[{中文}]", "b": "[]"} {
			equal(t, prefix, fmt.Sprint(apitest.All[client.Tag](t, s, "/tags?limit=1&prefix="+url.QueryEscape(prefix))), want)
			whole, err := clientOf(t, s).Tags(client.SpaceRef{}, prefix).Page(t.Context(), "", 0)
			equal(t, prefix+" on one page", fmt.Sprint(whole.Items, err), want+" <nil>")
		}
	})
}

func TestSparklinesAgreeWithStatistics(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t, "", func(c *config.Settings) { c.Demo = true })
	// These do not redirect, so the demo's live clicks leave them alone.
	codes := []string{"giveaway", "clearance", "launch"}
	ids := column(codes, func(code string) int64 { return s.Get(t, code).ID })
	for _, zone := range []string{"", "Asia/Kathmandu", "America/Los_Angeles"} {
		lines, err := clientOf(t, s).Sparklines(t.Context(), client.SparklineQuery{LinkIDs: ids, Days: 60, Zone: zone})
		if err != nil {
			t.Fatal(err)
		}
		type row struct{ Clicks int64 }
		for i, code := range codes {
			rows := apitest.Read[struct{ Rows []row }](t, s, "/stats?group_by=day&from=2020-01-01&tz="+zone+"&code="+code).Rows
			equal(t, code+" in "+zone, lines[i], client.Sparkline{LinkID: ids[i], Clicks: column(rows[len(rows)-60:], func(r row) int64 { return r.Clicks })})
		}
	}
	s.Call(t, fmt.Sprint("GET /sparklines?space=sample-docs&link_ids=", ids[0]), "").Refuses(t, 404, "link_not_found")
	s.Call(t, "GET /sparklines?link_ids=1,x", "").Refuses(t, 422, "invalid_link_ids", "x")
	s.Call(t, "GET /sparklines?link_ids="+strings.Repeat("1,", 101), "").Refuses(t, 422, "invalid_link_ids", "100")
	s.Call(t, "GET /sparklines?link_ids=1&days=91", "").Refuses(t, 422, "invalid_days", "90")
}
