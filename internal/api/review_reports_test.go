package api_test

import (
	"fmt"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/jaunt/jaunt/client"
	"github.com/jaunt/jaunt/internal/config"
	"github.com/jaunt/jaunt/internal/testkit/apitest"
	"github.com/jaunt/jaunt/internal/throttle"
)

func TestReportsQueueALinkOnce(t *testing.T) {
	t.Parallel()
	apitest.Run(t, func(t *testing.T, s *apitest.Server) {
		ada := newAuthor(t, s, "ada")
		l := ada.Create(t, `{"url": %s, "code": "Prize", "forward_path": true, "expired_url": "https://example.org/over",
			"rules": [{"when": {"os": ["iOS"]}, "url": "https://example.org/ios"}]}`, site)
		s.Visit(t, "/Prize+").Shows(t, 200, "/-/report?url="+url.QueryEscape(l.ShortURL))

		for _, typed := range []string{" " + l.ShortURL + "?a=b#c ", strings.TrimPrefix(l.ShortURL, "http://"), "prize", l.ShortURL + "+", l.ShortURL + "/below"} {
			sendReport(t, s, typed, "phishing", "").Has(t, 303)
		}
		answers := apitest.Together(20, func(int) apitest.Answer { return sendReport(t, s, l.ShortURL, "spam", "") })
		equal(t, "statuses", statusesOf(answers), map[int]int{303: 20})
		sent := sendReport(t, s, l.ShortURL, "other", "two\r\nlines", "X-Forwarded-For: 203.0.113.77")
		s.Visit(t, sent.Header.Get("Location")).Shows(t, 200, "Thank you")

		item := reviewItem(t, s, l)
		equal(t, "reasons", item.Reasons, map[string]int64{"phishing": 5, "spam": 20, "other": 1})
		equal(t, "the item", fmt.Sprint(item.ReportCount, len(item.Reports), item.Reports[0].Note, item.Space.Handle, item.Creator.Username),
			fmt.Sprint(26, 20, "two\nlines", "ada", "ada"))
		equal(t, "destinations", item.Destinations, []client.ReviewDestination{
			{Field: "url", URL: l.URL}, {Field: "rules.0.url", URL: "https://example.org/ios"}, {Field: "expired_url", URL: "https://example.org/over"},
		})
		for query, want := range map[string]string{
			"": "Prize:reported", "reason=spam&cause=reported&space=ada": "Prize:reported", fmt.Sprint("account=", ada.ID): "Prize:reported",
			"reason=malware": "", "cause=held": "", "space=main": "", "account=10000": "", "status=decided": "",
		} {
			equal(t, "the queue with "+query, queued(t, s, query), want)
		}
		s.Visit(t, "/Prize").LeadsTo(t, l.URL)
		equal(t, "what the owner learns", len(apitest.All[struct{}](t, ada.Server, "/audit?space=ada&kind=review.*")), 0)
		inNoFile(t, s.Data, "203.0.113.77")

		judge(t, s, l, "allow")
		equal(t, "after a verdict", queued(t, s, ""), "")
		ada.Edit(t, "Prize", `{"url": "https://example.net/"}`)
		s.Visit(t, "/Prize").LeadsTo(t, "https://example.net/")
		sendReport(t, s, l.ShortURL, "spam", "").Has(t, 303)
		equal(t, "after an edit and a report", queued(t, s, ""), "Prize:edited+reported")
	}, func(s *config.Settings) { s.ReportRate = throttle.Rate{} })
}

func TestTheReportFormRefuses(t *testing.T) {
	t.Parallel()
	onSQLite(t, func(t *testing.T, s *apitest.Server) {
		l := s.Create(t, anyLink)
		const markup, escaped = `</textarea>"<b>`, "&lt;/textarea&gt;&#34;&lt;b&gt;"
		s.Visit(t, "/-/report?url="+url.QueryEscape(markup)).Shows(t, 200, `value="`+escaped+`"`)
		sendReport(t, s, l.ShortURL, "", markup).Shows(t, 422, "Reason must be", l.ShortURL, escaped)
		sendReport(t, s, l.ShortURL, "spam", strings.Repeat("é", 1001)).Shows(t, 422, "the limit is 1000")
		sendReport(t, s, l.ShortURL, "spam", "\x00").Shows(t, 422, "control character")
		sendReport(t, s, l.ShortURL, "spam", "", "Sec-Fetch-Site: cross-site").Has(t, 403)

		const first, sameHome, other = "X-Forwarded-For: 2001:db8::1", "X-Forwarded-For: 2001:db8::2", "X-Forwarded-For: 2001:db8:1::1"
		sendReport(t, s, "https://example.com/"+l.Code, "spam", "", first).Shows(t, 422, "not a short link", `"spam" selected`)
		sendReport(t, s, l.ShortURL+"x", "spam", markup, first).Shows(t, 404, "no link", escaped)
		refused := sendReport(t, s, l.ShortURL, "spam", markup, sameHome)
		refused.Shows(t, 429, "Too many reports", escaped)
		equal(t, "has Retry-After", refused.Header.Get("Retry-After") != "", true)
		equal(t, "the queue", queued(t, s, "status=all"), "")
		sendReport(t, s, l.ShortURL, "spam", "", other).Has(t, 303)
	}, func(s *config.Settings) { s.ReportRate = throttle.Rate{Count: 2, Per: time.Hour} })
}

func TestReviewEvents(t *testing.T) {
	t.Parallel()
	onSQLite(t, func(t *testing.T, s *apitest.Server) {
		ada := newAuthor(t, s, "ada")
		l := ada.Create(t, coded("prize"))
		ada.Call(t, "POST /webhooks", `{"url": "https://example.com/", "events": ["review.reported"]}`).Refuses(t, 422, "invalid_events", "all spaces")
		all := newReceiver(t, s, 200, `"all_spaces": true, "events": ["review.*"]`)
		own := newReceiver(t, ada.Server, 200, `"events": ["link.reviewed"]`)
		expect := func(r *receiver, kind, part string) {
			t.Helper()
			p := r.next(t, kind)
			if p.Data.ID != l.ID || p.Data.Space != l.Space || p.Data.Link.Code != "prize" || !strings.Contains(string(p.body), part) {
				t.Errorf("got %s; want the link, and %s", p.body, part)
			}
		}
		sendReport(t, s, "prize", "spam", "").Has(t, 303)
		expect(all, "review.reported", `"name":"spam"`)
		expect(all, "review.queued", `"name":"reported"`)
		ban := judge(t, s, l, "ban_link")
		expect(all, "review.decided", `"name":"ban_link"`)
		expect(own, "link.reviewed", `"review":"banned"`)
		undoVerdict(t, s, ban).Has(t, 200)
		expect(all, "review.queued", `"name":"reported"`)
		expect(all, "review.undone", `"name":"ban_link"`)
		judge(t, s, l, "ban_account")
		banned := all.next(t, "review.decided").Data
		equal(t, "an account's ban", fmt.Sprint(banned.ID, banned.Link.Code), fmt.Sprint(ada.ID, ""))
	}, callingLoopback)
}
