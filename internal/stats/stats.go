// Package stats answers questions about the clicks of a space, and erases and archives them.
package stats

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/click"
	"github.com/jaunt/jaunt/internal/domain"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/link"
)

type Warehouse interface {
	Report(ctx context.Context, f click.Filter, g click.Grouping) (click.Report, error)
	Clicks(ctx context.Context, scan click.Scan) ([]click.Click, error)
	// ClicksBetween counts each link's clicks by people from each bound to the next.
	ClicksBetween(ctx context.Context, spaceID int64, linkIDs []int64, bounds []time.Time) (map[int64][]int64, error)
	ArchiveOf(ctx context.Context, f click.Filter) (click.Archive, error)
	// Seek counts the clicks, and finds the position behind so many of the newest.
	Seek(ctx context.Context, scan click.Scan, skipped int64) (after *click.Position, total int64, err error)
	WriteParquet(ctx context.Context, w io.Writer, next click.Batches) error
	EachImported(ctx context.Context, firstID, lastID int64, from, to time.Time, visit func(linkID, at int64, visitor uint64) error) error

	// No two of the rest may run at once.
	AppendImported(ctx context.Context, b *click.Batch) error
	CountImported(ctx context.Context, linkIDs []int64) ([]click.Imported, error)
	BeginErasure(ctx context.Context, linkID int64) error
	BeginErasureBefore(ctx context.Context, linkID int64, before time.Time, spareImported bool) error
	Erasures(ctx context.Context) (unfinished []int64, unswept bool, err error)
	CountSinceErasure(ctx context.Context, linkID int64) (click.Count, error)
	FinishErasure(ctx context.Context, linkID int64) error
	EraseSpaces(ctx context.Context, spaceIDs []int64) (more bool, err error)
}

// Local is the upkeep of a warehouse that holds one node's clicks.
type Local interface {
	ArchiveDay(ctx context.Context, endedBy time.Time, name click.Namer) (moved bool, err error)
	SettleArchives(ctx context.Context) error
	SendArchive(ctx context.Context) (sent bool, err error)
	RemoveErased(ctx context.Context) (found bool, err error)
	SweepTexts(ctx context.Context) error
}

// Shared is the upkeep of a warehouse that all nodes write to.
type Shared interface {
	RecountErased(ctx context.Context, counters click.Recounter) error
	PurgeErased(ctx context.Context) error
}

// Leases lets one caller in the cluster at a time work under a name.
type Leases interface {
	Hold(ctx context.Context, name string, work func(context.Context) error) error
}

// Store finds deleted links too, since their clicks stay.
type Store interface {
	click.Recounter
	ClickedLinks(ctx context.Context, ids []int64, found func(*link.Link)) error
	SetCount(ctx context.Context, count click.Count) error
	EachUndated(ctx context.Context, f click.Filter, by click.Dimension, visit func(click.Undated)) error
	RaiseLogged(ctx context.Context, counts []click.Imported) error
}

type Options struct {
	Guard     access.Guard
	Links     *link.Service
	Domains   *domain.Directory
	Store     Store
	Warehouse Warehouse
	Pipeline  *click.Pipeline
	// One of Local and Shared is the warehouse again, and the other nil. Shared needs Leases.
	Local  Local
	Shared Shared
	Leases Leases
	// Announce is nil without regions. It tells the others that a link's clicks before a time are erased.
	Announce func(ctx context.Context, linkID int64, before time.Time) error
	// Deaf says that this node neither records clicks nor hears of those of others.
	Deaf bool
	// Timeout bounds a query. Retention is the age at which clicks move to the archive, or 0 for never.
	Timeout, Retention time.Duration
}

type Service struct {
	Options
	// keeping is held to erase or to archive, and wakeKeeper tells Keep of work that an erasure has left.
	keeping, wakeKeeper chan struct{}
	// importing is held from reading what earlier imports brought until the rest is stored.
	importing chan struct{}
	exports   exports
	// ending ends the live streams.
	ending context.Context
	end    context.CancelFunc
}

func New(o Options) *Service {
	s := &Service{Options: o, keeping: make(chan struct{}, 1), wakeKeeper: make(chan struct{}, 1), importing: make(chan struct{}, 1)}
	s.ending, s.end = context.WithCancel(context.Background())
	return s
}

// bounded runs a query within the time limit. Trying again would not help, so passing it is no outage.
func (s *Service) bounded(ctx context.Context, query func(context.Context) error) error {
	limited, cancel := context.WithTimeout(ctx, s.Timeout)
	defer cancel()
	err := query(limited)
	if err != nil && errors.Is(limited.Err(), context.DeadlineExceeded) && ctx.Err() == nil {
		return fault.New(fault.Invalid, "query_too_slow", fmt.Sprintf(
			"the query ran past this server's query-timeout of %v; narrow the range or add a filter", s.Timeout))
	}
	return unlessAbandoned(ctx, err)
}

// unlessAbandoned keeps a caller who has left from being logged as a failure of the server.
func unlessAbandoned(ctx context.Context, err error) error {
	if err != nil && ctx.Err() != nil {
		return fault.New(fault.Unreadable, "cancelled", "the caller left before the answer")
	}
	return err
}

// names is a click.Namer.
func (s *Service) names(ctx context.Context, linkIDs []int64) (map[int64]click.LinkName, error) {
	names, homes := make(map[int64]click.LinkName, len(linkIDs)), make(map[int64]int64, len(linkIDs))
	err := s.Store.ClickedLinks(ctx, linkIDs, func(l *link.Link) {
		names[l.ID], homes[l.ID] = click.LinkName{Code: l.Code, ExternalID: l.ExternalID, Deleted: !l.DeletedAt.IsZero()}, l.DomainID
	})
	// Finding a host may read the store, so it waits until that connection is free.
	for id, name := range names {
		name.Domain = s.host(homes[id])
		names[id] = name
	}
	return names, err
}

func (s *Service) host(domainID int64) string {
	if home := s.Domains.ByID(domainID); home != nil {
		return home.Host
	}
	return ""
}
