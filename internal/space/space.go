// Package space holds spaces: handles with owners and members, which links, keys and statistics belong to.
package space

import (
	"context"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/account"
	"github.com/jaunt/jaunt/internal/change"
	"github.com/jaunt/jaunt/internal/code"
	"github.com/jaunt/jaunt/internal/name"
	"github.com/jaunt/jaunt/internal/receipt"
	"github.com/jaunt/jaunt/internal/sequence"
)

// The first administrator's space.
const (
	FirstID     = 1
	FirstHandle = "main"
)

type Space struct {
	ID, Creator             int64
	Handle                  string
	HandleType              HandleType
	Type, Name, Description string
	Flags                   Flags
	// Attributes is a compact JSON object, or empty.
	Attributes jsontext.Value `json:",omitzero"`
	// Owners repeats the members with that role, in order of ID. So one row answers a look-up, and one lock decides
	// who left last.
	Owners []int64
	Public bool
	// ByService says that a key for the space service registered it, so such keys may change it.
	ByService bool

	CreatedAt, UpdatedAt, ReclaimedAt time.Time
}

type Member struct {
	SpaceID, AccountID int64
	Role               access.Role
	CreatedAt          time.Time
}

// Service is also the Guard of every other service.
type Service struct {
	Store    Store
	Memory   Memory
	Accounts account.Memory
	IDs      *sequence.Allocator
	// Words are kept out of new URL handles. They may be nil.
	Words *code.Words
}

type Store interface {
	// WriteSpaces runs apply in a durable transaction, perhaps more than once.
	WriteSpaces(ctx context.Context, prepare func(Prefetch), apply func(Tx) error) error
	// SpacesAfter lists spaces by ID, leaving out reclaimed ones. An account of 0 and an empty type select all.
	SpacesAfter(ctx context.Context, accountID int64, spaceType string, after int64, limit int) ([]Space, error)
	// Members lists those of a space by account.
	Members(ctx context.Context, space *Space, after int64, limit int) ([]Member, error)
}

type Prefetch interface {
	name.Prefetch
	WantSpace(id int64)
	WantMember(spaceID, accountID int64)
}

type Tx interface {
	change.Log
	receipt.Tx
	name.Table
	Space(id int64) (Space, bool)
	AddSpace(Space)
	PutSpace(Space)
	Member(spaceID, accountID int64) (Member, bool)
	// AddMember is for a space that is new.
	AddMember(Member)
	PutMember(Member)
	RemoveMember(spaceID, accountID int64)
	// OtherMembers returns the accounts that are in the space without owning it.
	OtherMembers(spaceID int64) []int64
	Standing(spaceID int64) Standing
	PutStanding(Standing)
}

// MaxListed is the most spaces that Memory lists for an account, and that one batch of look-ups gives.
const MaxListed = 10_000

// Memory holds spaces. What it returns is shared, and must not be changed.
type Memory interface {
	// Space and Spaces give nil where there is none, or only a reclaimed one.
	Space(ctx context.Context, id int64) (*Space, error)
	Spaces(ctx context.Context, ids []int64) ([]*Space, error)
	// Role is empty for an account that is not in the space.
	Role(ctx context.Context, spaceID, accountID int64) (access.Role, error)
	// SpaceIDs returns those that each account is in, in order, or nil if there are none.
	SpaceIDs(ctx context.Context, accountIDs []int64) ([]*Listing, error)
}

// Listing holds an account's spaces, unless they are more than MaxListed.
type Listing struct {
	IDs     []int64
	TooMany bool
}

func (s *Space) change(kind change.Kind, actor int64) change.Change {
	return change.Change{Kind: kind, ID: s.ID, SpaceID: s.ID, Actor: actor}
}

func (s *Space) binding() name.Binding {
	b := name.Handles.Bind(string(s.HandleType), s.Handle, s.ID)
	b.CreatedAt = s.UpdatedAt
	return b
}
