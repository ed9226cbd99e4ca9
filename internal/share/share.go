// Package share makes links that show a space's statistics to people without an account. Only a hash of a link's
// token is stored.
package share

import (
	"context"
	"time"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/apikey"
	"github.com/jaunt/jaunt/internal/change"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/link"
	"github.com/jaunt/jaunt/internal/receipt"
	"github.com/jaunt/jaunt/internal/sequence"
	"github.com/jaunt/jaunt/internal/space"
	"github.com/jaunt/jaunt/internal/stats"
	"github.com/jaunt/jaunt/internal/throttle"
)

// Path is followed by a token. It must never change.
const Path = "/-/share/"

// Share covers one link, or the links that have a tag at the time of asking, or else the whole space.
type Share struct {
	Hash, Name, Tag              string
	ID, SpaceID, Creator, LinkID int64
	// ExpiresAt is zero for never.
	CreatedAt, ExpiresAt time.Time
}

func (s *Share) change(kind change.Kind, actor int64) change.Change {
	return change.Change{Kind: kind, ID: s.ID, SpaceID: s.SpaceID, AccountID: s.Creator, Actor: actor}
}

type Status string

const (
	Active  Status = "active"
	Expired Status = "expired"
	// A Suspended share's space is banned, or its maker could not make it now.
	Suspended Status = "suspended"
)

type View struct {
	Share
	Status Status
	// Code is that of the link which the share covers, if it covers one.
	Code string
}

type Store interface {
	// WriteShares runs apply in a durable transaction, perhaps more than once.
	WriteShares(ctx context.Context, apply func(Tx) error) error
	ShareByHash(ctx context.Context, hash string) (Share, bool, error)
	ShareByID(ctx context.Context, id int64) (Share, bool, error)
	SharesAfter(ctx context.Context, spaceID, after int64, limit int) ([]Share, error)
	ClickedLinks(ctx context.Context, ids []int64, found func(*link.Link)) error
}

type Tx interface {
	change.Log
	receipt.Tx
	sequence.Tx
	Space(id int64) (space.Space, bool)
	Share(hash string) (Share, bool)
	PutShare(Share)
	RemoveShare(hash string)
}

type Options struct {
	Store   Store
	Keys    *apikey.Service
	Spaces  *space.Service
	Stats   *stats.Service
	BaseURL string
}

type Service struct {
	Options
	perAddress, perShare *throttle.Limiter
	// turns holds a place for each holder's query that is running.
	turns chan struct{}
}

func New(o Options) *Service {
	return &Service{
		Options: o, perAddress: throttle.New(addressRate, 0), perShare: throttle.New(shareRate, 0), turns: make(chan struct{}, queriesAtOnce),
	}
}

// standing also gives the space of an active share. Someone who has had to leave keeps no view through one.
func (s *Service) standing(ctx context.Context, share *Share) (Status, *space.Space, error) {
	if !share.ExpiresAt.IsZero() && !time.Now().Before(share.ExpiresAt) {
		return Expired, nil, nil
	}
	var home *space.Space
	ref := access.SpaceRef{ID: share.SpaceID}
	maker, err := s.Keys.CallerFor(ctx, share.Creator)
	if err == nil {
		_, err = s.Spaces.Enter(ctx, maker, ref, access.Editor)
	}
	if err == nil {
		home, err = s.Spaces.Get(ctx, maker, ref)
	}
	switch {
	case !fault.Settled(err):
		return "", nil, err
	case home == nil || home.Flags.Has(space.Banned):
		return Suspended, nil, nil
	}
	return Active, home, nil
}

// linkOf returns the zero Link if the share covers no single one.
func (s *Service) linkOf(ctx context.Context, share *Share) (found link.Link, err error) {
	if share.LinkID != 0 {
		err = s.Store.ClickedLinks(ctx, []int64{share.LinkID}, func(l *link.Link) { found = *l })
	}
	return found, err
}
