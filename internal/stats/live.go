package stats

import (
	"context"
	"time"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/click"
	"github.com/jaunt/jaunt/internal/fault"
)

// pulse is the longest that a live stream stays silent and unchecked.
const pulse = 5 * time.Second

// Live is a stream of clicks, which must be closed.
type Live struct {
	service *Service
	query   Query
	// links is the filter before the query's labels narrow it, which links gain and lose while the stream runs.
	links    click.Filter
	labelled time.Time
	watcher  *click.Watcher
}

// Watch starts with the clicks that are made from now on.
func (s *Service) Watch(ctx context.Context, caller access.Caller, q Selection) (*Live, error) {
	if s.Deaf {
		return nil, fault.New(fault.Unavailable, "wrong_role", "this node serves no redirects, so a live stream needs the server's setting --nats")
	}
	live := &Live{service: s, query: q.Query, labelled: time.Now()}
	q.Tag, q.ExternalID = "", ""
	scan, err := s.scanOf(ctx, caller, &q)
	if err != nil {
		return nil, err
	}
	scan.From = live.labelled
	live.links = scan.Filter
	if err := s.keepLabelled(ctx, caller, &live.query, &scan.Filter); err != nil {
		return nil, err
	}
	live.watcher, err = s.Pipeline.Watch(scan.Filter, scan.Audience)
	return live, err
}

func (l *Live) Close() { l.watcher.Close() }

// Wait returns true when there may be clicks or a pulse is due, and false when ctx or the service has ended.
func (l *Live) Wait(ctx context.Context) bool {
	select {
	case <-l.watcher.Ready():
	case <-time.After(pulse):
	case <-ctx.Done():
	case <-l.service.ending.Done():
	}
	return ctx.Err() == nil && l.service.ending.Err() == nil
}

// Take returns the clicks since the last call, and how many a slow reader has missed, if the caller still has access.
func (l *Live) Take(ctx context.Context, caller access.Caller) (clicks []click.Click, missed int64, err error) {
	s := l.service
	if _, err := s.Guard.Enter(ctx, caller, access.SpaceRef{ID: l.links.SpaceID}, access.Viewer); err != nil {
		return nil, 0, err
	}
	if time.Since(l.labelled) >= pulse {
		f := l.links
		if err := s.keepLabelled(ctx, caller, &l.query, &f); err != nil {
			return nil, 0, err
		}
		l.watcher.Refilter(f)
		l.labelled = time.Now()
	}
	clicks, missed = l.watcher.Take()
	return clicks, missed, click.Namer(s.names).Fill(ctx, clicks)
}

// EndStreams ends the live streams, now and in future, since a server that stops waits for its requests.
func (s *Service) EndStreams() { s.end() }
