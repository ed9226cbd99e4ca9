// Package erasure deletes accounts and spaces. A deletion takes effect in one transaction, which also stores an Order.
// Run then erases the data in small batches, each of which is safe to repeat.
package erasure

import (
	"context"
	"log/slog"
	"time"

	"github.com/jaunt/jaunt/internal/account"
	"github.com/jaunt/jaunt/internal/change"
	"github.com/jaunt/jaunt/internal/domain"
	"github.com/jaunt/jaunt/internal/link"
	"github.com/jaunt/jaunt/internal/quota"
	"github.com/jaunt/jaunt/internal/space"
)

// Batch is the most things that one write erases, so that other writes do not wait.
const Batch = 128

// Kind is stored, so its texts never change.
type Kind string

const (
	OfAccount Kind = "account"
	OfSpace   Kind = "space"
)

// Subject is a deleted account or space.
type Subject struct {
	Kind Kind
	ID   int64
}

// Subjects is a set of them.
type Subjects map[Subject]bool

func (s Subjects) HasSpace(id int64) bool   { return s[Subject{OfSpace, id}] }
func (s Subjects) HasAccount(id int64) bool { return s[Subject{OfAccount, id}] }

// Order asks for an erasure. It stays for good, since a node that was away has clicks of its own to erase.
type Order struct {
	Subject
	// Passes counts those that are done. DueAt is the time of the next, or zero after the last.
	Passes int64
	DueAt  time.Time
}

type Store interface {
	// WriteErasures runs apply in a durable transaction, perhaps more than once.
	WriteErasures(ctx context.Context, prepare func(Prefetch), apply func(Tx) error) error
	// PendingErasures returns the unfinished orders that are due first.
	PendingErasures(ctx context.Context, limit int) ([]Order, error)
	DeletedSpaces(ctx context.Context, after int64, limit int) ([]int64, error)

	// SpaceRecord also finds a reclaimed space. It is the zero Space if there is none.
	SpaceRecord(ctx context.Context, id int64) (space.Space, error)
	SpacesAfter(ctx context.Context, accountID int64, spaceType string, after int64, limit int) ([]space.Space, error)
	SpaceIDs(ctx context.Context, accountID int64, limit int) ([]int64, error)
	IdentitiesOf(ctx context.Context, accountID int64, after account.Login, limit int) ([]account.Identity, error)
	SpaceContents(ctx context.Context, of *space.Space) (Contents, error)
	AccountContents(ctx context.Context, id int64) (keys, identities int64, err error)

	// EraseLinks puts a Tombstone in place of each of the space's links. freed hears of those that were not deleted.
	EraseLinks(ctx context.Context, spaceID int64, freed func(quota.CountTx, quota.Link)) error
	// EraseRows deletes what the other tables hold of the subject.
	EraseRows(ctx context.Context, of Subject) error
	// EraseTraces goes through what all subjects share: the change feed, receipts, and the deliveries of webhooks for
	// all spaces. It reports false if a delivery was being sent, so that it must be called again.
	EraseTraces(ctx context.Context, of Subjects) (whole bool, err error)
}

type Prefetch interface{ space.Prefetch }

type Tx interface {
	account.DeletionTx
	space.Tx
	Erasure(Subject) (Order, bool)
	PutErasure(Order)
	// OrderedElsewhere reports whether it was another region that took the deletion.
	OrderedElsewhere(Subject) bool
}

type Clicks interface {
	Flush(ctx context.Context) error
	// EraseSpaces reports whether some of their clicks are left, so that it must be called again.
	EraseSpaces(ctx context.Context, spaceIDs []int64) (left bool, err error)
}

type Options struct {
	Store    Store
	Accounts account.Memory
	Spaces   *space.Service
	Domains  *domain.Service
	Quotas   *quota.Service
	Stats    Clicks
	Log      *slog.Logger
}

type Service struct {
	Options
	work chan struct{}
}

// New returns a service that must be subscribed to the feed, and then run.
func New(o Options) *Service { return &Service{Options: o, work: make(chan struct{}, 1)} }

func (s *Service) Changed(changes []change.Change) {
	for i := range changes {
		if kind := changes[i].Kind; kind == change.SpaceDeleted || kind == change.AccountDeleted {
			s.wake()
		}
	}
}

func (s *Service) Lost(context.Context) error {
	s.wake()
	return nil
}

func (s *Service) wake() {
	select {
	case s.work <- struct{}{}:
	default:
	}
}

// Tombstone is what is left of a link: enough for its codes, and the paths below them, to answer 410.
func Tombstone(l *link.Link, now time.Time) link.Link {
	left := link.Link{
		ID: l.ID, SpaceID: l.SpaceID, DomainID: l.DomainID, Creator: l.Creator, Code: l.Code,
		Details: link.Details{Aliases: l.Details.Aliases}, CreatedAt: l.CreatedAt, UpdatedAt: now, DeletedAt: now,
	}
	if l.Behaviour().ForwardPath {
		left.Details.Behaviour = &link.Behaviour{ForwardPath: true}
	}
	return left
}
