package webhook

import (
	"github.com/go-json-experiment/json"

	"github.com/jaunt/jaunt/internal/change"
)

// PutMerged stores settings that another region has written. Versions are counted as this region has seen them.
func PutMerged(tx Tx, w Webhook) {
	before, found := tx.Webhook(w.ID)
	if was, is := found && before.Status != Deleted, w.Status != Deleted; is && !was {
		tx.PutWebhookCount(w.SpaceID, tx.WebhookCount(w.SpaceID)+1)
	} else if was && !is {
		tx.PutWebhookCount(w.SpaceID, tx.WebhookCount(w.SpaceID)-1)
	}
	w.Version = before.Version + 1
	tx.PutWebhook(w)
	state, _ := json.Marshal(w.interest()) // It was read from JSON.
	tx.Record(change.Change{Kind: change.WebhookEdited, ID: w.ID, SpaceID: w.SpaceID, State: string(state), Merged: true})
}
