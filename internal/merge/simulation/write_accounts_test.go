package simulation

import (
	"cmp"
	"strings"

	"github.com/jaunt/jaunt/internal/account"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/name"
	"github.com/jaunt/jaunt/internal/optional"
	"github.com/jaunt/jaunt/internal/region"
	"github.com/jaunt/jaunt/internal/signin"
)

func (w *world) newAccount(n *node) error {
	made, err := n.Accounts.Create(w.ctx, admin, account.Fields{Username: optional.Of(w.word())})
	if err == nil {
		w.note("   account %d as %q", made.ID, made.Username)
		w.gave("accounts", made.ID)
		w.claimed(n, region.OverUsername, name.Usernames.ID, made.ID, made.Username)
	}
	return err
}

func (w *world) renameAccount(n *node) error {
	id, to := w.some("accounts"), w.word()
	before, err := n.Accounts.Get(w.ctx, admin, id)
	if err != nil {
		return err
	}
	_, err = n.Accounts.Edit(w.ctx, admin, id, account.Fields{Username: optional.Of(to)})
	if w.note("   account %d to %q", id, to); err == nil && !strings.EqualFold(before.Username, to) {
		w.claimed(n, region.OverUsername, name.Usernames.ID, id, to)
	}
	return err
}

func (w *world) dropAccount(n *node) error { return w.deleteAccount(n, w.some("accounts")) }

func (w *world) deleteAccount(n *node, id int64) error {
	err := n.Erasure.DeleteAccount(w.ctx, admin, id)
	if w.note("   account %d", id); err == nil {
		w.deleted[thing{"accounts", id}] = true
	}
	return err
}

// setEmail writes as package signin does, which would need a mail server to get this far.
func (w *world) setEmail(n *node) error {
	id, email := w.some("accounts"), strings.ToLower(w.word())+"@example.com"
	c, err := n.Store.Credentials(w.ctx, id)
	w.must(err)
	former := c.Email
	c.AccountID, c.Email, c.PasswordHash = id, email, w.secret("accounts", id)
	err = n.Store.WriteSignIn(w.ctx, func(tx signin.Tx) error {
		if _, found := tx.Account(id); !found || tx.EmailHolder(email) != 0 {
			return errNothing
		}
		tx.RemoveEmail(former)
		tx.PutEmail(email, id)
		tx.PutCredentials(c)
		return nil
	})
	if w.note("   account %d to %s", id, email); err == nil {
		w.claimed(n, region.OverEmail, 0, id, email)
	}
	return err
}

func (w *world) login() account.Login {
	return account.Login{Provider: "idp", Subject: pick(w, []string{"one", "two", "three"})}
}

func (w *world) signIn(n *node) error {
	identity, created, err := n.Accounts.EnsureIdentity(w.ctx, admin, w.login())
	if err != nil || !created {
		return cmp.Or[error](err, errNothing)
	}
	w.note("   account %d for %s", identity.AccountID, identity.Subject)
	w.gave("accounts", identity.AccountID)
	return nil
}

func (w *world) attach(n *node) error {
	id, login := w.some("accounts"), w.login()
	if w.oneIn(2) {
		login.Subject = secretOf(thing{"accounts", id})
	}
	w.note("   account %d and %s", id, login.Subject)
	_, err := n.Accounts.Attach(w.ctx, admin, id, login)
	if fault.Is(err, fault.Conflict) {
		w.note("   detached")
		return n.Accounts.Detach(w.ctx, admin, id, login)
	}
	return err
}
