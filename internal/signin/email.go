package signin

import (
	"context"
	"strconv"
	"strings"
	"time"

	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/mail"
	"github.com/jaunt/jaunt/internal/throttle"
)

const (
	confirmationLifetime = 24 * time.Hour
	mailFailed           = "the mail server did not take the message; the server's log has the cause"
)

// letterRate bounds the resets to one address, the confirmations to it, and those that one account asks for. Each is
// counted apart, since anyone can ask to confirm an address.
var letterRate = throttle.Rate{Count: 5, Per: time.Hour}

var (
	errNoMail     = fault.New(fault.Conflict, "no_mail", "this server sends no mail; ask an administrator")
	errEmailTaken = fault.New(fault.Conflict, "email_taken", "that address belongs to another account").On("email")
)

func cleanEmail(typed string) (string, error) {
	email := strings.ToLower(strings.TrimSpace(typed))
	if !mail.IsAddress(email) {
		return "", fault.Field("email", "write an email address such as name@example.com")
	}
	return email, nil
}

// setEmail moves the account to an address that it has proved, or to none.
func setEmail(tx Tx, c *Credentials, email string) error {
	if email == c.Email {
		return nil
	}
	if email != "" {
		if tx.EmailHolder(email) != 0 {
			return errEmailTaken
		}
		tx.PutEmail(email, c.AccountID)
	}
	if c.Email != "" {
		tx.RemoveEmail(c.Email)
	}
	c.Email = email
	return nil
}

func (s *Service) paceLetters(purpose Purpose, of string) error {
	now := time.Now()
	if verdict := s.letters.Take(throttle.Text(string(purpose)+" "+of), now); verdict.Refused {
		return tooMany("messages", now.Add(verdict.Reset))
	}
	return nil
}

// ChangeEmail mails a link to the new address, which counts once the link is used. An empty address removes the present one.
func (s *Service) ChangeEmail(ctx context.Context, p *Person, from Browser, current, typed string) error {
	if err := s.Confirm(ctx, p, from, current); err != nil {
		return err
	}
	if strings.TrimSpace(typed) == "" {
		return s.edit(ctx, p, func(tx Tx, c *Credentials) error { return saveEmail(tx, c, "") })
	}
	email, err := cleanEmail(typed)
	switch {
	case err != nil:
		return err
	case s.Mail == nil:
		return errNoMail
	}
	for _, limited := range []string{strconv.FormatInt(p.AccountID, 10), email} {
		if err := s.paceLetters(Confirmation, limited); err != nil {
			return err
		}
	}
	issued, _, err := s.issue(ctx, Ticket{
		Purpose: Confirmation, AccountID: p.AccountID, Generation: p.Credentials.Generation, Creator: p.AccountID, Email: email, Mailed: true,
	}, confirmationLifetime, func(Tx, *Ticket) {})
	if err != nil {
		return err
	}
	if err := s.Mail.Send(ctx, s.confirmationLetter(ctx, &issued)); err != nil {
		return fault.Outage("mail_failed", mailFailed, err)
	}
	return nil
}

func saveEmail(tx Tx, c *Credentials, email string) error {
	err := setEmail(tx, c, email)
	if err == nil {
		save(tx, c, c.AccountID, "email")
	}
	return err
}

// Confirming gives the address that a link would confirm. Only the account that asked may use it, so that nobody is
// led to give their address to a stranger's account.
func (s *Service) Confirming(ctx context.Context, p *Person, token string) (Ticket, error) {
	t, err := s.ticket(ctx, Confirmation, token)
	if err == nil && t.AccountID != p.AccountID {
		return Ticket{}, fault.New(fault.Forbidden, "other_account", "this link is for another account than the one that is signed in")
	}
	return t, err
}

func (s *Service) ConfirmEmail(ctx context.Context, p *Person, token string) error {
	found, err := s.Confirming(ctx, p, token)
	if err != nil {
		return err
	}
	return s.Store.WriteSignIn(ctx, func(tx Tx) error {
		t, c, err := spend(tx, found.Hash)
		if err != nil {
			return err
		}
		return saveEmail(tx, &c, t.Email)
	})
}
