package rule

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/text/language"
	"golang.org/x/text/unicode/norm"

	"github.com/jaunt/jaunt/internal/agent"
	"github.com/jaunt/jaunt/internal/destination"
	"github.com/jaunt/jaunt/internal/text"
)

const (
	// Browsers give their first language 1, and its bare form 0.9.
	leastLanguageWeight = 0.9
	// maxSent is how many of a visitor's languages count, and how many values of one parameter.
	maxSent = 16
)

// Device, System and Browser return a name as visitors have it.
var (
	Device  = oneOf(agent.Devices)
	System  = oneOf(agent.Systems)
	Browser = oneOf(agent.Browsers)
)

func oneOf(list func() []string) func(string) (string, error) {
	names := sync.OnceValue(list)
	return func(entry string) (string, error) {
		for _, name := range names() {
			if strings.EqualFold(name, strings.ReplaceAll(entry, "_", " ")) {
				return name, nil
			}
		}
		return "", notA(entry, "one of "+strings.Join(names(), ", "))
	}
}

func (b *builder) addAgent(c *Conditions) {
	b.addNames("device", c.Device, Device, func(v *Visitor) string { return v.Device })
	b.addNames("os", c.OS, System, func(v *Visitor) string { return v.OS })
	b.addNames("browser", c.Browser, Browser, func(v *Visitor) string { return v.Browser })
	addList(b, "language", c.Language, parseLanguage, speaks, func(v *Visitor) string { return v.AcceptLanguage })
}

func parseLanguage(entry string) (string, error) {
	tag, err := language.Raw.Parse(entry)
	if base, _, _ := tag.Raw(); err != nil || base == (language.Base{}) {
		return "", notA(entry, "a language tag, such as de or pt-BR")
	}
	return foldTag(entry), nil
}

func foldTag(tag string) string { return strings.ToLower(strings.ReplaceAll(tag, "_", "-")) }

func speaks(wanted string, v *Visitor) bool {
	if v.languages == nil {
		v.languages = preferredLanguages(v.AcceptLanguage)
	}
	return slices.ContainsFunc(v.languages, func(tag string) bool {
		rest, found := strings.CutPrefix(tag, wanted)
		return found && (rest == "" || rest[0] == '-')
	})
}

func preferredLanguages(header string) []string {
	tags := []string{}
	for item := range strings.SplitSeq(header, ",") {
		tag, parameter, weighed := strings.Cut(item, ";")
		_, number, _ := strings.Cut(parameter, "=")
		if weight, _ := strconv.ParseFloat(strings.TrimSpace(number), 64); !weighed || weight >= leastLanguageWeight {
			if tags = append(tags, foldTag(strings.TrimSpace(tag))); len(tags) == maxSent {
				break
			}
		}
	}
	return tags
}

func (b *builder) addPlace(c *Conditions) {
	b.addNames("country", c.Country, Country, func(v *Visitor) string { return v.Country })
	b.addNames("region", c.Region, parsePlace, func(v *Visitor) string { return v.Region })
	b.addNames("city", c.City, parsePlace, func(v *Visitor) string { return v.City })
	addList(b, "address", c.Address, parseAddresses, func(a addresses, v *Visitor) bool { return a.hold(v.Address) },
		func(v *Visitor) string {
			if !v.Address.IsValid() {
				return ""
			}
			return v.Address.String()
		})
}

// Country returns a country's code as visitors have it.
func Country(entry string) (string, error) {
	region, err := language.ParseRegion(entry)
	if err != nil || !region.Canonicalize().IsCountry() {
		return "", notA(entry, "a country's code of two letters, such as DE")
	}
	if code := region.Canonicalize().String(); !strings.EqualFold(code, entry) {
		return "", notA(entry, "the code that visitors have; write "+code)
	}
	return strings.ToUpper(entry), nil
}

func parsePlace(entry string) (string, error) {
	if entry = strings.TrimSpace(entry); entry == "" {
		return "", errors.New("a name cannot be empty")
	}
	return norm.NFC.String(entry), nil
}

func (b *builder) addRequest(c *Conditions) {
	addList(b, "referrer", c.Referrer, parseHost, cameFrom, func(v *Visitor) string { return cmp.Or(v.Referrer, "none") })
	if c.Query != nil && len(c.Query) == 0 || len(c.Query) > maxEntries {
		b.fail("query", fmt.Errorf("it must name from 1 to %d parameters", maxEntries))
		return
	}
	for _, name := range slices.Sorted(maps.Keys(c.Query)) {
		b.addParameter(name, c.Query[name])
	}
}

func parseHost(entry string) (string, error) {
	if entry == "" {
		return "", nil
	}
	cleaned, err := destination.Clean("https://" + entry)
	if err != nil || strings.ContainsAny(entry, "/?#:*") || strings.HasPrefix(entry, ".") {
		return "", notA(entry, "a bare host, such as example.com, which covers its subdomains")
	}
	return cleaned.Host, nil
}

func cameFrom(host string, v *Visitor) bool {
	sub, found := strings.CutSuffix(v.Referrer, host)
	return found && (sub == "" || host != "" && strings.HasSuffix(sub, "."))
}

func (b *builder) addParameter(name string, wanted []string) {
	if name == "" || len(wanted) > maxEntries {
		b.fail("query", fmt.Errorf("a parameter needs a name, and at most %d values", maxEntries))
	}
	for _, entry := range append([]string{name}, wanted...) {
		if err := text.Line("a name or value", entry, maxEntry); err != nil {
			b.fail("query", err)
		}
	}
	c := condition{name: "the parameter " + name, wanted: quoted(wanted)}
	if len(wanted) == 0 {
		c.wanted = []string{"it present"}
	}
	c.holds = func(v *Visitor) bool {
		return slices.ContainsFunc(v.valuesOf(name), func(value string) bool {
			return len(wanted) == 0 || slices.Contains(wanted, value)
		})
	}
	c.found = func(v *Visitor) string {
		return cmp.Or(strings.Join(quoted(v.valuesOf(name)), " and "), "absent")
	}
	b.conditions = append(b.conditions, c)
}

func quoted(values []string) []string {
	all := make([]string, len(values))
	for i, value := range values {
		all[i] = strconv.Quote(value)
	}
	return all
}

// valuesOf keeps the pairs that url.ParseQuery would drop for a ";" or a broken escape.
func (v *Visitor) valuesOf(name string) []string {
	if v.parameters == nil {
		v.parameters = map[string][]string{}
		for pair := range strings.SplitSeq(v.Query, "&") {
			key, value, _ := strings.Cut(pair, "=")
			if key = unescape(key); len(v.parameters[key]) < maxSent {
				v.parameters[key] = append(v.parameters[key], unescape(value))
			}
		}
	}
	return v.parameters[name]
}

func unescape(part string) string {
	if decoded, err := url.QueryUnescape(part); err == nil {
		return decoded
	}
	return part
}
