package files

import (
	"maps"
	neturl "net/url"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/optional"
	"github.com/jaunt/jaunt/internal/rule"
	"github.com/jaunt/jaunt/internal/sheet"
	"github.com/jaunt/jaunt/internal/source"
)

// dialect is what is particular to one product's files.
type dialect struct {
	// name is empty for a file of no known product.
	name string
	// A file is the product's if it has all the headers of one signature.
	signatures []string
	// own gives headers that outrank the common ones, the best first.
	own map[field]string
	// bare products put no apostrophe before a formula, so one that is there belongs to the text.
	bare bool
	// codeless products may leave a code to whoever reads the file.
	codeless bool
	finish   func(*table, sheet.Row, *source.Link) error
}

const jauntFormat = "jaunt-csv"

var (
	generic  = &dialect{codeless: true}
	bulk     = &dialect{name: "yourls-bulk", bare: true, codeless: true}
	urlList  = &dialect{name: "urls", codeless: true, finish: finishURL}
	jauntCSV = &dialect{
		name: jauntFormat, signatures: []string{"url code guarded"}, codeless: true, finish: finishJaunt,
		own: map[field]string{origin: "source", bots: "bots", guarded: "guarded", lastClickAt: "lastclickat"},
	}
	yourls = &dialect{
		name: "yourls", signatures: []string{"source target hits", "shorturl url timestamp ip clicks", "keyword url timestamp ip clicks"}, bare: true,
		own: map[field]string{code: "keyword source", createdAt: "timestamp"}, finish: finishYOURLS,
	}
	dialects = []*dialect{
		jauntCSV, yourls,
		{
			name: "bitly", bare: true, own: map[field]string{shortURL: "bitlink link"},
			signatures: []string{"link customlink destinationurl", "bitlink longurl", "bitlink originalurl", "link custombitlinks"},
		},
		{
			name: "dub", signatures: []string{"shortlink destinationurl", "shortlink url key domain"}, finish: finishDub,
			own: map[field]string{code: "key", description: "comments description"},
		},
		{
			name: "shlink", signatures: []string{"longurl shortcode", "longurl shorturl domain"}, bare: true, codeless: true, finish: finishShlink,
			own: map[field]string{
				clicks: "visitssummarytotal visitscount", bots: "visitssummarybots", startsAt: "metavalidsince", expiresAt: "metavaliduntil",
				maxClicks: "metamaxvisits", forwardQuery: "forwardquery", hasRules: "hasredirectrules",
			},
		},
		{name: "kutt", signatures: []string{"address target visitcount"}, bare: true, own: map[field]string{code: "address"}},
		{
			name: "sink", signatures: []string{"slug url createdat updatedat"}, bare: true, finish: finishSink,
			own: map[field]string{description: "comment description", apple: "apple", google: "google", geo: "geo", forwardQuery: "redirectwithquery"},
		},
		{name: "golink", signatures: []string{"short long lastedit"}, bare: true, own: map[field]string{code: "short", url: "long"}, finish: finishGolink},
	}
)

func recognise(t *table, format string) *dialect {
	present := names(t.header)
	for _, d := range dialects {
		if d.name == format || format == "" && slices.ContainsFunc(d.signatures, func(signature string) bool {
			return !slices.ContainsFunc(strings.Fields(signature), func(name string) bool { return !slices.Contains(present, name) })
		}) {
			return d
		}
	}
	return generic
}

func finishJaunt(t *table, row sheet.Row, l *source.Link) error {
	l.Visits += l.Bots
	// Jaunt's archived links go on redirecting.
	if strings.EqualFold(t.value(row, status), "archived") {
		l.Archived, l.Withheld = optional.Of(true), ""
	}
	if guard := t.value(row, guarded); guard != "" {
		l.Withheld = "it is guarded at its source (" + guard + "), which CSV does not carry"
	}
	return nil
}

func finishYOURLS(_ *table, _ sheet.Row, l *source.Link) error {
	l.Address.Code = strings.TrimSuffix(strings.TrimPrefix(l.Address.Code, "/"), "/")
	return nil
}

func finishDub(_ *table, _ sheet.Row, l *source.Link) error {
	if l.Address.Code == "_root" {
		l.Address.Code = ""
		return errRoot
	}
	return nil
}

func (t *table) fromShlinkClient() bool {
	return t.dialect.name == "shlink" && !t.keyed && t.columns.of[clicks] >= 0 && t.columns.names[t.columns.of[clicks]] == "visits"
}

func finishShlink(t *table, row sheet.Row, l *source.Link) error {
	// The web client cuts its codes from the short URL. The API and Shlink's own importer have them as they are.
	if t.fromShlinkClient() && t.value(row, shortURL) == "" {
		l.Address.Code = unescape(l.Address.Code)
	}
	if says(t.value(row, hasRules)) == yes {
		l.Losses = append(l.Losses, "Its redirect rules are not in the file; an import from the live Shlink brings them.")
	}
	return nil
}

// finishSink keeps Sink's order, in which a device outranks a country.
func finishSink(t *table, row sheet.Row, l *source.Link) error {
	var rules []rule.Rule
	if to := t.value(row, google); to != "" {
		rules = append(rules, rule.Rule{When: rule.Conditions{OS: []string{"Android"}}, URL: to})
	}
	if to := t.value(row, apple); to != "" {
		rules = append(rules, rule.Rule{When: rule.Conditions{OS: []string{"iOS"}}, URL: to})
	}
	var countries map[string]string
	if cell := t.value(row, geo); cell != "" && json.Unmarshal([]byte(cell), &countries) != nil {
		return fault.Field("rules", "geo must give a URL for each country, but is "+sheet.Quote(cell))
	}
	for _, country := range slices.Sorted(maps.Keys(countries)) {
		rules = append(rules, rule.Rule{When: rule.Conditions{Country: []string{strings.ToUpper(country)}}, URL: countries[country]})
	}
	if rules != nil {
		l.Rules = optional.Of(rules)
	}
	return nil
}

func finishGolink(_ *table, _ sheet.Row, l *source.Link) error {
	if strings.Contains(l.URL.Value, "{{") {
		return fault.Field("url", "the destination is a Go template, which Jaunt does not run; make this link by hand, with path forwarding or rules")
	}
	l.ForwardPath = optional.Of(true)
	return nil
}

// unescape keeps a path as it is where a percent sign starts no escape.
func unescape(path string) string {
	if plain, err := neturl.PathUnescape(path); err == nil {
		return plain
	}
	return path
}
