package space

import (
	"context"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/change"
	"github.com/jaunt/jaunt/internal/name"
	"github.com/jaunt/jaunt/internal/stamp"
)

// Edit changes the given fields. A new handle frees the old one at once.
func (s *Service) Edit(ctx context.Context, caller access.Caller, ref access.SpaceRef, f Fields) (edited Space, err error) {
	id, err := s.target(ctx, caller, ref)
	if err != nil {
		return edited, err
	}
	p, err := f.parse()
	if err != nil {
		return edited, err
	}
	err = s.Store.WriteSpaces(ctx, func(rows Prefetch) {
		if rows.WantSpace(id); f.Handle.Given {
			rows.WantBindingOf(name.Handles.ID, id)
		}
	}, func(tx Tx) (err error) {
		if edited, err = managed(tx, caller, id); err != nil {
			return err
		}
		before := edited
		c := edited.change(change.SpaceEdited, caller.AccountID)
		if c.Fields, err = p.applyTo(&edited, caller); err != nil || len(c.Fields) == 0 {
			return err
		}
		edited.UpdatedAt = stamp.Now()
		if edited.Handle != before.Handle || edited.HandleType != before.HandleType {
			handle := edited.binding()
			if holder, taken := tx.Binding(handle.Key); taken && holder.ID != id {
				return errHandleTaken(edited.Handle)
			}
			if err := s.checkWords(&edited); err != nil && handle.Key != before.binding().Key {
				return err
			}
			tx.ReplaceBinding(handle)
			c.Names = []string{before.binding().Label(), handle.Label()}
		}
		tx.PutSpace(edited)
		tx.Record(c)
		if (edited.Flags ^ before.Flags).Has(Banned) {
			turnBan(tx, &edited, caller.AccountID)
		}
		return nil
	})
	return edited, err
}
