package webhook

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"net/url"
	"slices"
	"strconv"
	"sync/atomic"

	"github.com/go-json-experiment/json"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/change"
	"github.com/jaunt/jaunt/internal/conflict"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/optional"
	"github.com/jaunt/jaunt/internal/outbound"
	"github.com/jaunt/jaunt/internal/page"
	"github.com/jaunt/jaunt/internal/rarely"
	"github.com/jaunt/jaunt/internal/receipt"
	"github.com/jaunt/jaunt/internal/sequence"
	"github.com/jaunt/jaunt/internal/stamp"
	"github.com/jaunt/jaunt/internal/text"
)

const (
	idSequence = access.OwnPrefix + "webhooks"
	// maxOfSpace also limits the webhooks for all spaces.
	maxOfSpace     = 10
	maxURL         = 2048
	maxDescription = 255
)

type Guard interface {
	access.Guard
	// Oversee admits a space's owners even under a ban.
	Oversee(ctx context.Context, caller access.Caller, space access.SpaceRef) (int64, error)
}

type Options struct {
	Store  Store
	Client *outbound.Client
	// Barred reports whether a space is banned or reclaimed.
	Barred func(spaceID int64) bool
	// Host names a domain.
	Host      func(domainID int64) string
	Conflicts *conflict.Service
	Log       *slog.Logger
}

type Service struct {
	Options
	// Guard must be set before the first request.
	Guard Guard

	roster roster
	clicks clickBuffer
	// parcelled says that the commit under way adds to the outbox.
	parcelled atomic.Bool
	work      chan struct{}
	warnings  rarely.Gate
}

func New(o Options) *Service {
	return &Service{
		Options: o, work: make(chan struct{}, 1),
		roster: roster{byID: map[int64]interest{}, bySpace: map[int64][]int64{}},
		clicks: clickBuffer{begun: make(chan struct{}, 1), filling: make(chan struct{}, 1)},
	}
}

// Fields are what an owner chooses.
type Fields struct {
	URL, Description optional.Value[string]
	Events           optional.Value[Patterns]
	Paused           optional.Value[bool]
}

// applyTo returns the names of the fields that changed.
func (f *Fields) applyTo(w *Webhook) (changed []string, err error) {
	before := w.Settings
	w.URL, w.Description = f.URL.Or(w.URL), f.Description.Or(w.Description)
	if err := cmp.Or(checkURL(w.URL), text.Line("description", w.Description, maxDescription)); err != nil {
		return nil, err
	}
	if w.Events, err = f.Events.Or(w.Events).checked(w.SpaceID == 0); err != nil {
		return nil, err
	}
	if f.Paused.Given {
		if w.Status = Active; f.Paused.Value {
			w.Status = Paused
		}
	}
	for field, differs := range map[string]bool{
		"url": w.URL != before.URL, "description": w.Description != before.Description,
		"events": !slices.Equal(w.Events, before.Events), "paused": w.Status != before.Status,
	} {
		if differs {
			changed = append(changed, field)
		}
	}
	if w.URL != before.URL || w.Status != before.Status {
		w.Queue.forgetFailures()
	}
	slices.Sort(changed)
	return changed, nil
}

// checkURL leaves the address to the guard of each call, since what a name resolves to can change.
func checkURL(written string) error {
	if err := text.Line("url", written, maxURL); err != nil {
		return err
	}
	u, err := url.Parse(written)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" {
		return fault.Field("url", "url must be a whole http or https URL, such as https://example.com/hooks")
	}
	if port, err := strconv.ParseUint(cmp.Or(u.Port(), "80"), 10, 16); err != nil || port == 0 {
		return fault.Field("url", "url has a port that is not from 1 to 65535")
	}
	if u.User != nil {
		return fault.Field("url", "url must not hold a username or password; the signature proves who calls")
	}
	return nil
}

// save stores changed settings, and tells every node.
func (w *Webhook) save(tx Tx, kind change.Kind, actor int64, fields []string) error {
	w.Version++
	w.UpdatedAt = stamp.Now()
	state, err := json.Marshal(w.interest())
	if err != nil {
		return fmt.Errorf("encode a webhook: %w", err)
	}
	tx.PutWebhook(*w)
	tx.Record(change.Change{Kind: kind, ID: w.ID, SpaceID: w.SpaceID, Actor: actor, Fields: fields, State: string(state)})
	return nil
}

// Create makes a webhook for a space, or for all spaces.
func (s *Service) Create(ctx context.Context, caller access.Caller, ref access.SpaceRef, allSpaces bool, f Fields) (created Webhook, err error) {
	draft := Webhook{Settings: Settings{Status: Active, Creator: caller.AccountID, Secret: newSecret()}, CreatedAt: stamp.Now()}
	switch {
	case !allSpaces:
		draft.SpaceID, err = s.Guard.Enter(ctx, caller, ref, access.Owner)
	case ref != access.SpaceRef{}:
		err = fault.Field("space", "give either space or all_spaces")
	default:
		err = caller.RequireAdmin("make a webhook for all spaces")
	}
	if err != nil {
		return created, err
	}
	if _, err := f.applyTo(&draft); err != nil {
		return created, err
	}
	err = s.Store.WriteWebhooks(ctx, func(tx Tx) error {
		return receipt.Once(ctx, tx, &created, func() error {
			count := tx.WebhookCount(draft.SpaceID)
			if count >= maxOfSpace {
				return fault.New(fault.Conflict, "too_many_webhooks", fmt.Sprintf(
					"the limit is %d webhooks for a space, and as many for all spaces; delete one first", maxOfSpace))
			}
			tx.PutWebhookCount(draft.SpaceID, count+1)
			created = draft
			created.ID = sequence.NextIn(tx, idSequence)
			return created.save(tx, change.WebhookCreated, caller.AccountID, nil)
		})
	})
	return created, err
}

// List gives a space's webhooks to its owners. Without a space, it gives an administrator all.
func (s *Service) List(ctx context.Context, caller access.Caller, ref access.SpaceRef, request page.Request) (_ page.Of[Webhook], err error) {
	var spaceID int64
	if ref != (access.SpaceRef{}) || !caller.Admin {
		if spaceID, err = s.Guard.Oversee(ctx, caller, ref); err != nil {
			return page.Of[Webhook]{}, err
		}
	}
	return page.Filtered(request,
		func(after int64, limit int) ([]Webhook, error) {
			return s.Store.WebhooksAfter(ctx, spaceID, after, limit)
		},
		func(w *Webhook) (int64, bool) { return w.ID, w.Status != Deleted })
}

func errNotFound(id int64) error {
	return fault.New(fault.NotFound, "webhook_not_found", fmt.Sprintf("there is no webhook %d", id))
}

func (s *Service) Get(ctx context.Context, caller access.Caller, id int64) (Webhook, error) {
	w, found, err := s.Store.Webhook(ctx, id)
	switch {
	case err != nil:
		return Webhook{}, err
	case !found || w.Status == Deleted:
		return Webhook{}, errNotFound(id)
	case caller.Admin:
		return w, nil
	case w.SpaceID == 0 || caller.Kind == access.ServiceKey:
		return Webhook{}, errNotFound(id)
	}
	if _, err = s.Guard.Oversee(ctx, caller, access.SpaceRef{ID: w.SpaceID}); fault.Is(err, fault.NotFound) {
		return Webhook{}, errNotFound(id)
	} else if err != nil {
		return Webhook{}, err
	}
	return w, nil
}

// manage runs work on the locked webhook, unless a ban keeps the caller from changing it.
func (s *Service) manage(ctx context.Context, caller access.Caller, id int64, work func(Tx, *Webhook) error) error {
	w, err := s.Get(ctx, caller, id)
	if err == nil && !caller.Admin {
		_, err = s.Guard.Enter(ctx, caller, access.SpaceRef{ID: w.SpaceID}, access.Owner)
	}
	if err != nil {
		return err
	}
	return s.locked(ctx, id, work)
}

func (s *Service) locked(ctx context.Context, id int64, work func(Tx, *Webhook) error) error {
	return s.Store.WriteWebhooks(ctx, func(tx Tx) error {
		w, found := tx.Webhook(id)
		if !found || w.Status == Deleted {
			return errNotFound(id)
		}
		return work(tx, &w)
	})
}

func (s *Service) Edit(ctx context.Context, caller access.Caller, id int64, f Fields) (edited Webhook, err error) {
	err = s.manage(ctx, caller, id, func(tx Tx, w *Webhook) error {
		changed, err := f.applyTo(w)
		if err == nil && len(changed) > 0 {
			err = w.save(tx, change.WebhookEdited, caller.AccountID, changed)
		}
		edited = *w
		return err
	})
	return edited, err
}

// Delete is open to owners even under a ban.
func (s *Service) Delete(ctx context.Context, caller access.Caller, id int64) error {
	if _, err := s.Get(ctx, caller, id); err != nil {
		return err
	}
	return s.locked(ctx, id, func(tx Tx, w *Webhook) error { return w.delete(tx, caller.AccountID) })
}

// delete leaves the deliveries to a worker, since there may be many.
func (w *Webhook) delete(tx Tx, actor int64) error {
	w.Settings = Settings{Status: Deleted, Version: w.Version}
	tx.PutWebhookCount(w.SpaceID, tx.WebhookCount(w.SpaceID)-1)
	return w.save(tx, change.WebhookDeleted, actor, nil)
}
