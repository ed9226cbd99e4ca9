package mergetest

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/jaunt/jaunt/internal/account"
	"github.com/jaunt/jaunt/internal/apikey"
	"github.com/jaunt/jaunt/internal/blocklist"
	"github.com/jaunt/jaunt/internal/cache"
	"github.com/jaunt/jaunt/internal/click"
	"github.com/jaunt/jaunt/internal/code"
	"github.com/jaunt/jaunt/internal/domain"
	"github.com/jaunt/jaunt/internal/erasure"
	"github.com/jaunt/jaunt/internal/install"
	"github.com/jaunt/jaunt/internal/link"
	"github.com/jaunt/jaunt/internal/name"
	"github.com/jaunt/jaunt/internal/quota"
	"github.com/jaunt/jaunt/internal/review"
	"github.com/jaunt/jaunt/internal/sequence"
	"github.com/jaunt/jaunt/internal/space"
	"github.com/jaunt/jaunt/internal/store"
)

// Services are wired as a server's are, with the caches that they read.
type Services struct {
	IDs       *sequence.Allocator
	Memory    *cache.Spaces
	Standings *cache.Standings
	Bans      *account.Bans
	Directory *domain.Directory

	Accounts  *account.Service
	Spaces    *space.Service
	Links     *link.Service
	Names     *name.Service
	Keys      *apikey.Service
	Domains   *domain.Service
	Blocklist *blocklist.Service
	Sequences *sequence.Service
	Review    *review.Service
	Quotas    *quota.Service
	Erasure   *erasure.Service
}

// Serve starts the services, and founds an installation if the database has none.
func (r *Region) Serve(ctx context.Context) error {
	const cacheBytes = 64 << 10
	db, log := r.Store, slog.New(slog.DiscardHandler)
	secrets, _, err := install.Found(ctx, db, "the-key-of-the-first-administrator")
	if err != nil {
		return err
	}
	codes, err := code.NewGenerator(secrets.Codes)
	if err != nil {
		return err
	}
	s := &Services{IDs: sequence.NewAllocator(db), Standings: cache.NewStandings(db), Bans: account.NewBans(db)}
	if s.Directory, err = domain.NewDirectory(db, s.Standings, "https://jaunt.example", false); err != nil {
		return err
	}
	s.Memory = cache.NewSpaces(db, cacheBytes)
	s.Accounts = &account.Service{Store: db, Memory: s.Memory, IDs: s.IDs}
	s.Spaces = &space.Service{Store: db, Memory: s.Memory, Accounts: s.Memory, IDs: s.IDs}
	s.Quotas = quota.New(db, s.Spaces, s.Accounts, quota.Limits{}, quota.Limits{})
	s.Links = &link.Service{Store: db, Guard: s.Spaces, Domains: s.Directory, IDs: s.IDs, Codes: codes, Counters: noClicks{}}
	s.Links.Quotas, s.Links.Bans = s.Quotas, s.Bans
	s.Names = &name.Service{Store: db, IDs: s.IDs}
	s.Keys = &apikey.Service{Store: db, Accounts: s.Memory, Spaces: s.Spaces, IDs: s.IDs, Bans: s.Bans}
	s.Domains = &domain.Service{Store: db, Guard: s.Spaces, Domains: s.Directory, IDs: s.IDs, Quotas: s.Quotas}
	s.Blocklist = &blocklist.Service{Store: db, Lists: blocklist.NewLists(db, blocklist.Options{Log: log})}
	s.Sequences = &sequence.Service{Store: db, IDs: s.IDs}
	s.Review = &review.Service{Store: db, Links: s.Links, Spaces: s.Spaces, Accounts: s.Memory, Bans: s.Bans, Standings: s.Standings}
	s.Erasure = erasure.New(erasure.Options{
		Store: hurried{db}, Accounts: s.Memory, Spaces: s.Spaces, Domains: s.Domains, Quotas: s.Quotas, Stats: noClicks{}, Log: log,
	})
	r.Services = s
	r.feed.replace(s.IDs, s.Memory, s.Standings, s.Bans, s.Directory, s.Names, s.Quotas, s.Blocklist.Lists)
	return errors.Join(s.Standings.Load(ctx), s.Bans.Load(ctx), s.Directory.Load(ctx, false), s.Blocklist.Lists.Load(ctx))
}

// Stop ends the services as a clean shutdown does.
func (r *Region) Stop() error {
	s := r.Services
	if s == nil {
		return nil
	}
	r.Services = nil
	r.feed.replace()
	return errors.Join(s.IDs.Close(context.Background()), s.Memory.Close())
}

// Erase makes one pass for each erasure that is pending, and reports whether there was any.
func (r *Region) Erase(ctx context.Context) (worked bool, err error) {
	pending, err := r.Store.PendingErasures(ctx, 1)
	if len(pending) > 0 {
		_, err = r.Erasure.Round(ctx)
	}
	return len(pending) > 0, err
}

// hurried has every pass of an erasure due at once, and leaves the feed alone, which no other region sees.
type hurried struct{ *store.Store }

func (h hurried) PendingErasures(ctx context.Context, limit int) ([]erasure.Order, error) {
	orders, err := h.Store.PendingErasures(ctx, limit)
	for i := range orders {
		orders[i].DueAt = time.Time{}
	}
	return orders, err
}

func (hurried) EraseTraces(context.Context, erasure.Subjects) (bool, error) { return true, nil }

type noClicks struct{}

func (noClicks) Counts(context.Context, []int64) (map[int64]click.Count, error) { return nil, nil }
func (noClicks) Flush(context.Context) error                                    { return nil }
func (noClicks) EraseSpaces(context.Context, []int64) (bool, error)             { return false, nil }
