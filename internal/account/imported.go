package account

import (
	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/change"
	"github.com/jaunt/jaunt/internal/optional"
)

// Clean checks the role and the username of an account that comes from elsewhere.
func (a *Account) Clean() error {
	f := Fields{Username: optional.Of(a.Username), Role: optional.Of(a.Role)}
	err := f.clean()
	a.Username = f.Username.Value
	return err
}

func (l Login) Check() error { return l.check() }

// AddIdentity stores an identity whose login is free.
func AddIdentity(tx Tx, i Identity, caller access.Caller) {
	tx.PutIdentity(i)
	tx.Record(i.change(change.IdentityAttached, caller))
}
