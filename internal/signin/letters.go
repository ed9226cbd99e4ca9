package signin

import (
	"context"
	"fmt"

	"github.com/jaunt/jaunt/internal/locale"
	"github.com/jaunt/jaunt/internal/mail"
)

// Letters hold no free text of their senders', so that an invitation cannot carry spam.

// letter is in the language of whoever asked for it, since the reader's is not known.
func letter(ctx context.Context, link *Issued, subject, opening locale.Phrase) mail.Letter {
	l := locale.From(ctx)
	return mail.Letter{To: link.Email, Subject: subject.In(l), Text: fmt.Sprintf("%s\n\n%s\n\n%s\n%s\n", opening.In(l), link.URL,
		locale.Say("The link works once, until %s.", l.Time(link.ExpiresAt)).In(l),
		locale.Say("If you did not expect this message, you can ignore it.").In(l))}
}

func (s *Service) invitationLetter(ctx context.Context, link *Issued) mail.Letter {
	return letter(ctx, link, locale.Say("You are invited to Jaunt"),
		locale.Say("You are invited to work on short links at %s. To accept, open this link:", s.BaseURL))
}

func (s *Service) resetLetter(ctx context.Context, link *Issued) mail.Letter {
	return letter(ctx, link, locale.Say("Choose a new password for Jaunt"),
		locale.Say("To choose a new password for your account at %s, open this link:", s.BaseURL))
}

func (s *Service) confirmationLetter(ctx context.Context, link *Issued) mail.Letter {
	return letter(ctx, link, locale.Say("Confirm your email address for Jaunt"),
		locale.Say("To use this address for your account at %s, open this link:", s.BaseURL))
}
