package click

import "time"

// Imported is what a link brought along from another shortener. Its numbers only rise, so importing again adds nothing
// twice.
type Imported struct {
	LinkID, SpaceID int64
	// Visits is the source's total, of which it knows Bots to be bots.
	Visits, Bots int64
	// LoggedClicks and LoggedBots came with a date, and are in the warehouse. LastAt is the latest of the first.
	LoggedClicks, LoggedBots int64
	LastAt                   time.Time
}

// Count is the part of the link's counter that was imported.
func (m Imported) Count() Count {
	bots := max(m.Bots, m.LoggedBots)
	return Count{LinkID: m.LinkID, Clicks: max(m.Visits-bots, m.LoggedClicks), Bots: bots, LastAt: m.LastAt}
}

// Raised takes the higher of each number.
func (m Imported) Raised(to Imported) Imported {
	to.Visits, to.Bots = max(m.Visits, to.Visits), max(m.Bots, to.Bots)
	to.LoggedClicks, to.LoggedBots = max(m.LoggedClicks, to.LoggedClicks), max(m.LoggedBots, to.LoggedBots)
	if m.LastAt.After(to.LastAt) {
		to.LastAt = m.LastAt
	}
	return to
}

// Undated counts visits that a source had in its totals but not in its log. ID is that of a link or a domain, or 0.
type Undated struct{ ID, Clicks, Bots int64 }
