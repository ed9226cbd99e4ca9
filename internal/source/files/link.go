package files

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/optional"
	"github.com/jaunt/jaunt/internal/sheet"
	"github.com/jaunt/jaunt/internal/source"
)

var errRoot = fault.Field("code", "the short URL has no path, so it is the domain's own redirect; set that on the domain")

// value is a field's text, without what spreadsheets and people put around it.
func (t *table) value(row sheet.Row, f field) string {
	cell := row.Cell(t.columns.of[f])
	switch {
	case cell == "" || t.keyed && f != url:
		return cell
	case t.dialect.name == jauntFormat && !strings.HasPrefix(t.header.Cell(t.columns.of[f]), " ") &&
		(f == code || f == title || f == description || f == origin || f == externalID):
		return row.Text(t.columns.of[f])
	}
	cell = strings.TrimSpace(cell)
	// ="007" is how some programs keep Excel from making a number of a text.
	if inner, found := strings.CutPrefix(cell, `="`); found && strings.IndexByte(inner, '"') == len(inner)-1 && inner != "" {
		return inner[:len(inner)-1]
	}
	if t.dialect.bare || row.Kinds != nil {
		return cell
	}
	return sheet.Unguard(cell)
}

// link also returns what it has read so far if it refuses the row.
func (t *table) link(row sheet.Row) (*source.Link, error) {
	if width := len(t.header.Cells); len(row.Cells) > width && row.Width() > width && t.dialect != urlList {
		return nil, sheet.Broken(fmt.Sprintf("the row has %d cells where %d are expected; a cell that holds the delimiter needs quotes", row.Width(), width))
	}
	l := new(source.Link)
	if err := t.address(row, l); err != nil {
		return l, err
	}
	if l.URL = t.given(row, url); !l.URL.Given {
		return l, fault.Field("url", "the row has no destination")
	}
	if !mayBeURL(l.URL.Value) {
		return l, fault.Field("url", "the destination "+sheet.Quote(l.URL.Value)+" is not a URL")
	}
	// A sheet of URLs often has a column for their own domains.
	if host, _ := splitShort(l.URL.Value); t.dialect == generic && l.Address.Code == "" && strings.HasSuffix("."+host, "."+l.Host) {
		l.Host = ""
	}
	l.Title, l.Description, l.Source, l.ExternalID = t.given(row, title), t.given(row, description), t.given(row, origin), t.given(row, externalID)
	if list := t.tags(row); list != nil {
		l.Tags = optional.Of(list)
	}
	if answer := says(t.value(row, forwardQuery)); answer == yes || answer == no {
		l.ForwardQuery = optional.Of(answer == yes)
	}
	if err := cmp.Or(t.times(row, l), t.counts(row, l)); err != nil {
		return l, err
	}
	l.Withheld = t.withheld(row, l)
	if t.dialect.finish != nil {
		return l, t.dialect.finish(t, row, l)
	}
	return l, nil
}

func (t *table) given(row sheet.Row, f field) optional.Value[string] {
	text := t.value(row, f)
	return optional.Value[string]{Given: text != "", Value: text}
}

// splitShort takes a short URL apart, with or without its scheme. The path is still escaped.
func splitShort(short string) (host, path string) {
	if sheet.IsURL(short) {
		_, short, _ = strings.Cut(short, "://")
	}
	if end := strings.IndexAny(short, "?#"); end >= 0 {
		short = short[:end]
	}
	host, path, found := strings.Cut(short, "/")
	if !found && !strings.Contains(host, ".") {
		return "", host
	}
	return strings.ToLower(host), path
}

func (t *table) address(row sheet.Row, l *source.Link) error {
	short, own := t.value(row, shortURL), t.value(row, code)
	if sheet.IsURL(own) {
		short, own = own, ""
	}
	if rest, rooted := strings.CutPrefix(own, "/"); rooted && t.dialect == generic {
		// YOURLS's plug-in writes /code/, also in a file that has lost its other columns.
		if own = rest; t.columns.names[t.columns.of[code]] == "source" {
			own = strings.TrimSuffix(own, "/")
		}
	}
	host, path := splitShort(short)
	l.Host, l.Address.Code = host, own
	if named := t.value(row, domain); t.columns.of[domain] >= 0 {
		if sheet.IsURL(named) {
			named, _ = splitShort(named)
		}
		l.Host = strings.ToLower(strings.TrimSuffix(named, "/"))
	}
	// A spreadsheet makes 7 of 007, 1.20E+04 of 12e3 and a date of mar1, but leaves the short URL alone. A code that
	// has been cut from the short URL is escaped as that is.
	changed := !t.keyed && (row.Kind(t.columns.of[code]) == sheet.Date || isScientific(own))
	switch {
	case path != "" && (own == "" || changed || !t.keyed && (own == path || own == strings.TrimLeft(path, "0") || own == "TRUE" || own == "FALSE")):
		l.Address.Code = unescape(path)
	case changed:
		return fault.Field("code", "a spreadsheet has turned the code into "+sheet.Quote(own)+"; use the file as it was exported, or format the column as text")
	case own == "" && short != "":
		return errRoot
	}
	for _, other := range strings.FieldsFunc(t.value(row, others), func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(",;|", r) }) {
		host, path := splitShort(other)
		switch address := (source.Address{Host: cmp.Or(host, l.Host), Code: unescape(path)}); {
		case sheet.Absent(other) || path == "":
		case l.Address.Code == "":
			l.Address = address
		case address != l.Address && !slices.Contains(l.Others, address):
			if l.Others = append(l.Others, address); len(l.Others) > maxOthers {
				return fault.Field("code", fmt.Sprintf("the link has more than %d short URLs", maxOthers))
			}
		}
	}
	if l.Address.Code == "" && !t.dialect.codeless {
		return fault.Field("code", "the row has no short URL or code; --format csv or --format json gives such rows new codes")
	}
	return nil
}

const maxOthers = 100

func isScientific(text string) bool {
	mantissa, exponent, found := strings.Cut(text, "E+")
	return found && mantissa != "" && len(exponent) >= 2 && strings.Trim(mantissa+exponent, "0123456789.,") == ""
}

// tags are split at commas. A cell without one is split at bars, and in a file of no known product also at semicolons.
func (t *table) tags(row sheet.Row) []string {
	cell := t.value(row, tags)
	switch {
	case cell == "":
		return nil
	case t.keyed && row.Kind(t.columns.of[tags]) == listKind, t.dialect.name == jauntFormat, t.dialect.name == "dub":
		return sheet.SplitTags(cell)
	case cell[0] == '[' && cell[len(cell)-1] == ']':
		if list, ok := texts([]byte(cell)); ok {
			return list
		}
	}
	// Shlink's web client joins with bars, and a tag of its may hold a comma.
	separator := "|"
	if !t.fromShlinkClient() && strings.Contains(cell, ",") {
		return sheet.SplitTags(cell)
	} else if t.dialect == generic && !strings.Contains(cell, "|") {
		separator = ";"
	}
	var list []string
	for tag := range strings.SplitSeq(cell, separator) {
		if tag = strings.TrimSpace(tag); tag != "" {
			list = append(list, tag)
		}
	}
	return list
}

func (t *table) refuse(f field, err error) error {
	name := "date"
	if int(f) < len(fields) {
		name = fields[f].name
	}
	detail := fmt.Sprintf("in column %s, %v", sheet.Quote(strings.TrimSpace(t.header.Cell(t.columns.of[f]))), err)
	if errors.Is(err, sheet.ErrDateOrder) {
		name = "date_order"
	}
	return fault.Field(name, detail)
}

func (t *table) times(row sheet.Row, l *source.Link) error {
	for _, into := range [...]struct {
		field
		at *time.Time
	}{{createdAt, &l.CreatedAt}, {updatedAt, &l.UpdatedAt}, {expiresAt, &l.ExpiresAt.Value}, {startsAt, &l.StartsAt.Value}, {lastClickAt, &l.LastClickAt}} {
		if cell := t.value(row, into.field); cell != "" {
			var err error
			if *into.at, err = t.dates.Parse(strings.TrimSpace(cell)); err != nil {
				return t.refuse(into.field, err)
			}
		}
	}
	l.ExpiresAt.Given, l.StartsAt.Given = !l.ExpiresAt.Value.IsZero(), !l.StartsAt.Value.IsZero()
	return nil
}

func (t *table) counts(row sheet.Row, l *source.Link) error {
	for _, into := range [...]struct {
		field
		count *int64
	}{{clicks, &l.Visits}, {bots, &l.Bots}, {maxClicks, &l.MaxClicks.Value}} {
		if cell := strings.TrimSpace(t.value(row, into.field)); !sheet.Absent(cell) {
			var err error
			if *into.count, err = sheet.Count(cell, row.Kind(t.columns.of[into.field])); err != nil {
				return t.refuse(into.field, err)
			}
			l.Counted = l.Counted || into.field == clicks
		}
	}
	if l.MaxClicks.Given = l.MaxClicks.Value > 0; l.MaxClicks.Given {
		l.ClicksSpent = l.Visits
	}
	return nil
}

type answer uint8

const (
	nothing answer = iota
	yes
	no
	unclear
)

// says knows the words that spreadsheets have for true and false in the larger languages.
func says(cell string) answer {
	if cell = strings.TrimSpace(cell); sheet.Absent(cell) {
		return nothing
	}
	switch strings.ToLower(cell) {
	case "true", "yes", "y", "t", "1", "on", "wahr", "vrai", "verdadero", "verdadeiro", "vero", "waar", "ja", "oui", "是":
		return yes
	case "false", "no", "n", "f", "0", "off", "falsch", "faux", "falso", "onwaar", "nein", "non", "否":
		return no
	}
	return unclear
}

// withheld takes whatever it does not understand as a reason, since a link that is paused by mistake can be resumed.
func (t *table) withheld(row sheet.Row, l *source.Link) string {
	for _, column := range t.columns.flags {
		reason, cell := flags[t.columns.names[column]], row.Cell(column)
		switch answer := says(cell); {
		case reason == "" && (answer == no || answer == unclear):
			return "it is disabled at its source"
		case reason != "" && (answer == yes || answer == unclear):
			return reason
		}
	}
	state := t.value(row, status)
	switch sheet.Name(state) {
	case "active", "enabled", "live", "ok", "public", "published", "301", "302", "307", "308":
		return ""
	case "expired":
		if l.ExpiresAt.Given {
			return ""
		}
	}
	if answer := says(state); answer == nothing || answer == yes {
		return ""
	}
	return "its status at its source is " + sheet.Quote(state)
}
