package click

import (
	"net/netip"
	"strings"
	"testing"
)

func TestHeadersAreRepairedAndCut(t *testing.T) {
	const site = "https://a.example/"
	e := newEnricher([16]byte{}, nil)
	for name, c := range map[string]struct{ tail, agent, referrer string }{
		"huge":      {strings.Repeat("a", 1<<20), strings.Repeat("a", 512), strings.Repeat("a", 1006)},
		"wide":      {strings.Repeat("€", 9999), strings.Repeat("€", 170), strings.Repeat("€", 335)},
		"not UTF-8": {"caf\xe9\xc0\xaf", "caf���", "caf���"},
		"both":      {strings.Repeat("\x80", 9999), strings.Repeat("�", 170), strings.Repeat("�", 335)},
		"control":   {"a\x00\x1b[2J\r\n", "a��[2J��", "a��[2J��"},
	} {
		_, texts := enrich(t, e, encode(&Visit{UserAgent: []byte(c.tail), Referrer: []byte(site + c.tail)}))
		if texts[userAgentText] != c.agent || texts[referrerURLText] != site+c.referrer || texts[referrerText] != "a.example" {
			t.Errorf("%s: got %q", name, texts)
		}
	}
}

func TestHashesTellVisitorsAndAddressesApart(t *testing.T) {
	hashes := func(key byte, address, agent string) (visitor, place uint64) {
		v := Visit{Address: netip.MustParseAddr(address), UserAgent: []byte(agent)}
		row, _ := enrich(t, newEnricher([16]byte{key}, nil), encode(&v))
		return row.VisitorHash, row.AddressHash
	}
	visitor, address := hashes(1, "203.0.113.9", "a")
	for _, c := range []struct {
		key                      byte
		address, agent           string
		sameVisitor, sameAddress bool
	}{
		{1, "::ffff:203.0.113.9", "a", true, true},
		{1, "203.0.113.9", "b", false, true},
		{1, "203.0.113.10", "a", false, false},
		{1, "2001:db8::cb00:7109", "a", false, false},
		{2, "203.0.113.9", "a", false, false},
	} {
		if v, a := hashes(c.key, c.address, c.agent); (v == visitor) != c.sameVisitor || (a == address) != c.sameAddress {
			t.Errorf("%+v: got %x and %x, against %x and %x", c, v, a, visitor, address)
		}
	}
}

func TestReferrerHost(t *testing.T) {
	for referrer, want := range map[string]string{
		"https://WWW.Example.com.:8443/a?b#c":  "www.example.com",
		"https://user:p@ss@example.com/%zz":    "example.com",
		"https://example.com?next=a@b.example": "example.com",
		"android-app://com.google.android.gm/": "com.google.android.gm",
		"http://[2001:DB8::1]:80/":             "2001:db8::1",
		"https://bücher.example/":              "bücher.example",
		"/path?u=https://example.com":          "",
		"example.com":                          "",
		"https://<b>/":                         "",
		"https://caf\xe9.example/":             "",
		"https://" + strings.Repeat("a", 254):  "",
	} {
		if got := ReferrerHost(referrer); got != want {
			t.Errorf("%q: got %q, want %q", referrer, got, want)
		}
	}
}

func TestPreferredLanguage(t *testing.T) {
	for header, want := range map[string]string{
		"de-DE,de;q=0.9,en;q=0.8": "de", "en;q=0.3, FR_ca ;q=0.7": "fr", "*, fil;q=0.1": "fil",
		"en;q=0": "", "en;q=NaN": "", "en;q=7": "", "english": "", "\xff\xfe": "", "": "",
		strings.Repeat("en;q=0.5,", 14) + "fr": "en",
	} {
		if got := preferredLanguage(header); got != want {
			t.Errorf("%q: got %q, want %q", header, got, want)
		}
	}
}

func TestCampaignValues(t *testing.T) {
	for query, want := range map[string][3]string{
		"utm_campaign=spring+sale&utm_source=n%C3%A9ws&utm_medium=a=b": {"néws", "a=b", "spring sale"},
		"utm_source=first&utm_source=second&utm_term=x":                {"first", "", ""},
		"utm_source=%ff%00&utm_campaign=50%":                           {"��", "", "50%"},
	} {
		if got := campaignValues(query); got != want {
			t.Errorf("%q: got %q, want %q", query, got, want)
		}
	}
}
