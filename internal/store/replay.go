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
	position := change.Position{}
	for lane, head := range heads {
		if head > 0 {
			if position[lane], err = s.mark(ctx, lane, head); err != nil {
				return nil, err
			}
		}
	}
	// This process's commits show in the database before it tells of them, but not after the next write.
	if err = s.write(ctx, nil, func(*Tx) error { return nil }); err == nil && s.follower != nil {
		err = s.follower.catchUp()
	}
	return position, err
}

func (s *Store) mark(ctx context.Context, lane, head int64) (change.Mark, error) {
	row, _, err := readRow(ctx, s.engine, changeRows, key2(lane, head))
	return change.Mark{Number: head, Clock: row.lastClock}, err
}

// Replay visits the changes after one position, up to another. It fails with change.ErrNoWay unless the first is in the
// past of the second, and the feed holds all that is between them.
func (s *Store) Replay(ctx context.Context, from, to change.Position, visit func([]change.Change)) error {
	for lane, was := range from {
		// A process that outlives a restore numbers on from where it was, so the head alone proves nothing.
		now, err := s.mark(ctx, lane, was.Number)
		if err != nil {
			return err
		}
		if now != was || to[lane].Number < was.Number {
			return change.ErrNoWay
		}
	}
	for lane, end := range to {
		for at := from[lane].Number; at < end.Number; {
			changes, err := s.feed.changesFrom(ctx, s.reads, lane, at)
			if err != nil {
				return s.explain(err)
			}
			changes = slices.DeleteFunc(changes, func(c change.Change) bool { return c.Number > end.Number })
			if at += int64(len(changes)); len(changes) == 0 || changes[len(changes)-1].Number != at {
				return change.ErrNoWay
			}
			visit(changes)
		}
	}
	return nil
}
