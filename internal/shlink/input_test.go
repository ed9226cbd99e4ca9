package shlink

import (
	"net/url"
	"strings"
	"testing"
	"unicode/utf8"
)

func FuzzInput(f *testing.F) {
	f.Add("/rest/v3/short-urls/a%2Fb/visits", "tags[]=a&tags[1]=b&page=9223372036854775807&orderBy=title-DESC&endDate=2026-01-02T03:04:05 01:00",
		`{"longUrl": "https://example.com", "tags": ["A b"], "maxVisits": "3", "title": "`+strings.Repeat("語", 200)+`"}`)
	f.Add("/rest/health", "itemsPerPage=-2&searchTerm=%ff", `{"longUrl": [], "validSince": 1, "forwardQuery": {}}`)
	f.Fuzz(func(t *testing.T, path, rawQuery, body string) {
		if chosen, _ := routeFor("GET", belowVersion(path)); chosen != nil && !strings.Contains(methodsAt(belowVersion(path)), "GET") {
			t.Errorf("%q takes GET, but does not offer it", path)
		}
		query, _ := url.ParseQuery(rawQuery)
		in := queryInput(query)
		in.criteria()
		if p := in.paging(10, maxHeld); p.Limit < 1 || p.Limit > maxHeld || p.Offset < 0 || p.Offset+p.Limit < 0 {
			t.Errorf("%q gave the page %+v", rawQuery, p)
		}
		in, err := bodyInput([]byte(body))
		if err != nil {
			return
		}
		d, _ := in.draft()
		if title := d.Title.Value; len(title) > maxTitleBytes || !utf8.ValidString(title) || in.err() == nil && !strings.Contains(d.URL.Value, ":") {
			t.Errorf("%q gave the draft %+v", body, d)
		}
	})
}
