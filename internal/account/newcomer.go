package account

import (
	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/change"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/stamp"
)

// ChosenUsername cleans the username of someone who will sign in with it, and so cannot do without.
func ChosenUsername(typed string) (string, error) {
	if typed == "" {
		return "", fault.Field("username", "choose a username")
	}
	return cleanUsername(typed)
}

// Promote makes a member of a visitor who has been invited.
func Promote(tx Tx, a Account, inviter int64) {
	a.Role, a.UpdatedAt = Member, stamp.Now()
	tx.PutAccount(a)
	tx.Record(change.Change{Kind: change.AccountEdited, ID: a.ID, Actor: inviter, Fields: []string{"role"}})
}

// AttachProved gives an account a login that the provider has just vouched for.
func AttachProved(tx Tx, accountID int64, login Login) error {
	if err := login.check(); err != nil {
		return err
	}
	switch holder, taken := tx.Identity(login); {
	case !taken:
		attach(tx, access.Caller{AccountID: accountID}, accountID, login)
	case holder.AccountID != accountID:
		return fault.New(fault.Conflict, "identity_taken", "that login belongs to another account")
	}
	return nil
}

// NameIfNameless gives a username to an account that is about to get a password, and has none to sign in with.
func NameIfNameless(tx Tx, id int64, typed string) error {
	a, found := tx.Account(id)
	if !found || a.Username != "" {
		return nil
	}
	username, err := ChosenUsername(typed)
	if err != nil {
		return err
	}
	a.UpdatedAt = stamp.Now()
	labels, err := rename(tx, &a, username)
	if err != nil {
		return err
	}
	tx.PutAccount(a)
	tx.Record(change.Change{Kind: change.AccountEdited, ID: id, Actor: id, Fields: []string{"username"}, Names: labels})
	return nil
}
