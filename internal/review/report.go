package review

import (
	"cmp"
	"context"
	"net/netip"
	"strings"
	"time"

	"github.com/jaunt/jaunt/internal/change"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/link"
	"github.com/jaunt/jaunt/internal/stamp"
	"github.com/jaunt/jaunt/internal/text"
	"github.com/jaunt/jaunt/internal/throttle"
)

// Reason is stored.
type Reason string

var Reasons = []Reason{"phishing", "malware", "spam", "illegal", "other"}

// Report holds nothing about who made it.
type Report struct {
	Reason Reason    `json:"reason"`
	Note   string    `json:"note,omitzero"`
	At     time.Time `json:"at"`
	// URL is the link's own destination at the time, since its owner may change that before a moderator looks.
	URL string `json:"url"`
}

// Report is for anyone. The address only counts against the rate, as does a report of a link that does not exist.
func (s *Service) Report(ctx context.Context, from netip.Addr, shortURL string, reason Reason, note string) error {
	// A browser counts a line break as one character, and sends it as two.
	note = strings.TrimSpace(strings.ReplaceAll(note, "\r\n", "\n"))
	if err := cmp.Or(checkChoice("reason", reason, Reasons...), text.Paragraphs("note", note, maxNote)); err != nil {
		return err
	}
	now := time.Now()
	if verdict := s.Reporters.Take(throttle.Address(from), now); verdict.Refused {
		return fault.Later("too_many_reports", "too many reports have come from your address; try again later", now.Add(verdict.Reset))
	}
	id, err := s.Links.IDAt(ctx, shortURL)
	if err != nil {
		return err
	}
	return s.Store.WriteReview(ctx, func(tx Tx) error {
		l, found := tx.Link(id)
		if !found {
			return errNoLink(id)
		}
		if err := checkNotErased(&l, "url"); err != nil {
			return err
		}
		item := itemOf(tx, &l)
		tx.Record(change.Change{Kind: change.ReviewReported, ID: id, Names: []string{string(reason)}})
		if !l.Flags.Has(link.Banned) && (!item.Open || !item.has(link.CauseReported)) {
			item = opened(tx, item, link.CauseReported, 0)
		}
		item.addReport(Report{Reason: reason, Note: note, At: stamp.Now(), URL: l.URL})
		tx.PutReviewItem(item)
		return nil
	})
}
