package link

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"

	"github.com/jaunt/jaunt/internal/code"
	"github.com/jaunt/jaunt/internal/destination"
	"github.com/jaunt/jaunt/internal/domain"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/text"
)

const (
	maxQuery = 1024
	// AnyStatus selects all links that are not deleted.
	AnyStatus Status = "all"
)

// Filter selects links. An empty one selects all but the archived and the deleted. Jobs store it as JSON.
type Filter struct {
	// Text holds words that must all occur in the link, in any case.
	Text       string `json:"q,omitzero"`
	Domain     string `json:"domain,omitzero"`
	Tag        string `json:"tag,omitzero"`
	Source     string `json:"source,omitzero"`
	ExternalID string `json:"external_id,omitzero"`
	Status     Status `json:"status,omitzero"`
	Dead       bool   `json:"dead,omitzero"`
	// Code is the code or an alias, exactly. Host is that of the link's own destination.
	Code string `json:"code,omitzero"`
	Host string `json:"host,omitzero"`
}

func (q *Filter) check() error {
	if !slices.Contains([]Status{"", Active, Scheduled, StatusPaused, Expired, StatusUsedUp, StatusArchived, StatusHeld, Blocked, StatusBanned, Deleted, AnyStatus}, q.Status) {
		return fault.Field("status", fmt.Sprintf(
			"status must be active, scheduled, paused, expired, used_up, archived, held, blocked, banned, deleted or all, not %q", text.Excerpt(string(q.Status))))
	}
	if q.Host != "" && normalHost(q.Host) == "" {
		return fault.Field("host", fmt.Sprintf("host must be a host such as example.com, without a port or a path, not %q", text.Excerpt(q.Host)))
	}
	return cmp.Or(text.Line("q", q.Text, maxQuery), text.Line("code", q.Code, code.MaxBytes), checkLabels(q.Tag, q.ExternalID))
}

// normalHost is empty unless the text is a host, or a URL with nothing after its host.
func normalHost(typed string) string {
	cleaned, err := destination.Clean(typed)
	if err != nil {
		// A host of one label needs a scheme.
		cleaned, err = destination.Clean("https://" + strings.TrimSpace(typed))
	}
	if err != nil {
		return ""
	}
	if place := destination.PlaceOf(cleaned.URL); strings.Trim(place.Path, "/")+place.Port+place.Query+place.Fragment == "" {
		return place.Host
	}
	return ""
}

func (s *Service) takesStatusOf(q *Filter, l *Link, now time.Time) bool {
	status := l.Status(now)
	if q.Status != "" && q.Status != AnyStatus {
		status = s.statusOf(l, now)
	}
	switch {
	case status == Deleted || q.Status == Deleted || q.Status == Blocked || q.Status == StatusHeld || q.Status == StatusBanned:
		return status == q.Status
	case q.Status == AnyStatus:
		return true
	case l.Flags.Has(Archived):
		return q.Status == StatusArchived
	default:
		return q.Status == "" || q.Status == status
	}
}

func checkLabels(tag, externalID string) error {
	return cmp.Or(text.Line("tag", tag, maxTag), text.Line("external_id", externalID, maxExternalID))
}

// matcher applies the whole filter. Searching here, not in SQL, folds case alike on every engine.
func (s *Service) matcher(q *Filter) (func(*Link, time.Time) bool, error) {
	if err := q.check(); err != nil {
		return nil, err
	}
	home, err := s.Domains.Named(q.Domain)
	if err != nil {
		return nil, err
	}
	tag, host, own := normalTag(q.Tag), normalHost(q.Host), norm.NFC.String(q.Code)
	var words []word
	for _, typed := range strings.Fields(q.Text) {
		at, path := s.locate(typed)
		words = append(words, word{folded: code.Fold(typed), home: at, code: code.Fold(string(code.TrimTrailing([]byte(path))))})
	}
	return func(l *Link, now time.Time) bool {
		return (q.Domain == "" || l.DomainID == home.ID) && (q.Source == "" || l.Source == q.Source) &&
			s.takesStatusOf(q, l, now) && (!q.Dead || l.Details.Dead != nil) &&
			(q.ExternalID == "" || l.ExternalID == q.ExternalID) && (tag == "" || slices.Contains(l.Details.Tags, tag)) &&
			(own == "" || slices.Contains(l.codes(), own)) && (host == "" || l.host() == host) &&
			(len(words) == 0 || l.holdsAll(words))
	}, nil
}

// word is a part of a search. If it is a short URL, it has a home and a code, and finds that very link.
type word struct {
	folded, code string
	home         *domain.Domain
}

func (w *word) names(l *Link) bool {
	return w.home != nil && w.home.ID == l.DomainID && slices.ContainsFunc(l.codes(), func(own string) bool {
		return code.Fold(string(code.TrimTrailing([]byte(own)))) == w.code
	})
}

func (l *Link) holdsAll(words []word) bool {
	parts := []string{l.Code, l.URL, l.Title, l.Details.Description, l.ExternalID}
	if decoded, err := url.PathUnescape(l.URL); err == nil && decoded != l.URL {
		parts = append(parts, decoded)
	}
	searched := code.Fold(strings.Join(slices.Concat(parts, l.Details.Tags, l.Details.Aliases), "\n"))
	return !slices.ContainsFunc(words, func(w word) bool { return !strings.Contains(searched, w.folded) && !w.names(l) })
}
