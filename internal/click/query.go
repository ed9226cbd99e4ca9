package click

import (
	"fmt"
	"slices"
	"time"
)

// Filter selects clicks of one space.
type Filter struct {
	SpaceID int64
	// DomainID is 0 for all domains.
	DomainID int64
	// LinkIDs is nil for all links of the space; empty but not nil, it selects nothing. It may be very long.
	LinkIDs []int64
	// A zero time leaves that side open. To is exclusive.
	From, To time.Time
	// Dimensions holds the values that a click must have. An empty one selects the unknown.
	Dimensions map[Dimension]string
}

// Audience says whether single clicks are those of people, of bots or of both.
type Audience string

const (
	People   Audience = "exclude"
	Everyone Audience = "include"
	Bots     Audience = "only"
)

func (a Audience) has(bot bool) bool { return a == Everyone || bot == (a == Bots) }

// Totals are exact, unless summaries went into them. Clicks, Visitors and Addresses count people only.
type Totals struct {
	Clicks, Visitors, Addresses, Bots int64
	// These are the parts of Clicks and Bots that were imported as mere totals.
	Undated, UndatedBots int64
}

// ByLink and ByDomain group clicks as a dimension does, but by an ID.
const (
	ByLink   Dimension = "link"
	ByDomain Dimension = "domain"
)

// Grouping divides people's clicks by Period or by By. With neither there are no groups.
type Grouping struct {
	// Period returns the stretch of time that holds a moment. All periods with a click are reported, in any order.
	Period func(time.Time) (start, end time.Time)

	By Dimension
	// Of the groups by By, Limit are reported: those with the most clicks that rank behind After, if that is set.
	After *Group
	Limit int
	// Only, unless it is nil, names the groups to report in place of those, with or without clicks.
	Only []Group

	// Undated, unless it is nil, gives visits to add: to no period, and to the unknown of a dimension.
	Undated func(visit func(Undated)) error
}

// Group is told from others by its ID, that of a link or a domain or the microsecond at which a period starts, or else
// by its Text.
type Group struct {
	ID                        int64
	Text                      string
	Clicks, Visitors, Undated int64
}

// Report counts the clicks of one moment's warehouse.
type Report struct {
	Totals
	Groups []Group
	// More says that groups rank behind those reported.
	More    bool
	Archive Archive
}

// Archive tells how a filter meets the days of which only summaries are left. A summary counts as clicks at noon UTC
// whose dimensions are unknown, and a filter by any dimension leaves it out.
type Archive struct {
	// Before is the end of the last such day. It is zero if the filter's links and range touch no summary.
	Before time.Time
	// Cut says that the range begins or ends within such a day.
	Cut bool
}

// Click is one stored visit.
type Click struct {
	Position
	LinkID      int64
	VisitorHash uint64
	Bot         bool
	// Link is empty until a Namer has filled it.
	Link LinkName
	// Texts follow TextColumns.
	Texts [len(TextColumns)]string
}

func (c *Click) Visitor() string { return fmt.Sprintf("%016x", c.VisitorHash) }

// Text returns the value of one of TextColumns.
func (c *Click) Text(column Dimension) string { return c.Texts[textIndex(column)] }

func textIndex(column Dimension) int { return slices.Index(TextColumns[:], string(column)) }

// Position is a click's place in the order of time.
type Position struct {
	// At is in microseconds since 1970, UTC.
	At     int64  `json:"at"`
	Offset uint64 `json:"offset"`
}

// Scan asks for the next clicks.
type Scan struct {
	Filter
	Audience    Audience
	OldestFirst bool
	// After is nil at the start.
	After *Position
	Limit int
}
