package link

import (
	"time"

	"golang.org/x/text/unicode/norm"

	"github.com/jaunt/jaunt/internal/domain"
)

// ExpiringSpan is how soon an expiring link ends, and how lately it was clicked. The store's index depends on it.
const ExpiringSpan = 30 * 24 * time.Hour

type Order string

const (
	ByCreation Order = "created_at"
	ByClicks   Order = "clicks"
	ByCode     Order = "code"
)

// Position is a link's place in an order: by Number or Text, and then by ID.
type Position struct {
	Number int64  `json:"n,omitzero"`
	Text   string `json:"t,omitzero"`
	ID     int64  `json:"id"`
}

// Index narrows a scan. It has one part, or a Tag with an ExternalID, or none.
type Index struct {
	// Codes are codes or aliases, on any domain. The second may be empty.
	Codes           [2]string
	Tag, ExternalID string
	Mark            Mark
	// ExpiredAt and ExpiringAt select the links that are so at that time.
	ExpiredAt, ExpiringAt time.Time
}

// Scan asks the store for the next links of a space. It may find more than the Index selects, but never fewer.
type Scan struct {
	SpaceID int64
	Index
	// Deleted also finds deleted links.
	Deleted bool
	// Cold says that only the links in the cold archive are needed.
	Cold       bool
	Order      Order
	Descending bool
	// After is zero at the start.
	After Position
	Limit int
}

type Found struct {
	Link     Link
	Position Position
	Cold     bool
}

// scanFor takes a filter that has been checked.
func (s *Service) scanFor(q *Filter, spaceID int64) Scan {
	return Scan{SpaceID: spaceID, Index: s.indexFor(q), Deleted: q.Status == Deleted}
}

// indexFor picks the part of the filter that is likely to leave the fewest links.
func (s *Service) indexFor(q *Filter) Index {
	tag := normalTag(q.Tag)
	// A ban of an account leaves no mark on its links.
	marked := q.Status == Scheduled || flagOfStatus[q.Status] != 0 && (q.Status != StatusBanned || !s.Bans.Any())
	switch {
	case q.Code != "":
		return Index{Codes: [2]string{norm.NFC.String(q.Code)}}
	case q.Status == Deleted && q.ExternalID != "":
		// A deleted link's tags are not indexed.
		return Index{ExternalID: q.ExternalID}
	case q.ExternalID != "":
		return Index{ExternalID: q.ExternalID, Tag: tag}
	case q.Status == Deleted:
		return Index{Mark: statusMark(Deleted)}
	case q.Dead:
		return Index{Mark: deadMark}
	case marked:
		return Index{Mark: statusMark(q.Status)}
	case tag != "":
		return Index{Tag: tag}
	case q.Host != "":
		return Index{Mark: hostMark(normalHost(q.Host))}
	case q.Source != "":
		return Index{Mark: sourceMark(q.Source)}
	}
	if home, err := s.Domains.Named(q.Domain); err == nil && home.ID != domain.DefaultID {
		return Index{Mark: domainMark(home.ID)}
	}
	if q.Status == Expired {
		return Index{ExpiredAt: time.Now()}
	}
	return Index{}
}
