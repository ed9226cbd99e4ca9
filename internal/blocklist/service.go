package blocklist

import (
	"context"
	"fmt"

	"github.com/go-json-experiment/json"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/change"
	"github.com/jaunt/jaunt/internal/destination"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/page"
	"github.com/jaunt/jaunt/internal/receipt"
	"github.com/jaunt/jaunt/internal/region"
	"github.com/jaunt/jaunt/internal/stamp"
)

// Ledger is the one row that every write locks. Turn counts the writes, and an entry's ID is the turn that added it.
type Ledger struct{ Turn, Patterns int64 }

type Store interface {
	WriteBlocklist(ctx context.Context, apply func(Tx) error) error
	BlocklistLedger(ctx context.Context) (Ledger, error)
	// BlocklistEntries are in the order of their IDs.
	BlocklistEntries(ctx context.Context, afterID int64, limit int) ([]Entry, error)
	CatchUp() change.CatchUp
}

type Tx interface {
	change.Log
	receipt.Tx
	BlocklistLedger() Ledger
	PutBlocklistLedger(Ledger)
	BlocklistEntry(Rule) (Entry, bool)
	PutBlocklistEntry(Entry)
	RemoveBlocklistEntry(Rule)
	Seat() region.ID
}

// Service is for administrators.
type Service struct {
	Store Store
	Lists *Lists
}

const manage = "see or change the blocklist"

// Add returns the entry that is there already, as it is, if one has the same rule.
func (s *Service) Add(ctx context.Context, caller access.Caller, d Draft) (entry Entry, created bool, err error) {
	if err := caller.RequireAdmin(manage); err != nil {
		return entry, false, err
	}
	rule, err := d.rule()
	if err != nil {
		return entry, false, err
	}
	var outcome struct {
		Entry   Entry `json:"entry"`
		Existed bool  `json:"existed"`
	}
	err = s.write(ctx, func(tx Tx) error {
		return receipt.Once(ctx, tx, &outcome, func() error {
			ledger := tx.BlocklistLedger()
			if outcome.Entry, outcome.Existed = tx.BlocklistEntry(rule); outcome.Existed {
				return nil
			}
			if rule.Kind == Pattern {
				if ledger.Patterns++; ledger.Patterns > maxPatterns {
					return fault.Field("pattern", fmt.Sprintf("there are %d patterns, which is the limit; hosts and prefixes have none", maxPatterns))
				}
			}
			outcome.Entry = Entry{ID: nextID(tx, ledger), Rule: rule, Reason: d.Reason, Creator: caller.AccountID, CreatedAt: stamp.Now()}
			tx.PutBlocklistEntry(outcome.Entry)
			return record(tx, ledger, Added, &outcome.Entry, caller)
		})
	})
	return outcome.Entry, !outcome.Existed, err
}

func (s *Service) Remove(ctx context.Context, caller access.Caller, id int64) error {
	if err := caller.RequireAdmin(manage); err != nil {
		return err
	}
	entry, err := s.find(ctx, id)
	if err != nil {
		return err
	}
	return s.write(ctx, func(tx Tx) error {
		ledger := tx.BlocklistLedger()
		if current, _ := tx.BlocklistEntry(entry.Rule); current.ID != id {
			return notFound(id)
		}
		if entry.Kind == Pattern {
			ledger.Patterns--
		}
		tx.RemoveBlocklistEntry(entry.Rule)
		return record(tx, ledger, Removed, &entry, caller)
	})
}

func (s *Service) write(ctx context.Context, apply func(Tx) error) error {
	err := s.Store.WriteBlocklist(ctx, apply)
	if err == nil {
		// This turn takes effect only after the other nodes' earlier ones. It is stored, so the call has not failed.
		_ = s.hearOthers()
	}
	return err
}

func (s *Service) hearOthers() error {
	if catchUp := s.Store.CatchUp(); catchUp != nil {
		return catchUp()
	}
	return nil
}

func record(tx Tx, ledger Ledger, kind change.Kind, e *Entry, caller access.Caller) error {
	state, err := json.Marshal(e.Rule)
	if err != nil {
		return fmt.Errorf("encode a blocklist entry: %w", err)
	}
	ledger.Turn++
	tx.PutBlocklistLedger(ledger)
	name := fmt.Sprintf("%s %s %s", e.Action, e.Kind, e.Value)
	tx.Record(change.Change{Kind: kind, ID: e.ID, Turn: ledger.Turn, Actor: caller.AccountID, Names: []string{name}, State: string(state)})
	return nil
}

func (s *Service) find(ctx context.Context, id int64) (Entry, error) {
	found, err := s.Store.BlocklistEntries(ctx, max(id, 1)-1, 1)
	if err != nil {
		return Entry{}, err
	}
	if len(found) == 0 || found[0].ID != id {
		return Entry{}, notFound(id)
	}
	return found[0], nil
}

func notFound(id int64) error {
	return fault.New(fault.NotFound, "entry_not_found", fmt.Sprintf("the blocklist has no entry %d", id))
}

// List gives the entries, the oldest first.
func (s *Service) List(ctx context.Context, caller access.Caller, request page.Request) (page.Of[Entry], error) {
	if err := caller.RequireAdmin(manage); err != nil {
		return page.Of[Entry]{}, err
	}
	return page.Filtered(request,
		func(after int64, limit int) ([]Entry, error) { return s.Store.BlocklistEntries(ctx, after, limit) },
		func(e *Entry) (int64, bool) { return e.ID, true })
}

// Finding is a verdict, explained.
type Finding struct {
	Verdict
	// Judged is the URL as patterns see it.
	Judged string
	// Reason is the entry's.
	Reason string
}

// Check judges a URL as if it were a link's.
func (s *Service) Check(ctx context.Context, caller access.Caller, url string) (f Finding, err error) {
	if err := caller.RequireAdmin(manage); err != nil {
		return f, err
	}
	cleaned, err := destination.Clean(url)
	if err != nil {
		return f, err
	}
	if err := s.hearOthers(); err != nil {
		return f, err
	}
	f.Verdict, f.Judged = s.Lists.Judge(cleaned.URL), (&subject{Place: destination.PlaceOf(cleaned.URL)}).spellings()[0]
	if f.EntryID != 0 {
		entry, err := s.find(ctx, f.EntryID)
		if f.Reason = entry.Reason; !fault.Settled(err) {
			return f, err
		}
	}
	return f, nil
}

// Status is how the lists stand on this node.
type Status struct {
	AllowOnly      bool
	Blocks, Allows int
	Feeds          []FeedState
}

func (s *Service) Status(caller access.Caller) (Status, error) {
	if err := caller.RequireAdmin(manage); err != nil {
		return Status{}, err
	}
	l := s.Lists
	l.mu.RLock()
	defer l.mu.RUnlock()
	status := Status{AllowOnly: l.options.AllowOnly, Blocks: l.blocks.size(), Allows: l.allows.size()}
	for _, f := range l.feeds {
		status.Feeds = append(status.Feeds, f.state)
	}
	return status, nil
}
