package store

import (
	"context"
	"time"

	"github.com/jaunt/jaunt/internal/signin"
)

var credentialRows = newTable("credentials", "account_id", "generation updated_at password_hash email two_step",
	func(c *signin.Credentials) one[int64] { return key1(c.AccountID) },
	func(c *signin.Credentials, f []any) []any {
		return append(f, &c.AccountID, &c.Generation, (*micros)(&c.UpdatedAt), &c.PasswordHash, &c.Email, asJSON(&c.TwoStep))
	})

type emailRow struct {
	email     string
	accountID int64
}

var emailRows = newTable("sign_in_emails", "email", "account_id",
	func(r *emailRow) one[string] { return key1(r.email) },
	func(r *emailRow, f []any) []any { return append(f, &r.email, &r.accountID) })

var sessionRows = newTable("sessions", "hash", "account_id generation pending created_at expires_at browser",
	func(s *signin.Session) one[string] { return key1(s.Hash) },
	func(s *signin.Session, f []any) []any {
		return append(f, &s.Hash, &s.AccountID, &s.Generation, &s.Pending, (*micros)(&s.CreatedAt), (*micros)(&s.ExpiresAt), &s.Browser)
	})

var ticketRows = newTable("one_time_links", "hash",
	"purpose role id account_id generation space_id creator mailed clears_two_step by_administrator created_at expires_at email",
	func(t *signin.Ticket) one[string] { return key1(t.Hash) },
	func(t *signin.Ticket, f []any) []any {
		return append(f, &t.Hash, (*string)(&t.Purpose), (*string)(&t.Role), &t.ID, &t.AccountID, &t.Generation, &t.SpaceID, &t.Creator,
			&t.Mailed, &t.ClearsTwoStep, &t.ByAdministrator, (*micros)(&t.CreatedAt), (*micros)(&t.ExpiresAt), &t.Email)
	})

const newestSessions = "WHERE account_id = ? ORDER BY created_at DESC"

func (s *Store) WriteSignIn(ctx context.Context, apply func(signin.Tx) error) error {
	return s.write(ctx, nil, func(tx *Tx) error { return apply(tx) })
}

func (tx *Tx) Credentials(accountID int64) signin.Credentials {
	c, _ := credentialRows.in(tx).get(key1(accountID))
	c.AccountID = accountID
	return c
}

func (tx *Tx) PutCredentials(c signin.Credentials) { credentialRows.in(tx).put(c) }

func (tx *Tx) EmailHolder(email string) int64 {
	row, _ := emailRows.in(tx).get(key1(email))
	return row.accountID
}

func (tx *Tx) PutEmail(email string, accountID int64) {
	emailRows.in(tx).put(emailRow{email, accountID})
}
func (tx *Tx) RemoveEmail(email string) { emailRows.in(tx).remove(key1(email)) }

func (tx *Tx) Session(hash string) (signin.Session, bool) { return sessionRows.in(tx).get(key1(hash)) }
func (tx *Tx) PutSession(s signin.Session)                { sessionRows.in(tx).put(s) }
func (tx *Tx) RemoveSession(hash string)                  { sessionRows.in(tx).remove(key1(hash)) }

func (tx *Tx) SessionsOf(accountID int64) (sessions []signin.Session) {
	// Another write in this transaction may have changed them.
	for _, stored := range selectIn(tx, sessionRows, newestSessions, accountID) {
		if current, found := tx.Session(stored.Hash); found {
			sessions = append(sessions, current)
		}
	}
	return sessions
}

func (tx *Tx) Ticket(hash string) (signin.Ticket, bool) { return ticketRows.in(tx).get(key1(hash)) }
func (tx *Tx) PutTicket(t signin.Ticket)                { ticketRows.in(tx).put(t) }
func (tx *Tx) RemoveTicket(hash string)                 { ticketRows.in(tx).remove(key1(hash)) }

func (s *Store) Credentials(ctx context.Context, accountID int64) (signin.Credentials, error) {
	c, _, err := readRow(ctx, s.engine, credentialRows, key1(accountID))
	c.AccountID = accountID
	return c, err
}

func (s *Store) EmailHolder(ctx context.Context, email string) (int64, error) {
	row, _, err := readRow(ctx, s.engine, emailRows, key1(email))
	return row.accountID, err
}

func (s *Store) Session(ctx context.Context, hash string) (signin.Session, bool, error) {
	return readRow(ctx, s.engine, sessionRows, key1(hash))
}

func (s *Store) SessionsOf(ctx context.Context, accountID int64) ([]signin.Session, error) {
	return selectRows(ctx, s.engine, sessionRows, newestSessions, accountID)
}

func (s *Store) Ticket(ctx context.Context, hash string) (signin.Ticket, bool, error) {
	return readRow(ctx, s.engine, ticketRows, key1(hash))
}

func (s *Store) TicketByID(ctx context.Context, id int64) (signin.Ticket, bool, error) {
	tickets, err := selectRows(ctx, s.engine, ticketRows, "WHERE id = ?", id)
	if len(tickets) == 0 || err != nil {
		return signin.Ticket{}, false, err
	}
	return tickets[0], true, nil
}

func (s *Store) InvitationsAfter(ctx context.Context, spaceID, after int64, limit int) ([]signin.Ticket, error) {
	const next = "purpose = '" + string(signin.Invitation) + "' AND id > ? ORDER BY id LIMIT ?"
	if spaceID != 0 {
		return selectRows(ctx, s.engine, ticketRows, "WHERE space_id = ? AND "+next, spaceID, after, limit)
	}
	return selectRows(ctx, s.engine, ticketRows, "WHERE "+next, after, limit)
}

func (s *Store) trimSignIn(ctx context.Context, now time.Time) error {
	const expired = " WHERE expires_at < ? ORDER BY expires_at LIMIT ?"
	if err := trimRows(ctx, s, sessionRows, "SELECT hash FROM sessions"+expired, toMicros(now), scanTextKey); err != nil {
		return err
	}
	return trimRows(ctx, s, ticketRows, "SELECT hash FROM one_time_links"+expired, toMicros(now), scanTextKey)
}

func freeEmail(tx *Tx, c *signin.Credentials) {
	if tx.EmailHolder(c.Email) == c.AccountID {
		tx.RemoveEmail(c.Email)
	}
}
