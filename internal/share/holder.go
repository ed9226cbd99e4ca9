package share

import (
	"cmp"
	"context"
	"fmt"
	"net/netip"
	"time"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/apikey"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/link"
	"github.com/jaunt/jaunt/internal/stats"
	"github.com/jaunt/jaunt/internal/throttle"
)

const (
	// queriesAtOnce leaves half of the warehouse's turns to members.
	queriesAtOnce = 2
	// grain keeps a holder from finding the moment of a click by halving a range. Every zone's midnight lies on it.
	grain = 15 * time.Minute
)

var (
	addressRate = throttle.Rate{Count: 300, Per: time.Minute}
	shareRate   = throttle.Rate{Count: 1200, Per: time.Minute}

	// errClosed does not tell a holder why.
	errClosed = fault.New(fault.NotFound, "share_not_found", "this shared link does not exist, or no longer works")
)

// Holder is whoever presents a token.
type Holder struct {
	Token string
	From  netip.Addr
}

// Cover is all that a holder learns of a share.
type Cover struct {
	Name, Space, Tag string
	LinkID           int64
	// Code is empty for a guarded link.
	Code      string
	ExpiresAt time.Time
}

func pace(limiter *throttle.Limiter, key throttle.Key, who string) error {
	now := time.Now()
	if verdict := limiter.Take(key, now); verdict.Refused {
		return fault.Later("rate_limited", fmt.Sprintf("this %s has reached the limit of %d calls a minute", who, verdict.Limit), now.Add(verdict.Reset))
	}
	return nil
}

// open reads the store every time, so a revocation holds at once on every node.
func (s *Service) open(ctx context.Context, h Holder) (share Share, spaceName string, err error) {
	if err := pace(s.perAddress, throttle.Address(h.From), "address"); err != nil {
		return share, "", err
	}
	share, found, err := s.Store.ShareByHash(ctx, apikey.Hash(h.Token))
	if err != nil || !found {
		return share, "", cmp.Or[error](err, errClosed)
	}
	status, home, err := s.standing(ctx, &share)
	if status != Active {
		return share, "", cmp.Or[error](err, errClosed)
	}
	// The handle is no stand-in for the name, since it may be an email address or a phone number.
	return share, home.Name, pace(s.perShare, throttle.ID(share.ID), "shared link")
}

func (s *Service) Cover(ctx context.Context, h Holder) (Cover, error) {
	share, spaceName, err := s.open(ctx, h)
	if err != nil {
		return Cover{}, err
	}
	covered, err := s.linkOf(ctx, &share)
	return Cover{
		Name: share.Name, Space: spaceName, Tag: share.Tag, LinkID: share.LinkID, Code: shownCode(&covered), ExpiresAt: share.ExpiresAt,
	}, err
}

// shownCode withholds a code that its link's guard may depend on.
func shownCode(l *link.Link) string {
	if l.Guarded() || !l.DeletedAt.IsZero() {
		return ""
	}
	return l.Code
}

// Report answers with one page of rows, and no cursor.
func (s *Service) Report(ctx context.Context, h Holder, asked stats.Question) (stats.Answer, error) {
	share, _, err := s.open(ctx, h)
	if err != nil {
		return stats.Answer{}, err
	}
	question, err := share.confine(&asked)
	if err != nil {
		return stats.Answer{}, err
	}
	select {
	case s.turns <- struct{}{}:
		defer func() { <-s.turns }()
	case <-ctx.Done():
		return stats.Answer{}, fault.New(fault.Unreadable, "cancelled", "the caller left before the answer")
	case <-time.After(s.Stats.Timeout):
		return stats.Answer{}, fault.Later("rate_limited", "too many shared pages are being read at once", time.Now().Add(s.Stats.Timeout))
	}
	answer, err := s.Stats.Report(ctx, access.Caller{Kind: access.SpaceKey, SpaceID: share.SpaceID, Role: access.Viewer}, question)
	if answer.Next = ""; err == nil {
		err = s.hideCodes(ctx, answer.Rows)
	}
	if err == nil && answer.Previous != nil {
		err = s.hideCodes(ctx, answer.Previous.Rows)
	}
	if err != nil {
		return stats.Answer{}, err
	}
	return answer, nil
}

// confine copies only what it knows, so a filter that statistics gain later is not a holder's by accident.
func (s *Share) confine(asked *stats.Question) (q stats.Question, err error) {
	for _, refused := range []struct {
		field string
		given bool
	}{
		{"space", asked.Space != access.SpaceRef{}}, {"code", asked.Link.Code != ""}, {"external_id", asked.ExternalID != ""},
		{"tag", asked.Tag != "" && asked.Tag != s.Tag}, {"link_id", s.LinkID != 0 && asked.LinkID != 0 && asked.LinkID != s.LinkID},
		{"cursor", asked.Page.Cursor != ""},
	} {
		if refused.given {
			return q, fault.New(fault.Forbidden, "forbidden", "this shared link does not allow that "+refused.field).On(refused.field)
		}
	}
	from, to, err := stats.Range(asked.From, asked.To, asked.Zone)
	if err != nil {
		return q, err
	}
	if !from.Truncate(grain).Equal(from) || !to.Truncate(grain).Equal(to) {
		return q, fault.Field("from", "through a shared link, from and to must be dates or whole quarters of an hour")
	}
	// The period before a range that ends now would begin at an arbitrary moment.
	if asked.Compare != "" && asked.To == "" {
		return q, fault.Field("to", "through a shared link, compare needs to")
	}
	return stats.Question{GroupBy: asked.GroupBy, Compare: asked.Compare, Page: asked.Page, Query: stats.Query{
		LinkID: cmp.Or(s.LinkID, asked.LinkID), Tag: s.Tag, Link: link.Address{Domain: asked.Link.Domain},
		From: asked.From, To: asked.To, Zone: asked.Zone, Dimensions: asked.Dimensions, Unknown: asked.Unknown,
	}}, nil
}

func (s *Service) hideCodes(ctx context.Context, rows []stats.Row) error {
	var ids []int64
	for i := range rows {
		if rows[i].LinkID != 0 {
			ids = append(ids, rows[i].LinkID)
		}
	}
	if len(ids) == 0 {
		return nil
	}
	codes := map[int64]string{}
	err := s.Store.ClickedLinks(ctx, ids, func(l *link.Link) { codes[l.ID] = shownCode(l) })
	for i := range rows {
		row := &rows[i]
		row.Key, row.Link.Code, row.Link.ExternalID = codes[row.LinkID], codes[row.LinkID], ""
	}
	return err
}
