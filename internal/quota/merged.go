package quota

import (
	"time"

	"github.com/go-json-experiment/json"

	"github.com/jaunt/jaunt/internal/change"
)

// PutMerged stores limits that another region has set. Versions are counted as this region has seen them.
func PutMerged(tx Tx, o Override) {
	o.Version = tx.QuotaOverride(o.Holder).Version + 1
	tx.PutQuotaOverride(o)
	state, _ := json.Marshal(o) // Numbers always encode.
	c := change.Change{Kind: Edited, ID: o.ID, AccountID: o.ID, State: string(state), Merged: true}
	if o.Kind == OfSpace {
		c.SpaceID, c.AccountID = o.ID, 0
	}
	tx.Record(c)
}

// CountMerged counts a link that another region has made or deleted. That region has checked the quotas.
func CountMerged(tx CountTx, l Link, links int64) {
	if DayOf(l.MadeAt) != DayOf(time.Now()) {
		l.MadeAt = time.Time{}
	}
	addTo(tx, l.counters(), l, links)
}
