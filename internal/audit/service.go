package audit

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"math"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/link"
	"github.com/jaunt/jaunt/internal/optional"
	"github.com/jaunt/jaunt/internal/page"
	"github.com/jaunt/jaunt/internal/pause"
	"github.com/jaunt/jaunt/internal/text"
)

const (
	rowsAtOnce = 128
	// A page ends short once it has been searched for this long.
	searchFor = time.Second
	trimEvery = time.Hour
)

type Store interface {
	// AuditRows returns the rows of one shelf or of all, from the one at a position back to a clock reading.
	AuditRows(ctx context.Context, shelf optional.Value[int64], from int64, upTo Position, limit int) ([]Row, error)
	TrimAudit(ctx context.Context, before time.Time) error
	ClickedLinks(ctx context.Context, ids []int64, found func(*link.Link)) error
}

type Guard interface {
	// Oversee admits a space's owners even under a ban.
	Oversee(ctx context.Context, caller access.Caller, space access.SpaceRef) (int64, error)
}

type Service struct {
	Store Store
	Guard Guard
}

// Query selects entries. Its zero value selects all for an administrator, and otherwise those of the key's space.
type Query struct {
	Space access.SpaceRef
	// Kind is a kind, or a prefix such as link.*.
	Kind      string
	Actor     optional.Value[int64]
	SubjectID int64
	// To is left out. Either may be zero.
	From, To time.Time
}

var kindPattern = regexp.MustCompile(`^[a-z_]{1,32}\.([a-z_]{1,32}|\*)$`)

// Search is a query that its caller may ask.
type Search struct {
	store Store
	query Query
	// spaceID is 0 for the whole log.
	spaceID int64
}

func (s *Service) Open(ctx context.Context, caller access.Caller, q Query) (search *Search, err error) {
	search = &Search{store: s.Store, query: q}
	switch {
	case caller.Admin && q.Space.Handle == "":
		// This way the log of a reclaimed space stays within reach.
		search.spaceID = q.Space.ID
	default:
		if search.spaceID, err = s.Guard.Oversee(ctx, caller, q.Space); err != nil {
			return nil, err
		}
	}
	if q.Kind != "" && !kindPattern.MatchString(q.Kind) {
		return nil, fault.Field("kind", fmt.Sprintf("kind must be like link.edited or link.*, not %q", text.Excerpt(q.Kind)))
	}
	return search, nil
}

func (s *Search) selects(e *Entry) bool {
	q := &s.query
	prefix, open := strings.CutSuffix(q.Kind, "*")
	return (s.spaceID == 0 || e.SpaceID == s.spaceID) && e.Actor == q.Actor.Or(e.Actor) &&
		(q.SubjectID == 0 || e.SubjectID == q.SubjectID) &&
		(q.Kind == "" || string(e.Kind) == q.Kind || open && strings.HasPrefix(string(e.Kind), prefix))
}

// Page gives the newest entries first. It may be short, or empty, without being the last.
func (s *Search) Page(ctx context.Context, request page.Request) (found page.Of[Entry], err error) {
	// Entries before this position are still to come.
	next := Position{Clock: math.MaxInt64}
	limit, err := page.Open(request, &next)
	if err != nil {
		return found, err
	}
	if to := s.query.To; !to.IsZero() && next.Clock >= to.UnixMicro() {
		next = Position{Clock: to.UnixMicro(), Lane: -1}
	}
	var entries []Entry
	for began := time.Now(); ; {
		rows, err := s.rows(ctx, next)
		if err != nil {
			return found, err
		}
		for i := range rows {
			entries = rows[i].entries(entries[:0])
			for _, e := range slices.Backward(entries) {
				if e.Clock == next.Clock && e.Lane == next.Lane && e.Index >= next.Index {
					continue
				}
				if s.selects(&e) {
					if len(found.Items) == limit {
						found.Next = page.Cursor(next)
						return found, s.nameLinks(ctx, found.Items)
					}
					found.Items = append(found.Items, e)
				}
				next = e.Position
			}
		}
		if len(rows) < rowsAtOnce {
			return found, s.nameLinks(ctx, found.Items)
		}
		if time.Since(began) > searchFor {
			found.Next = page.Cursor(next)
			return found, s.nameLinks(ctx, found.Items)
		}
	}
}

// rows is short only at the end.
func (s *Search) rows(ctx context.Context, upTo Position) (rows []Row, err error) {
	shelves := []optional.Value[int64]{{}}
	if s.spaceID != 0 {
		shelves = []optional.Value[int64]{optional.Of(s.spaceID), optional.Of(registrationShelf(s.spaceID))}
	}
	for _, shelf := range shelves {
		more, err := s.store.AuditRows(ctx, shelf, s.query.From.UnixMicro(), upTo, rowsAtOnce)
		if err != nil {
			return nil, err
		}
		rows = append(rows, more...)
	}
	slices.SortFunc(rows, func(a, b Row) int { return cmp.Or(cmp.Compare(b.Clock, a.Clock), cmp.Compare(b.Lane, a.Lane)) })
	return rows[:min(len(rows), rowsAtOnce)], nil
}

// nameLinks adds the codes that links have now. The log holds none, since a code may be personal.
func (s *Search) nameLinks(ctx context.Context, entries []Entry) error {
	var ids []int64
	byLink := map[int64][]*Entry{}
	for i := range entries {
		if e := &entries[i]; e.Kind.Subject() == "link" {
			ids, byLink[e.SubjectID] = append(ids, e.SubjectID), append(byLink[e.SubjectID], e)
		}
	}
	return s.store.ClickedLinks(ctx, ids, func(l *link.Link) {
		for _, e := range byLink[l.ID] {
			e.Name = l.Code
		}
	})
}

// Each visits every entry, newest first. It holds nothing of the store while visit runs.
func (s *Search) Each(ctx context.Context, visit func(*Entry) error) error {
	for request := (page.Request{Limit: page.MaxItems}); ; {
		found, err := s.Page(ctx, request)
		for i := 0; i < len(found.Items) && err == nil; i++ {
			err = visit(&found.Items[i])
		}
		if request.Cursor = found.Next; err != nil || found.Next == "" {
			return err
		}
		if err := ctx.Err(); err != nil {
			return err
		}
	}
}

// KeepTrimming deletes the entries that are past the retention, until ctx ends.
func (s *Service) KeepTrimming(ctx context.Context, retention time.Duration, log *slog.Logger) {
	for again := true; again; again = pause.For(ctx, trimEvery) {
		if err := s.Store.TrimAudit(ctx, time.Now().Add(-retention)); err != nil && ctx.Err() == nil {
			log.Warn("cannot trim the audit log", "error", err)
		}
	}
}
