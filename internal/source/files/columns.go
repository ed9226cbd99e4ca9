package files

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/sheet"
)

type field uint8

const (
	url field = iota
	shortURL
	code
	domain
	others
	title
	description
	tags
	origin
	externalID
	clicks
	bots
	createdAt
	updatedAt
	expiresAt
	startsAt
	maxClicks
	status
	// The rest are read only by the dialects that name them.
	guarded
	lastClickAt
	forwardQuery
	hasRules
	apple
	google
	geo
	fieldCount
)

// fields gives each its name for --column, and its headers as sheet.Name has them. A hint is a header that counts only
// where no alias does, and no other field has taken it; the first is the best.
var fields = [status + 1]struct{ name, aliases, hints string }{
	url: {"url", "url longurl destinationurl originalurl targeturl target destination longlink originallink destinationlink redirecturl redirectto",
		"long to urls link links href website address"},
	shortURL:    {"short_url", "shorturl shortlink bitlink shortenedurl shortenedlink", "link"},
	code:        {"code", "code shortcode slug customslug keyword backhalf", "alias short address key path from"},
	domain:      {"domain", "domain shortdomain", ""},
	others:      {"other_urls", "otherurls customlink customlinks custombitlink custombitlinks", ""},
	title:       {"title", "title linktitle", "name"},
	description: {"description", "description", "comment comments note notes"},
	tags:        {"tags", "tags", "tag labels"},
	origin:      {"source", "", "source"},
	externalID:  {"external_id", "externalid", ""},
	clicks:      {"clicks", "clicks visits hits engagements visitcount visitscount totalclicks clickcount", ""},
	bots:        {"bots", "", ""},
	createdAt:   {"created_at", "createdat datecreated created createdon createddate creationdate", "timestamp date"},
	updatedAt:   {"updated_at", "updatedat updated lastedit", ""},
	expiresAt:   {"expires_at", "expiresat expires expiry expiration expirationdate expirydate expirein validuntil", ""},
	startsAt:    {"starts_at", "startsat validsince", ""},
	maxClicks:   {"max_clicks", "maxclicks maxvisits", ""},
	status:      {"status", "status", ""},
}

const hasPassword = "it has a password at its source"

// flags are the columns that withhold a link, in any format, unless they say no. Those in switches must say yes.
var (
	flags = map[string]string{
		"password": hasPassword, "haspassword": hasPassword, "passwordprotected": hasPassword, "protected": "it is protected at its source",
		"banned": "it is banned at its source", "archived": "it is archived at its source", "unsafe": "it is marked as unsafe at its source",
		"disabled": "it is disabled at its source", "paused": "it is paused at its source", "private": "it is private at its source",
		"deleted": "it is deleted at its source", "isdeleted": "it is deleted at its source", "isarchived": "it is archived at its source",
	}
	switches = []string{"active", "isactive", "enabled"}
)

// columns count from 0, and a field without one has -1.
type columns struct {
	of    [fieldCount]int
	flags []int
	// names are the headers as sheet.Name has them.
	names []string
}

func names(header sheet.Row) []string {
	all := make([]string, len(header.Cells))
	for i, cell := range header.Cells {
		all[i] = sheet.Name(cell)
	}
	return all
}

// known returns a test for the headers that mean something.
func known(mapping map[string]string) func(name string) bool {
	all := map[string]bool{}
	add := func(names string) {
		for name := range strings.FieldsSeq(names) {
			all[name] = true
		}
	}
	for _, f := range fields {
		add(f.aliases + " " + f.hints)
	}
	for _, d := range dialects {
		add(strings.Join(slices.Concat(d.signatures, slices.Collect(maps.Values(d.own))), " "))
	}
	for _, header := range mapping {
		add(sheet.Name(header))
	}
	return func(name string) bool { return all[name] || flags[name] != "" || slices.Contains(switches, name) }
}

// bind takes first what the user says, then what the dialect does, then aliases and at last hints.
func bind(t *table, mapping map[string]string) (columns, error) {
	c := columns{names: names(t.header)}
	for f := range c.of {
		c.of[f] = -1
	}
	settled, err := c.follow(t.header, mapping)
	if err != nil {
		return c, err
	}
	take := func(f field, names ...string) error {
		for i, name := range c.names {
			if settled[f] || !slices.Contains(names, name) || slices.Contains(c.of[:], i) {
				continue
			}
			if first := c.of[f]; first >= 0 && int(f) < len(fields) {
				return fault.Field("column", fmt.Sprintf("both %s and %s may be the %s; choose with --column %[3]s=%d or --column %[3]s=%[5]d",
					sheet.Quote(t.header.Cells[first]), sheet.Quote(t.header.Cells[i]), fields[f].name, first+1, i+1))
			}
			c.of[f] = i
		}
		settled[f] = settled[f] || c.of[f] >= 0
		return nil
	}
	var steps []error
	for f := range fieldCount {
		for name := range strings.FieldsSeq(t.dialect.own[f]) {
			steps = append(steps, take(f, name))
		}
	}
	for f, about := range fields {
		steps = append(steps, take(field(f), strings.Fields(about.aliases)...))
	}
	for f, about := range fields {
		for hint := range strings.FieldsSeq(about.hints) {
			if t.dialect.name == "" {
				steps = append(steps, take(field(f), hint))
			}
		}
	}
	for _, err := range steps {
		if err != nil {
			return c, err
		}
	}
	c.correct(t, mapping)
	for i, name := range c.names {
		if (flags[name] != "" || slices.Contains(switches, name)) && !slices.Contains(c.of[:], i) {
			c.flags = append(c.flags, i)
		}
	}
	if c.of[url] < 0 {
		return c, fault.Field("column", fmt.Sprintf("no column is known to hold the destination; name it with --column url=HEADER or its number; the file has %s",
			sheet.List(t.header.Cells)))
	}
	return c, nil
}

// correct undoes what hints get wrong in well-known layouts.
func (c *columns) correct(t *table, mapping map[string]string) {
	// In a list of redirects, the source is what leads to the target.
	if _, asked := mapping["source"]; !asked && t.dialect.name == "" && c.of[origin] >= 0 && c.of[code] < 0 && c.of[shortURL] < 0 &&
		c.of[url] >= 0 && slices.Contains([]string{"target", "destination"}, c.names[c.of[url]]) {
		c.of[code], c.of[origin] = c.of[origin], -1
	}
}

// follow applies the user's mapping, in which "none" leaves a field out.
func (c *columns) follow(header sheet.Row, mapping map[string]string) (settled [fieldCount]bool, err error) {
	var all []string
	for _, f := range fields {
		all = append(all, f.name)
	}
	for _, name := range slices.Sorted(maps.Keys(mapping)) {
		f := slices.IndexFunc(all, func(known string) bool { return sheet.Name(known) == sheet.Name(name) })
		if f < 0 {
			return settled, fault.Field("column", fmt.Sprintf("--column does not know the field %s; it takes %s", sheet.Quote(name), strings.Join(all, ", ")))
		}
		if settled[f] = true; mapping[name] != "none" {
			if c.of[f], err = header.Column("column", mapping[name]); err != nil {
				return settled, err
			}
		}
	}
	return settled, nil
}
