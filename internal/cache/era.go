package cache

import (
	"context"
	"crypto/rand"
	"errors"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/jaunt/jaunt/internal/change"
)

const (
	// An era is far shorter than the feed's retention, so no lane can come and go unseen within one.
	eraLasts = change.Retention / 4
	// A node that would have to replay more changes than this begins a new era instead.
	mostReplayed  = 500_000
	checkEraEvery = time.Second
	eraKey        = "era"
)

// era is the position in the feed from which all nodes count changes. An entry is good only within its era.
type era struct {
	ID    string
	Began time.Time
	Base  change.Position
	// Witness is in the database unless that has gone back to before the era.
	Witness int64
}

func (e *era) isOver() bool { return time.Since(e.Began).Abs() > eraLasts }

// agreeOnEra joins the era that the remote cache names, if the database bears it out, and otherwise names another.
func (s *Second) agreeOnEra(ctx context.Context) error {
	found, err := s.remote.Get(s.prefix + eraKey)
	if err != nil {
		return nil //nolint:nilerr // The remote cache reports its own trouble.
	}
	var named era
	if plain, err := s.eraSeal.Open(nil, nil, found[0], nil); err == nil && json.Unmarshal(plain, &named) == nil && !named.isOver() {
		if own := s.ready(); own != nil && own.ID == named.ID {
			return nil
		}
		if err := s.join(ctx, named); !errors.Is(err, change.ErrNoWay) {
			return err
		}
	}
	own := s.ready()
	if own == nil || own.isOver() {
		err := s.beginEra(ctx)
		if own = s.ready(); own == nil || err != nil {
			return err
		}
	}
	plain, err := json.Marshal(&own.era)
	if err == nil {
		// If another node was first, the next check finds its era.
		_, _ = s.remote.Swap(s.prefix+eraKey, found[0], s.eraSeal.Seal(nil, nil, plain, nil), eraLasts)
	}
	return err
}

func (s *Second) beginEra(ctx context.Context) (err error) {
	e := era{ID: rand.Text(), Began: time.Now()}
	if e.Base, err = s.feed.HeardPosition(ctx); err != nil {
		return err
	}
	if e.Witness, err = s.feed.AddWitness(ctx); err != nil {
		return err
	}
	return s.join(ctx, e)
}

// join listens first, and then replays what came before, so that each change since the base counts once.
func (s *Second) join(ctx context.Context, e era) error {
	h := newHistory(e, s.secret)
	s.history.Store(h)
	now, err := s.feed.HeardPosition(ctx)
	if err != nil {
		return err
	}
	if now.Since(e.Base) > mostReplayed {
		return change.ErrNoWay
	}
	err = s.feed.Replay(ctx, e.Witness, e.Base, now, h.replay)
	h.whole.Store(err == nil)
	return err
}
