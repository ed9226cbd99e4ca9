package blocklist

import (
	"fmt"
	"slices"
	"time"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/text"
)

// A list may lose one in shrinkShare of its entries at a reading, and a short one smallLoss of them.
const shrinkShare, smallLoss = 5, 10

const howToAccept = "so it may have been cut short; if it is whole, run 'jaunt blocklist accept'"

// heldList is a reading that waits for an administrator, or for a better one.
type heldList struct {
	list
	at time.Time
}

// doubt says why a reading looks like a part of the feed, when compared with the list in use.
func (f *feed) doubt(read list) error {
	had := f.state.Entries
	if lost := had - read.entries; lost > max(had/shrinkShare, smallLoss) {
		return fmt.Errorf("the feed shrank from %d entries to %d, %s", had, read.entries, howToAccept)
	}
	if f.endsLine && !read.endsLine && slices.ContainsFunc(f.keys, func(k key) bool { return !read.keys.holds(k) }) {
		return fmt.Errorf("the feed has lost entries and ends in the middle of a line, %s", howToAccept)
	}
	return nil
}

// AcceptHeld puts this node's held lists to use: that of the feed with a name, or without one all.
func (s *Service) AcceptHeld(caller access.Caller, name string) (Status, error) {
	status, err := s.Status(caller)
	if err != nil {
		return status, err
	}
	if name != "" && !slices.ContainsFunc(status.Feeds, func(f FeedState) bool { return f.Name == name }) {
		return Status{}, fault.New(fault.NotFound, "feed_not_found",
			fmt.Sprintf("there is no feed %q; the blocklist's status names them", text.Excerpt(name))).On("feed")
	}
	for _, f := range s.Lists.feeds {
		if name == "" || name == f.state.Name {
			s.Lists.accept(f, caller)
		}
	}
	return s.Status(caller)
}

func (l *Lists) accept(f *feed, caller access.Caller) {
	f.changing.Lock()
	defer f.changing.Unlock()
	if f.held == nil {
		return
	}
	l.options.Log.Info("the held list of a blocklist feed was accepted", "feed", f.state.Name, "entries", f.held.entries, "account", caller.AccountID)
	l.use(f, f.held.list, f.held.at)
	l.conclude(f, f.state.TriedAt, nil, nil)
}
