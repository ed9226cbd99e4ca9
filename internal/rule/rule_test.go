package rule

import (
	"math"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/jaunt/jaunt/internal/agent"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/geo"
)

func compile(t *testing.T, when string) (Matcher, error) {
	t.Helper()
	var r Rule
	if err := json.Unmarshal([]byte(`{"when": {`+when+`}}`), &r, json.RejectUnknownMembers(true)); err != nil {
		t.Fatal(err)
	}
	return Compile("rules.0", &r)
}

func TestConditions(t *testing.T) {
	visitor := Visitor{
		Agent: agent.Agent{Device: "mobile", OS: "Android", Browser: "Android Browser"},
		Place: geo.Place{Country: "CH", Region: "Zurich", City: "Zürich"}, Address: netip.MustParseAddr("192.0.2.77"),
		AcceptLanguage: "de-CH, fr;q=0.9, en;q=0.8, *", Query: "a=1&a=two+words&empty=&bare&odd=50%", Referrer: "m.news.example",
		// In Kathmandu it is 00:15 on Saturday.
		At: time.Date(2027, 1, 1, 18, 30, 0, 0, time.UTC),
	}
	for want, cases := range map[bool][]string{
		true: {
			`"device": ["tablet", "Mobile"]`, `"os": ["android"]`, `"browser": ["android_browser"]`,
			`"language": ["de"]`, `"language": ["DE_ch"]`, `"language": ["fr"]`,
			`"country": ["ch"]`, `"region": ["ZURICH"]`, `"city": ["zu\u0308rich"]`,
			`"address": ["192.0.2.77"]`, `"address": ["192.0.2.64/26"]`, `"address": ["192.*.2.*"]`, `"address": ["192.0.2.7 - 192.0.2.77"]`,
			`"address": ["::ffff:192.0.2.77"]`, `"query": {"a": ["two words"], "odd": ["50%"]}`, `"query": {"a": []}`,
			`"query": {"empty": [""], "bare": [""]}`, `"referrer": ["News.Example"]`, `"referrer": ["m.news.example"]`,
			`"after": "2027-01-01T18:29:59Z", "before": "2027-01-01T19:30:01+01:00"`, `"days": ["fri"], "hours": ["18:30-24:00"]`,
			`"days": ["Saturday"], "hours": ["22:00-00:16"], "tz": "Asia/Kathmandu"`,
		},
		false: {
			`"device": ["desktop"]`, `"os": ["Android"], "country": ["DE"]`, `"browser": ["Chrome"]`,
			`"language": ["en"]`, `"language": ["de-AT"]`, `"language": ["fr-FR"]`, `"language": ["fry"]`,
			`"city": ["Zurich"]`, `"address": ["192.0.2.0/26"]`, `"address": ["192.*.3.*"]`, `"address": ["::/0"]`,
			`"query": {"a": ["2"]}`, `"query": {"a": [""]}`, `"query": {"a": [], "A": []}`, `"referrer": ["ws.example"]`, `"referrer": [""]`,
			`"after": "2027-01-01T18:30:00Z"`, `"before": "2027-01-01T18:30:00Z"`, `"hours": ["09:00-18:30"]`,
			`"days": ["fri"], "tz": "Asia/Kathmandu"`, `"hours": ["22:00-00:15"], "tz": "Asia/Kathmandu"`,
		},
	} {
		for _, when := range cases {
			m, err := compile(t, when)
			if err != nil || m.Matches(&visitor) != want || strings.Contains(m.Why(&visitor), "but the rule wants") == want {
				t.Errorf("%s: want %v, got %q, %v", when, want, m.Why(&visitor), err)
			}
		}
	}
}

func TestFurtherConditionsMustHoldToo(t *testing.T) {
	m, err := Compile("", &Rule{When: Conditions{Language: []string{"de"}}, And: []Conditions{{Language: []string{"fr"}}}})
	if err != nil || !m.Matches(&Visitor{AcceptLanguage: "de,fr"}) || m.Matches(&Visitor{AcceptLanguage: "de"}) {
		t.Errorf("two languages do not both count, %v", err)
	}
}

func TestContradictionsAreRefused(t *testing.T) {
	for field, r := range map[string]Rule{
		"and.1.country": {When: Conditions{Country: []string{"DE", "FR"}}, And: []Conditions{{Country: []string{"de"}}, {Country: []string{"FR"}}}},
		"and.0.days":    {When: Conditions{Days: []string{"mon"}}, And: []Conditions{{Days: []string{"Tuesday"}, Zone: "UTC"}}},
	} {
		if _, err := Compile("r", &r); err == nil || fault.From(err).Field != "r."+field {
			t.Errorf("%s: got %v", field, err)
		}
	}
}

func TestAnUnknownVisitorMatchesOnlyNoReferrer(t *testing.T) {
	for when, want := range map[string]bool{`"referrer": [""]`: true, `"address": ["*.*.*.*", "::/0"]`: false, `"os": ["Other"]`: false} {
		if m, err := compile(t, when); err != nil || m.Matches(&Visitor{}) != want {
			t.Errorf("%s: want %v, %v", when, want, err)
		}
	}
}

func TestImpossibleRulesNameTheirField(t *testing.T) {
	for _, when := range []string{
		`"device": ["phone"]`, `"os": ["Windows 11"]`, `"browser": []`, `"language": ["*"]`, `"language": ["english"]`, `"language": ["und"]`,
		`"country": ["Germany"]`, `"country": ["DEU"]`, `"country": ["EU"]`, `"country": ["UK"]`, `"country": ["ZZ"]`, `"city": [" "]`,
		`"region": ["a\nb"]`, `"address": ["192.0.2.0/33"]`, `"address": ["192.0.2.9-192.0.2.1"]`, `"address": ["192.0.*"]`,
		`"address": ["192.*.2.0/24"]`, `"address": [""]`, `"query": {}`, `"query": {"": []}`, `"referrer": ["https://example.com/"]`,
		`"referrer": ["*.example.com"]`, `"before": "2027-01-01T00:00:00Z", "after": "2027-01-01T00:00:00Z"`, `"days": ["montag"]`,
		`"hours": ["9-17"]`, `"hours": ["09:00-09:00"]`, `"tz": "Local", "days": ["mon"]`, `"tz": "Europe/Berlin", "os": ["iOS"]`,
	} {
		name, _, _ := strings.Cut(when[1:], `"`)
		if _, err := compile(t, when); !fault.Is(err, fault.Invalid) || fault.From(err).Field != "rules.0.when."+name {
			t.Errorf("%s gave %v", when, err)
		}
	}
}

func TestVariantsShareByWeight(t *testing.T) {
	const visitors = 50_000
	before := []Variant{{Name: "a", Weight: 60}, {Name: "b", Weight: 10}, {Name: "c", Weight: 30}, {Name: "off"}}
	raised := []Variant{before[3], before[2], {Name: "b", Weight: 35}, before[0]}
	counts := map[string]float64{}
	for visitor := range uint64(visitors) {
		old, now := Pick(before, 1, visitor).Name, Pick(raised, 1, visitor).Name
		if counts[old]++; now != old && now != "b" {
			t.Fatalf("raising b moved a visitor from %s to %s", old, now)
		}
	}
	for _, v := range before {
		if share := 100 * counts[v.Name] / visitors; math.Abs(share-float64(v.Weight)) > 1 || v.Weight == 0 && share > 0 {
			t.Errorf("%s has the weight %d, and got %.1f%%", v.Name, v.Weight, share)
		}
	}
}

// Visitors keep their variants when Jaunt is upgraded.
func TestTheDrawNeverChanges(t *testing.T) {
	got := ""
	for i := range 24 {
		got += Pick([]Variant{{Name: "a", Weight: 1}, {Name: "b", Weight: 2}}, int64(i%3), uint64(i/3)).Name
	}
	if got != "aababbbbbbbbbbbbabbbbbbb" {
		t.Errorf("got %s", got)
	}
}

func FuzzRules(f *testing.F) {
	f.Add(`{"when": {"address": ["192.*.2.1", "::/0"], "hours": ["22:00-06:00"], "tz": "Asia/Kathmandu"}}`, "de-CH;q=0.9")
	f.Add(`{"when": {"language": ["de"], "query": {"a": [""]}}, "and": [{"referrer": ["bücher.example"]}]}`, "a=%zz&a")
	f.Fuzz(func(t *testing.T, encoded, sent string) {
		var r Rule
		if json.Unmarshal([]byte(encoded), &r) != nil {
			return
		}
		m, err := Compile("rules.0", &r)
		if err != nil && !strings.HasPrefix(fault.From(err).Field, "rules.0.") || err == nil && len(m) == 0 {
			t.Fatalf("%d conditions, %v", len(m), err)
		}
		if visitor := (Visitor{AcceptLanguage: sent, Query: sent, Referrer: sent}); err == nil && m.Why(&visitor) == "" {
			t.Error("no reason")
		}
	})
}
