package store

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/jaunt/jaunt/internal/blocklist"
	"github.com/jaunt/jaunt/internal/change"
	"github.com/jaunt/jaunt/internal/erasure"
	"github.com/jaunt/jaunt/internal/link"
	"github.com/jaunt/jaunt/internal/merge"
	"github.com/jaunt/jaunt/internal/quota"
	"github.com/jaunt/jaunt/internal/region"
	"github.com/jaunt/jaunt/internal/webhook"
)

// Granter gets a write the permits that it lacks, or waits until it may try again without. try counts from 0.
type Granter func(ctx context.Context, need *merge.NeedsGrant, try int) (merge.Permits, error)

// regional is what a store needs to be a region's.
type regional struct {
	// on says that writes take the region's turn, and keep records. It never goes off.
	on      atomic.Bool
	now     func() time.Time
	granter atomic.Pointer[Granter]
	store   *Store
}

// Changed lets the nodes that are running follow when one of them makes the installation region 1.
func (r *regional) Changed(changes []change.Change) {
	if !r.on.Load() && slices.ContainsFunc(changes, func(c change.Change) bool { return c.Kind == change.RegionJoined }) {
		r.on.Store(true)
	}
}

func (r *regional) Lost(ctx context.Context) error {
	state, err := r.store.RegionState(ctx)
	if state.Region != 0 {
		r.on.Store(true)
	}
	return err
}

// AskHomesWith names who gets the grants for claims in namespaces that have a home.
func (s *Store) AskHomesWith(granter Granter) { s.regional.granter.Store(&granter) }

// grant returns nil if the write is to run again.
func (s *Store) grant(job *write, try int) error {
	need, lacks := errors.AsType[*merge.NeedsGrant](job.err)
	if !lacks {
		return job.err
	}
	granter := s.regional.granter.Load()
	if granter == nil {
		return merge.HomeUnreachable(need.Home, nil)
	}
	permits, err := (*granter)(job.ctx, need, try)
	if job.permits == nil {
		job.permits = merge.Permits{}
	}
	for slot, until := range permits {
		job.permits[slot] = until
	}
	return err
}

func (s *Store) WriteRegion(ctx context.Context, apply func(merge.Tx) error) error {
	return s.write(ctx, nil, func(tx *Tx) error {
		tx.merging = true
		return apply(tx)
	})
}

func (s *Store) EnterRegion(ctx context.Context, apply func(merge.Tx) error) error {
	s.regional.on.Store(true)
	return s.WriteRegion(ctx, apply)
}

// capture stamps what the running caller has written.
func (tx *Tx) capture(permits merge.Permits) error {
	if tx.regional == nil || tx.merging || tx.RegionState().Region == 0 {
		return nil
	}
	var edits []merge.Edit
	tx.eachOverlay(func(o anyOverlay) { edits = o.appendEdits(edits) })
	return merge.Capture(tx, edits, permits)
}

func (o *overlay[K, R]) appendEdits(edits []merge.Edit) []merge.Edit {
	if len(o.undo) == 0 || !merge.Replicates(o.name) {
		return edits
	}
	seen := make(map[*slot[K, R]]bool, len(o.undo))
	for _, saved := range o.undo {
		if !seen[saved.slot] {
			seen[saved.slot] = true
			before, after := o.asText(saved.state.record), o.asText(saved.slot.record)
			edits = append(edits, merge.Edit{Table: o.name, Key: max(before.Key, after.Key), Before: before.Columns, After: after.Columns})
		}
	}
	return edits
}

func (tx *Tx) RegionTime() time.Time { return tx.regional.now() }

func (tx *Tx) Seat() region.ID {
	if tx.regional == nil {
		return 0
	}
	state := tx.RegionState()
	return state.Seat()
}

func (tx *Tx) FallbackKey() []byte {
	secrets, _ := tx.Secrets()
	return secrets.Codes[:]
}

func (tx *Tx) OrderedElsewhere(of erasure.Subject) bool {
	return tx.regional != nil && merge.OrderedElsewhere(tx, of)
}

// textTables has every table that package merge reads or writes.
var textTables = map[string]func(*Tx) merge.Table{}

func offer[K rowKey[K], R any](t *table[K, R], storeAndDrop ...func(*Tx, R)) {
	storeAndDrop = append(storeAndDrop, nil, nil)
	textTables[t.name] = func(tx *Tx) merge.Table { return textTable[K, R]{t, tx, storeAndDrop[0], storeAndDrop[1]} }
}

func init() {
	offer(linkRows, func(tx *Tx, l link.Link) { link.PutMerged(tx, l) })
	offer(webhookRows, func(tx *Tx, w webhookRow) { webhook.PutMerged(tx, w.Webhook) })
	offer(quotaOverrideRows, func(tx *Tx, o quota.Override) { quota.PutMerged(tx, o) })
	offer(blocklistRows,
		func(tx *Tx, e blocklistEntry) { blocklist.PutMerged(tx, e.Entry) },
		func(tx *Tx, e blocklistEntry) { blocklist.RemoveMerged(tx, e.Rule) })
	offer(accountBanRows)
	offer(accountRows)
	offer(avatarRows)
	offer(bareImportRows)
	offer(claimRows)
	offer(conflictRows)
	offer(credentialRows)
	offer(domainClaimRows)
	offer(domainFileRows)
	offer(domainProfileRows)
	offer(domainRows)
	offer(emailRows)
	offer(erasureRows)
	offer(floorRows)
	offer(homeRows)
	offer(identityRows)
	offer(keyRows)
	offer(limitRows)
	offer(memberRows)
	offer(nameIDRows)
	offer(namespaceHomeRows)
	offer(namespaceRows)
	offer(profileRows)
	offer(rosterRows)
	offer(sequenceRows)
	offer(sessionRows)
	offer(settingRows)
	offer(shareRows)
	offer(spaceRows)
	offer(ticketRows)
	offer(yourlsTokenRows)
}

func (tx *Tx) Table(name string) merge.Table {
	open := textTables[name]
	if open == nil {
		panic(fmt.Errorf("the table %s is not offered to regions", name))
	}
	return open(tx)
}
