package review

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/jaunt/jaunt/internal/account"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/link"
	"github.com/jaunt/jaunt/internal/space"
	"github.com/jaunt/jaunt/internal/text"
	"github.com/jaunt/jaunt/internal/throttle"
)

const maxNote = 1000

type Service struct {
	Store     Store
	Links     *link.Service
	Spaces    *space.Service
	Accounts  account.Memory
	Bans      *account.Bans
	Standings Standings
	// Reporters limits the reports from each address. It may be nil.
	Reporters *throttle.Limiter
}

// Standings knows the spaces that are closed.
type Standings interface {
	Of(spaceID int64) (banned, reclaimed bool)
}

type Store interface {
	// WriteReview runs apply in a durable transaction, perhaps more than once.
	WriteReview(ctx context.Context, apply func(Tx) error) error
	LinksByID(ctx context.Context, ids []int64) (map[int64]link.Link, error)
	ReviewItem(ctx context.Context, linkID int64) (Item, bool, error)
	// ReviewItems returns the next items, in the order in which they were opened.
	ReviewItems(ctx context.Context, scope Scope, onlyOpen bool, after Position, limit int) ([]Item, error)
	// DueReviewItems returns the items whose AskAt has come, the longest due first.
	DueReviewItems(ctx context.Context, now time.Time, limit int) ([]Item, error)
	// Verdicts returns those with lower IDs, newest first.
	Verdicts(ctx context.Context, scope Scope, below int64, limit int) ([]Verdict, error)
}

// Scope narrows a list by the IDs that are not 0.
type Scope struct{ LinkID, SpaceID, AccountID int64 }

type Position struct {
	OpenedAt int64 `json:"at"`
	LinkID   int64 `json:"link"`
}

type Tx interface {
	link.Tx
	space.Tx
	Account(id int64) (account.Account, bool)
	AccountBan(accountID int64) account.Ban
	PutAccountBan(account.Ban)
	ReviewItem(linkID int64) (Item, bool)
	AddReviewItem(Item)
	PutReviewItem(Item)
	NextVerdictID() int64
	Verdict(id int64) (Verdict, bool)
	PutVerdict(Verdict)
}

// SpaceBanned takes no lock, reads no store and allocates nothing.
func (s *Service) SpaceBanned(spaceID int64) bool {
	banned, _ := s.Standings.Of(spaceID)
	return banned
}

// waits reports whether an item needs a verdict. Working this out, rather than closing items, lets a ban of a space or
// an account clear all its links from the queue, and undoing it bring them back.
func (s *Service) waits(item *Item) bool {
	banned, reclaimed := s.Standings.Of(item.SpaceID)
	return item.Open && !banned && !reclaimed && !s.Bans.Has(item.Creator)
}

func errNoLink(id int64) error {
	return fault.New(fault.NotFound, "link_not_found", fmt.Sprintf("there is no link with the ID %d", id)).On("link")
}

// checkNotErased keeps new notes off the links of a deleted space, since nothing would erase them.
func checkNotErased(l *link.Link, field string) error {
	if l.IsErased() {
		return fault.New(fault.NotFound, "link_not_found", "the link has been deleted for good, and leads nowhere").On(field)
	}
	return nil
}

// checkChoice refuses a value that is none of the choices.
func checkChoice[T ~string](field string, value T, choices ...T) error {
	names := make([]string, len(choices))
	for i, choice := range choices {
		if choice == value {
			return nil
		}
		names[i] = string(choice)
	}
	last := len(names) - 1
	return fault.Field(field, fmt.Sprintf("%s must be %s or %s, not %q",
		field, strings.Join(names[:last], ", "), names[last], text.Excerpt(string(value))))
}
