package account

import (
	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/change"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/name"
	"github.com/jaunt/jaunt/internal/stamp"
)

type DeletionTx interface {
	Tx
	RemoveAccount(id int64)
}

// CheckDeletion lets an account delete itself, and an administrator any. The first administrator can neither go nor
// lose that role, so there is always one.
func CheckDeletion(caller access.Caller, id int64) error {
	if !caller.Is(id) {
		if err := caller.RequireAdmin("delete another's account"); err != nil {
			return err
		}
	}
	if id == FirstID {
		return fault.New(fault.Conflict, "first_administrator",
			"the first administrator cannot be deleted, so that the server always has one")
	}
	return nil
}

// Remove deletes the account's record, which stops its keys, and frees its username.
func Remove(tx DeletionTx, id, actor int64) error {
	a, found := tx.Account(id)
	if !found {
		return notFound(id)
	}
	c := change.Change{Kind: change.AccountDeleted, ID: id, Actor: actor}
	if a.Username != "" {
		c.Names = []string{name.Usernames.Key("", a.Username).Label()}
	}
	tx.ReplaceBinding(name.Binding{Key: name.Key{NamespaceID: name.Usernames.ID}, ID: id, ReleasedAt: stamp.Now()})
	tx.RemoveAccount(id)
	tx.Record(c)
	return nil
}
