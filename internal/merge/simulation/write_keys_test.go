package simulation

import (
	"fmt"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/apikey"
)

func (w *world) newKey(n *node) error {
	ref := w.someSpace()
	made, err := n.Keys.Create(w.ctx, admin, apikey.Draft{Name: w.secret("spaces", ref.ID), Kind: access.SpaceKey, Space: ref, Role: access.Editor})
	if err == nil {
		w.gave("api_keys", made.Key.ID)
		w.made[fmt.Sprint("space of key ", made.Key.ID)] = []int64{ref.ID}
	}
	return err
}

func (w *world) revoke(n *node) error {
	id := w.some("api_keys")
	err := n.Keys.Revoke(w.ctx, admin, id)
	if err == nil {
		w.revoked = append(w.revoked, id)
	}
	return err
}
