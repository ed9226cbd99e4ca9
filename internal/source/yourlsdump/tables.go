package yourlsdump

import (
	"cmp"
	"slices"
	"strings"

	"github.com/jaunt/jaunt/internal/source"
)

// role is one of the two tables that are read. Their names are a prefix and the suffix.
type role struct {
	suffix string
	// columns are those of YOURLS, in its order. A table without the needed ones belongs to another program.
	columns []string
	needed  []int
	time    int
	item    func(*row) source.Item
}

// The columns of the table of links.
const (
	linkKeyword = iota
	linkURL
	linkTitle
	linkTime
	_
	linkClicks
)

// The columns of the log.
const (
	_ = iota
	clickTime
	clickKeyword
	clickReferrer
	clickAgent
	clickAddress
	clickCountry
	mostColumns
)

var (
	linkRole = &role{
		suffix: "url", columns: []string{"keyword", "url", "title", "timestamp", "ip", "clicks"},
		needed: []int{linkKeyword, linkURL}, time: linkTime, item: (*row).link,
	}
	logRole = &role{
		suffix: "log", columns: []string{"click_id", "click_time", "shorturl", "referrer", "user_agent", "ip_address", "country_code"},
		needed: []int{clickTime, clickKeyword}, time: clickTime, item: (*row).click,
	}
)

func roleOf(name tableName) *role {
	for _, r := range []*role{linkRole, logRole} {
		if strings.HasSuffix(strings.ToLower(name.table), r.suffix) {
			return r
		}
	}
	return nil
}

// layout has, for each value of a row, its place among a role's columns, or -1.
type layout []int16

func (r *role) layoutOf(columns []string) layout {
	places := make(layout, len(columns))
	for i, name := range columns {
		places[i] = int16(slices.Index(r.columns, name))
	}
	return places
}

func (r *role) fits(places layout) bool {
	return !slices.ContainsFunc(r.needed, func(place int) bool { return !slices.Contains(places, int16(place)) })
}

// table is one whose name suits a role.
type table struct {
	name tableName
	role *role
	// layout is for rows without a list of columns. It is nil if the dump does not tell.
	layout layout
	latin1 [mostColumns]bool
	// zoned says that the time is a TIMESTAMP, which the server writes in the session's zone. A DATETIME has no zone.
	zoned bool

	// hasRows says that some statement gives rows which fit the role, and unclear that one gives rows of unknown columns.
	hasRows, unclear bool
	// The rows lie in statements that start from first up to last, and end before stop. The session is that of first.
	first      position
	last, stop int64
	session    session
}

func (t *table) size() int64 {
	if t == nil {
		return 0
	}
	return t.stop - t.first.offset
}

// layoutFor gives that of a statement, or nil.
func (t *table) layoutFor(columns []string) layout {
	if columns != nil {
		return t.role.layoutOf(columns)
	}
	return t.layout
}

var notColumns = []string{"PRIMARY", "KEY", "INDEX", "UNIQUE", "FULLTEXT", "SPATIAL", "CONSTRAINT", "FOREIGN", "CHECK", "PERIOD"}

// define reads CREATE TABLE from its opening bracket.
func (t *table) define(l *lexer) error {
	var charsets [mostColumns]string
	t.layout = layout{}
	for l.kind != ')' {
		if l.next(); !l.isName() || len(t.layout) == maxColumns {
			return l.unexpected("the name of a column")
		}
		place, charset := -1, charsetFinder{lexer: l}
		if !slices.ContainsFunc(notColumns, l.is) {
			place = slices.Index(t.role.columns, strings.ToLower(l.name()))
			t.layout = append(t.layout, int16(place))
			if l.next(); place == t.role.time {
				t.zoned = l.is("TIMESTAMP")
			}
		}
		if l.skipItem(charset.visit); l.kind != ',' && l.kind != ')' {
			return l.unexpected("a closing bracket")
		}
		if place >= 0 {
			charsets[place] = charset.found
		}
	}
	l.next()
	fallback := charsetFinder{lexer: l}
	l.skipItem(fallback.visit)
	for place, charset := range charsets {
		t.latin1[place] = strings.HasPrefix(cmp.Or(charset, fallback.found), "latin1")
	}
	return nil
}

// charsetFinder picks the name of a character set or a collation out of the tokens that it is shown.
type charsetFinder struct {
	*lexer
	comesNext bool
	found     string
}

func (f *charsetFinder) visit() {
	switch {
	case f.is("CHARSET"), f.is("SET"), f.is("COLLATE"):
		f.comesNext = true
	case f.comesNext && f.isName():
		f.comesNext, f.found = false, strings.ToLower(f.name())
	}
}
