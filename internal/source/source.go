// Package source says what other shorteners hold, whatever the form in which they give it. The packages below it read
// those forms, and package transfer stores what they find.
package source

import (
	"context"
	"net/netip"
	"time"

	"github.com/jaunt/jaunt/internal/link"
)

// Address is a code as its source has it, not escaped. An empty Host is the source's default domain.
type Address struct{ Host, Code string }

// Link is a link at its source. Fields that the source lacks are not given.
type Link struct {
	// Address has no code if the source has none, as in a list of URLs. Fields.Code is not used.
	Address
	// Others are further addresses of the same link.
	Others []Address
	link.Fields
	// A zero time is unknown.
	CreatedAt, UpdatedAt, LastClickAt time.Time
	// Visits counts people and bots together, if the source counts at all. Bots is the part known to be bots.
	Visits, Bots int64
	Counted      bool
	// ClicksSpent is what has been set against MaxClicks.
	ClicksSpent int64
	// Withheld says why visitors could not simply follow the link, such as "it has a password at its source". Such a
	// link comes in paused.
	Withheld string
	// Losses name what the source has and Jaunt cannot keep, one sentence each.
	Losses []string
}

// Click is an entry of a source's click log. Only the address and the time are needed.
type Click struct {
	Address
	At                  time.Time
	UserAgent, Referrer string
	IP                  netip.Addr
	// Country is a code of ISO 3166.
	Country, Region, City string
	// Bot is the source's own judgement. Without it the User-Agent decides.
	Bot, BotKnown bool
}

// Item has a link, a click or a refusal.
type Item struct {
	// Line is where the item starts in a file, or its row in a workbook, from 1. An API's items are numbered in turn.
	Line  int64
	Link  *Link
	Click *Click
	// Refusal is a *fault.Error that says why a row cannot be read. Link may then hold its address.
	Refusal error
}

// Source is a file or a live service, whose form has been recognised.
type Source interface {
	// Format is a short name such as "bitly" or "yourls-sql".
	Format() string
	// HasClicks reports whether Read may give clicks.
	HasClicks() bool
	// Read gives each link before any of its clicks, in memory that does not grow with their number. It ends with the
	// first error of each, or with a *fault.Error for what spoils the whole source. each may keep what it is given.
	Read(ctx context.Context, each func(Item) error) error
	// Progress is from 0 to 1. It may be called while Read runs.
	Progress() float64
}

// Options settle what a file leaves open. Each is found by itself if it is empty. A message about an option names its
// flag, and the error's Field is the API's parameter: --date-order is date_order.
type Options struct {
	Format, Encoding, Delimiter string
	// DateOrder is "dmy" or "mdy".
	DateOrder string
	// Zone is that of times without an offset, and by default UTC.
	Zone *time.Location
	// Worksheet names a sheet of a workbook.
	Worksheet string
	// Columns maps a field, such as "url", to a column's header or its number from 1.
	Columns map[string]string
}
