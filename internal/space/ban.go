package space

import (
	"github.com/jaunt/jaunt/internal/change"
	"github.com/jaunt/jaunt/internal/stamp"
)

// SetBanned sets or clears the flag banned as an edit does, without asking who may. It reports whether that changed it.
func SetBanned(tx Tx, id int64, banned bool, actor int64) (changed bool, err error) {
	s, err := live(tx, id)
	if err != nil || s.Flags.Has(Banned) == banned {
		return false, err
	}
	s.Flags ^= Banned
	s.UpdatedAt = stamp.Now()
	tx.PutSpace(s)
	c := s.change(change.SpaceEdited, actor)
	c.Fields = []string{"flags"}
	tx.Record(c)
	turnBan(tx, &s, actor)
	return true, nil
}
