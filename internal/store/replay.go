package store

import (
	"context"
	"slices"
	"time"

	"github.com/jaunt/jaunt/internal/change"
)

// HeardUntil is a time before which the subscribers have heard of all that other processes committed.
func (s *Store) HeardUntil() time.Time {
	if s.follower == nil {
		return time.Now()
	}
	if until := s.follower.heardUntil.Load(); until != nil {
		return *until
	}
	return time.Time{}
}

// HeardPosition returns where the feed stands, once the subscribers have heard of all changes up to there.
func (s *Store) HeardPosition(ctx context.Context) (change.Position, error) {
	heads, err := s.feed.heads(ctx)
	if err != nil {
		return nil, s.explain(err)
	}
	// This process's commits show in the database before it tells of them, but not after the next write.
	if err = s.write(ctx, nil, func(*Tx) error { return nil }); err == nil && s.follower != nil {
		err = s.follower.catchUp()
	}
	return heads, err
}

// AddWitness leaves a mark that no earlier backup of the database has. It is an empty lane, and so lasts as long as a change.
func (s *Store) AddWitness(ctx context.Context) (id int64, err error) {
	id = newLaneID()
	return id, s.write(ctx, nil, func(tx *Tx) error {
		laneRows.in(tx).put(lane{id: id, writtenAt: time.Now()})
		return nil
	})
}

// Replay visits the changes after one position, up to another. It fails with change.ErrNoWay unless the database has the
// witness, which was added after the first, and the feed holds all that is between them.
func (s *Store) Replay(ctx context.Context, witness int64, from, to change.Position, visit func([]change.Change)) error {
	if _, found := to[witness]; !found {
		return change.ErrNoWay
	}
	for lane, end := range to {
		for at := from[lane]; at < end; {
			changes, err := s.feed.changesFrom(ctx, s.reads, lane, at)
			if err != nil {
				return s.explain(err)
			}
			changes = slices.DeleteFunc(changes, func(c change.Change) bool { return c.Number > end })
			if at += int64(len(changes)); len(changes) == 0 || changes[len(changes)-1].Number != at {
				return change.ErrNoWay
			}
			visit(changes)
		}
	}
	return nil
}
