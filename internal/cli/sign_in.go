package cli

import (
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/jaunt/jaunt/client"
	"github.com/jaunt/jaunt/internal/account"
)

// handOver prints a one-time link, unless it was mailed.
func handOver[T any](c *call, record T, link client.OneTimeLink) (err error) {
	if link.MailError != "" {
		c.notef("The link was not mailed: %s", link.MailError)
	}
	switch {
	case c.json:
		return printJSON(c.Stdout, record)
	case link.Mailed:
		c.notef("Mailed the link. It works once, until %s.", formatTime(link.ExpiresAt))
	default:
		_, err = fmt.Fprintln(c.Stdout, printable(link.URL))
		c.notef("The link works once, until %s.", formatTime(link.ExpiresAt))
	}
	return err
}

func (c *call) reset(accountID int64, wanted client.NewReset) error {
	link, err := c.api.ResetPassword(c, accountID, wanted)
	if err != nil {
		return err
	}
	return handOver(c, link, link)
}

func (p *Program) recoverCommand() *cobra.Command {
	return p.calling(&cobra.Command{
		Use:   "recover",
		Short: "Print a link on which the first administrator chooses a new password",
		Long: `Print a link on which the first administrator chooses a new password. Using it also turns two-step sign-in off, and
signs that account out everywhere else. Beside the data folder it needs no key. If the key is lost too, start the
server with a new --admin-key.`,
		Example: "  jaunt recover",
	}, func(c *call) error {
		return c.reset(account.FirstID, client.NewReset{HandOver: true, ClearTwoStep: true})
	})
}

func (p *Program) resetAccountCommand() *cobra.Command {
	var wanted client.NewReset
	command := p.calling(&cobra.Command{
		Use:     "reset ACCOUNT",
		Short:   "Make a link on which an account chooses a password",
		Long:    "Make a link on which an account chooses a password. It is mailed if it can be, and otherwise printed.\n" + accountForms,
		Example: "  jaunt accounts reset ada\n  jaunt accounts reset ada --clear-two-step",
	}, func(c *call) error {
		id, err := c.accountID(c.args[0])
		if err != nil {
			return err
		}
		return c.reset(id, wanted)
	})
	command.Flags().BoolVar(&wanted.HandOver, "hand-over", false, "print the link, and mail nothing")
	command.Flags().BoolVar(&wanted.ClearTwoStep, "clear-two-step", false, "using the link also turns two-step sign-in off")
	return command
}

func (p *Program) showSignInCommand() *cobra.Command {
	return showing(p, &cobra.Command{
		Use:     "sign-in ACCOUNT",
		Short:   "Show how an account signs in",
		Example: "  jaunt accounts sign-in ada",
	}, func(_ *call, s client.SignIn) [][2]string {
		return [][2]string{
			{"Password", yesNo(s.Password)}, {"Two-step", yesNo(s.TwoStep)}, {"Email", s.Email}, {"Browsers", strconv.Itoa(s.Sessions)},
		}
	}, func(c *call) (client.SignIn, error) {
		id, err := c.accountID(c.args[0])
		if err != nil {
			return client.SignIn{}, err
		}
		return c.api.SignIn(c, id)
	})
}

func (p *Program) signOutCommand() *cobra.Command {
	return p.calling(&cobra.Command{
		Use:     "sign-out ACCOUNT",
		Short:   "Sign an account out of every browser",
		Example: "  jaunt accounts sign-out ada",
	}, func(c *call) error {
		id, err := c.accountID(c.args[0])
		if err == nil {
			err = c.api.EndSessions(c, id)
		}
		if err != nil {
			return err
		}
		return done(c, map[string]string{"status": "signed_out"}, "Signed the account %s out everywhere. Its keys go on working.", c.accountLabel(id))
	})
}
