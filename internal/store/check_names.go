package store

import (
	"context"
	"errors"
	"fmt"

	"github.com/jaunt/jaunt/internal/account"
	"github.com/jaunt/jaunt/internal/change"
	"github.com/jaunt/jaunt/internal/integrity"
	"github.com/jaunt/jaunt/internal/name"
	"github.com/jaunt/jaunt/internal/signin"
	"github.com/jaunt/jaunt/internal/space"
)

// CheckNames follows every name to its ID and back: those of other programs, handles, usernames and sign-in addresses.
func (s *Store) CheckNames(ctx context.Context, r *integrity.Report) error {
	c, err := s.newChecker(ctx, r)
	if err != nil {
		return err
	}
	return errors.Join(
		c.surveyed(func() error {
			return errors.Join(walk(c, nameRows, wantBinding, judgeName), walk(c, nameIDRows, wantBinding, judgeNameID))
		}),
		walk(c, spaceRows, func(l *look, s *space.Space) { wantBinding(l, new(handleOf(s))) },
			func(l *look, s *space.Space) { judgeBearer(l, handleOf(s)) }),
		walk(c, accountRows, func(l *look, a *account.Account) { wantBinding(l, new(usernameOf(a))) },
			func(l *look, a *account.Account) { judgeBearer(l, usernameOf(a)) }),
		walk(c, emailRows, func(l *look, row *emailRow) { credentialRows.in(l.Tx).want(key1(row.accountID)) }, judgeAddress),
		c.surveyed(func() error {
			return walk(c, credentialRows, func(l *look, of *signin.Credentials) { emailRows.in(l.Tx).want(key1(of.Email)) }, judgeCredentials)
		}),
	)
}

// handleOf and usernameOf return a binding without a text for a record that bears no name.
func handleOf(s *space.Space) name.Binding {
	b := name.Handles.Bind(string(s.HandleType), s.Handle, s.ID)
	if b.CreatedAt = s.UpdatedAt; !s.ReclaimedAt.IsZero() {
		b.Folded = ""
	}
	return b
}

func usernameOf(a *account.Account) name.Binding {
	b := name.Usernames.Bind("", a.Username, a.ID)
	b.CreatedAt = a.UpdatedAt
	return b
}

// borne is the name that the space or the account of a binding has in its own record.
func borne(l *look, b *name.Binding) name.Binding {
	if b.NamespaceID == name.Handles.ID {
		s, _ := l.Space(b.ID)
		return handleOf(&s)
	}
	a, _ := l.Account(b.ID)
	return usernameOf(&a)
}

func isOwn(b *name.Binding) bool {
	return b.NamespaceID == name.Handles.ID || b.NamespaceID == name.Usernames.ID
}

func wantBinding(l *look, b *name.Binding) {
	l.WantBinding(b.Key)
	l.WantBindingOf(b.NamespaceID, b.ID)
	switch b.NamespaceID {
	case name.Handles.ID:
		l.WantSpace(b.ID)
	case name.Usernames.ID:
		accountRows.in(l.Tx).want(key1(b.ID))
	}
}

func bindingSubject(b *name.Binding) string {
	switch b.NamespaceID {
	case name.Handles.ID:
		return fmt.Sprintf("handle %q of space %d", b.Text(), b.ID)
	case name.Usernames.ID:
		return fmt.Sprintf("username %q of account %d", b.Text(), b.ID)
	}
	return fmt.Sprintf("name %q of ID %d in namespace %d", b.Text(), b.ID, b.NamespaceID)
}

func nameDispute(b *name.Binding) string { return fmt.Sprint("name ", b.NamespaceID, " ", b.Label()) }
func idDispute(b *name.Binding) string   { return fmt.Sprint("id ", b.NamespaceID, " ", b.ID) }

// announceBinding has the caches drop one of Jaunt's own names. Those of other programs are never cached.
func announceBinding(l *look, b *name.Binding) {
	switch b.NamespaceID {
	case name.Handles.ID:
		l.announce(change.Change{Kind: change.SpaceMerged, ID: b.ID, SpaceID: b.ID, Names: []string{b.Label()}})
	case name.Usernames.ID:
		l.announce(change.Change{Kind: change.AccountMerged, ID: b.ID, Names: []string{b.Label()}})
	}
}

// judgeName goes from a name to its ID.
func judgeName(l *look, b *name.Binding) {
	back, found := l.BindingOf(b.NamespaceID, b.ID)
	live := found && back.ReleasedAt.IsZero()
	switch {
	case isOwn(b) && (borne(l, b).Key == b.Key || live && back.Key == b.Key):
		// judgeBearer and judgeNameID see to these.
	case live && back.Key == b.Key:
		if back.Spelling != b.Spelling {
			l.damaged("name_contested", bindingSubject(b), "the ID has it spelt %q", back.Text())
		}
	case found && isOwn(b) && l.checker.isDisputed(nameDispute(b)):
		l.damaged("name_contested", bindingSubject(b), "another record bears the name")
	case found && !isOwn(b) && back.Key == b.Key:
		l.damaged("name_contested", bindingSubject(b), "the name is taken, and the ID has it as released")
	case found && isOwn(b):
		nameRows.in(l.Tx).remove(keyOfName(b.Key))
		announceBinding(l, b)
		l.mended("name_stale", bindingSubject(b), "the name is still taken, although it was given up")
	case found:
		l.checker.dispute(idDispute(b))
		l.damaged("name_contested", bindingSubject(b), "the ID has the name %q", back.Text())
	case isOwn(b):
		l.damaged("name_without_bearer", bindingSubject(b), "no record bears it")
	case !l.checker.mayRestore(idDispute(b), nameDispute(b)) || l.checker.isDisputed(nameDispute(b)):
		l.damaged("name_contested", bindingSubject(b), "the ID has no name, and another row may claim the name or the ID")
	default:
		l.unmatched(func() { nameIDRows.in(l.Tx).put(*b) }, "name_id_missing", bindingSubject(b), "the name is not found by its ID")
	}
}

// judgeNameID goes from an ID to its name.
func judgeNameID(l *look, b *name.Binding) {
	switch holder, found := l.Binding(b.Key); {
	case !b.ReleasedAt.IsZero():
	case isOwn(b):
		if found && holder.ID != b.ID {
			l.checker.dispute(nameDispute(b))
		}
		if borne(l, b).Folded == "" {
			l.damaged("name_without_bearer", bindingSubject(b), "no record bears it")
		}
	case found && holder.ID != b.ID:
		l.checker.dispute(nameDispute(b))
		l.damaged("name_contested", bindingSubject(b), "the name leads to the ID %d", holder.ID)
	case found:
	case !l.checker.mayRestore(nameDispute(b), idDispute(b)) || l.checker.isDisputed(idDispute(b)):
		l.damaged("name_contested", bindingSubject(b), "the name is free, and another row may claim the name or the ID")
	default:
		nameRows.in(l.Tx).put(*b)
		l.mended("name_missing", bindingSubject(b), "the ID is not found by its name")
	}
}

// judgeBearer goes from a space or an account to both directions of its name. Any two of the three outvote the third.
func judgeBearer(l *look, b name.Binding) {
	if b.Folded == "" {
		return
	}
	holder, held := l.Binding(b.Key)
	back, known := l.BindingOf(b.NamespaceID, b.ID)
	agrees := known && back.ReleasedAt.IsZero() && back.Key == b.Key
	switch {
	case held && holder.ID != b.ID:
		l.damaged("name_contested", bindingSubject(&b), "the name leads to the ID %d", holder.ID)
	case held && agrees:
	case held:
		nameIDRows.in(l.Tx).put(holder)
		l.mended("name_id_missing", bindingSubject(&b), "the name is not found by its ID")
	case known && !agrees:
		l.damaged("name_contested", bindingSubject(&b), "the name is free, and the ID is bound to %q or released", back.Text())
	default:
		if agrees {
			b = back
		}
		nameRows.in(l.Tx).put(b)
		nameIDRows.in(l.Tx).put(b)
		announceBinding(l, &b)
		l.mended("name_missing", bindingSubject(&b), "the ID is not found by its name")
	}
}

func addressSubject(accountID int64) string {
	return fmt.Sprint("sign-in address of account ", accountID)
}

func judgeAddress(l *look, row *emailRow) {
	of, found := credentialRows.in(l.Tx).get(key1(row.accountID))
	switch subject := addressSubject(row.accountID); {
	case of.Email == row.email:
	case found && (of.Email == "" || l.EmailHolder(of.Email) == of.AccountID):
		l.RemoveEmail(row.email)
		l.mended("address_stale", subject, "an address that the account does not have leads to it")
	default:
		l.checker.dispute(subject)
		l.damaged("address_contested", subject, "an address leads to the account, whose credentials are missing or have another")
	}
}

func judgeCredentials(l *look, of *signin.Credentials) {
	switch holder, subject := l.EmailHolder(of.Email), addressSubject(of.AccountID); {
	case of.Email == "" || holder == of.AccountID:
	case holder != 0:
		l.checker.dispute("address " + of.Email)
		l.damaged("address_contested", subject, "it leads to account %d", holder)
	case !l.checker.mayRestore("address "+of.Email, subject) || l.checker.isDisputed(subject):
		l.damaged("address_contested", subject, "it leads nowhere, and another row may claim the address or the account")
	default:
		l.PutEmail(of.Email, of.AccountID)
		l.mended("address_missing", subject, "it leads nowhere")
	}
}
