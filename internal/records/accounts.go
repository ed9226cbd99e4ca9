package records

import (
	"cmp"
	"fmt"
	"strconv"
	"time"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/account"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/name"
	"github.com/jaunt/jaunt/internal/review"
	"github.com/jaunt/jaunt/internal/signin"
)

// accountLine has no password and no second step: a file that opens accounts would be too easy to lose.
type accountLine struct {
	Kind      string       `json:"kind"`
	ID        int64        `json:"id"`
	Username  string       `json:"username,omitzero"`
	Role      account.Role `json:"role,omitzero"`
	Email     string       `json:"email,omitzero"`
	Banned    bool         `json:"banned,omitzero"`
	CreatedAt time.Time    `json:"created_at,omitzero"`
	UpdatedAt time.Time    `json:"updated_at,omitzero"`
}

func (l *accountLine) clean(access.Caller) (err error) {
	a := account.Account{Username: l.Username, Role: cmp.Or(l.Role, account.Visitor)}
	l.Email, err = signin.CleanImportedEmail(l.Email)
	err = cmp.Or(checkID("id", l.ID), a.Clean(), err, cleanTime("created_at", &l.CreatedAt), cleanTime("updated_at", &l.UpdatedAt))
	l.Username, l.Role = a.Username, a.Role
	return err
}

func accountSubject(id int64) string { return "account " + strconv.FormatInt(id, 10) }

func (l *accountLine) subject() string       { return accountSubject(l.ID) }
func (l *accountLine) usernameKey() name.Key { return name.Usernames.Key("", l.Username) }
func (l *accountLine) heldEmail() string     { return "email " + l.Email }
func (l *accountLine) related() []string     { return []string{heldName(l.usernameKey()), l.heldEmail()} }

// isBare reports a line with nothing that tells its account from a stranger's with the same ID.
func (l *accountLine) isBare() bool { return l.Username == "" && l.CreatedAt.IsZero() }

func (l *accountLine) want(p Prefetch) {
	p.WantAccount(l.ID)
	p.WantBindingOf(name.Usernames.ID, l.ID)
	if l.Username != "" {
		p.WantBinding(l.usernameKey())
	}
	if l.isBare() {
		p.WantBareImport(l.ID)
	}
	if l.Email != "" {
		p.WantSignIn(l.ID, l.Email)
	}
}

func (l *accountLine) place(b *batch) (v verdict, err error) {
	if stored, found := b.Account(l.ID); found {
		return l.compare(b, &stored)
	}
	// A deleted account leaves this tombstone, and an old file must not bring it back.
	if _, deleted := b.BindingOf(name.Usernames.ID, l.ID); deleted {
		return v, errIDReleased
	}
	if l.Email != "" && (b.EmailHolder(l.Email) != 0 || b.held(l.heldEmail())) {
		return v, errTaken("email", l.Email)
	}
	if l.Username != "" && b.held(heldName(l.usernameKey())) {
		return v, errTaken("username", l.Username)
	}
	a := account.Account{ID: l.ID, Username: l.Username, Role: l.Role, CreatedAt: cmp.Or(l.CreatedAt, b.now)}
	a.UpdatedAt = cmp.Or(l.UpdatedAt, a.CreatedAt)
	if err := account.Add(b, a, b.caller.AccountID); err != nil {
		return v, err
	}
	if l.Username != "" {
		b.hold(heldName(l.usernameKey()))
	}
	if l.isBare() {
		b.PutBareImport(l.ID)
	}
	if l.Email != "" {
		b.hold(l.heldEmail())
		b.PutEmail(l.Email, l.ID)
		b.PutCredentials(signin.Credentials{AccountID: l.ID, Email: l.Email, UpdatedAt: b.now})
	}
	if l.Banned {
		err = review.BanImported(b, l.ID, b.caller.AccountID)
	}
	return added, err
}

func (l *accountLine) compare(b *batch, stored *account.Account) (v verdict, err error) {
	same := isSame(l.CreatedAt, stored.CreatedAt, name.Usernames.Key("", stored.Username) == l.usernameKey())
	if l.isBare() {
		same = b.IsBareImport(l.ID)
	}
	if l.ID == account.FirstID {
		// Every installation has its first administrator under this ID.
		same = l.Role == account.Administrator
	}
	if !same {
		return v, errIDTaken("another account (%s, username %q, made at %s)", stored.Role, stored.Username, formatTime(stored.CreatedAt))
	}
	v.compare("username", l.Username == stored.Username)
	v.compare("role", l.Role == stored.Role)
	v.compare("email", l.Email == "" || l.Email == b.Credentials(l.ID).Email)
	v.compare("banned", l.Banned == b.service.Bans.Has(l.ID))
	return v, nil
}

type identityLine struct {
	Kind      string    `json:"kind"`
	Account   int64     `json:"account"`
	Provider  string    `json:"provider"`
	Subject   string    `json:"subject"`
	CreatedAt time.Time `json:"created_at,omitzero"`
}

func (l *identityLine) login() account.Login {
	return account.Login{Provider: l.Provider, Subject: l.Subject}
}

func (l *identityLine) clean(access.Caller) error {
	return cmp.Or(checkID("account", l.Account), l.login().Check(), cleanTime("created_at", &l.CreatedAt))
}

func (l *identityLine) subject() string {
	return fmt.Sprintf("identity %q at %q", l.Subject, l.Provider)
}
func (l *identityLine) related() []string { return []string{accountSubject(l.Account)} }

func (l *identityLine) want(p Prefetch) {
	p.WantAccount(l.Account)
	p.WantIdentity(l.login())
}

func (l *identityLine) place(b *batch) (v verdict, err error) {
	if err := b.needAccount(l.Account); err != nil {
		return v, err
	}
	switch stored, found := b.Identity(l.login()); {
	case !found:
		account.AddIdentity(b, account.Identity{Login: l.login(), AccountID: l.Account, CreatedAt: cmp.Or(l.CreatedAt, b.now)}, b.caller)
		return added, nil
	case stored.AccountID != l.Account:
		return v, fault.New(fault.Conflict, "identity_taken", fmt.Sprintf("the identity belongs to the account %d", stored.AccountID))
	}
	return v, nil
}
