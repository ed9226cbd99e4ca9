package signin

import (
	"fmt"

	"github.com/jaunt/jaunt/internal/mail"
)

// Letters hold no free text of their senders', so that an invitation cannot carry spam.

func (s *Service) letter(link *Issued, subject, opening string) mail.Letter {
	return mail.Letter{To: link.Email, Subject: subject, Text: fmt.Sprintf(
		"%s\n\n%s\n\nThe link works once, until %s.\nIf you did not expect this message, you can ignore it.\n",
		opening, link.URL, link.ExpiresAt.Format("2 January 2006, 15:04 UTC"))}
}

func (s *Service) invitationLetter(link *Issued) mail.Letter {
	return s.letter(link, "You are invited to Jaunt", "You are invited to work on short links at "+s.BaseURL+". To accept, open this link:")
}

func (s *Service) resetLetter(link *Issued) mail.Letter {
	return s.letter(link, "Choose a new password for Jaunt", "To choose a new password for your account at "+s.BaseURL+", open this link:")
}

func (s *Service) confirmationLetter(link *Issued) mail.Letter {
	return s.letter(link, "Confirm your email address for Jaunt", "To use this address for your account at "+s.BaseURL+", open this link:")
}
