package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/jaunt/jaunt/client"
)

const deletionHelp = "It first shows what would be lost, and asks you to type the name. A deletion cannot be undone.\n"

// deletion holds the flags that the two delete commands share.
type deletion struct{ yes, dryRun bool }

func (d *deletion) addFlags(command *cobra.Command) *cobra.Command {
	command.Flags().BoolVar(&d.yes, "yes", false, "delete without asking")
	command.Flags().BoolVar(&d.dryRun, "dry-run", false, "only show what would be lost")
	command.MarkFlagsMutuallyExclusive("yes", "dry-run")
	return command
}

func (p *Program) deleteSpaceCommand() *cobra.Command {
	var d deletion
	return d.addFlags(p.calling(&cobra.Command{
		Use:   "delete SPACE",
		Short: "Delete a space and erase its data",
		Long:  "Delete a space and erase its data. Its links answer 410 for good.\n" + deletionHelp + spaceForms,
		Example: `  jaunt spaces delete acme --dry-run
  jaunt spaces delete acme`,
	}, func(c *call) error {
		loss, err := c.api.PreviewSpaceDeletion(c, parseSpace(c.args[0]))
		if err != nil {
			return err
		}
		return carryOut(c, d, loss, []string{describeLoss(loss)}, loss.Handle, func() error {
			// The handle may have passed to another space while the question was open.
			return c.api.DeleteSpace(c, client.SpaceID(loss.ID))
		})
	}))
}

func (p *Program) deleteAccountCommand() *cobra.Command {
	var d deletion
	return d.addFlags(p.calling(&cobra.Command{
		Use:   "delete ACCOUNT",
		Short: "Delete an account, and the spaces that only it owns",
		Long:  "Delete an account, and the spaces that only it owns. Its links in other spaces stay.\n" + deletionHelp + accountForms,
		Example: `  jaunt accounts delete ada --dry-run
  jaunt accounts delete ada`,
	}, func(c *call) error {
		id, err := c.accountID(c.args[0])
		if err != nil {
			return err
		}
		loss, err := c.api.PreviewAccountDeletion(c, id)
		if err != nil {
			return err
		}
		lines := []string{fmt.Sprintf("Account %d: keys %d, identities %d, spaces that only it owns %d", id, loss.Keys, loss.Identities, loss.SpaceCount)}
		for _, doomed := range loss.Spaces {
			lines = append(lines, describeLoss(doomed))
		}
		return carryOut(c, d, loss, lines, withoutAt(c.args[0]), func() error { return c.api.DeleteAccount(c, id) })
	}))
}

func describeLoss(l client.SpaceLoss) string {
	return fmt.Sprintf("Space %s: links %d, clicks %d, domains %d, members %d", printable(l.Handle), l.Links, l.Clicks, l.Domains, l.Members)
}

func carryOut[Loss client.SpaceLoss | client.AccountLoss](c *call, d deletion, loss Loss, lines []string, name string, remove func() error) error {
	summary := strings.Join(lines, "\n") + "\n"
	switch {
	case d.dryRun && c.json:
		return printJSON(c.Stdout, loss)
	case d.dryRun:
		_, err := fmt.Fprint(c.Stdout, summary)
		return err
	case !d.yes:
		fmt.Fprintf(c.Stderr, "%sThis cannot be undone. Type %s to delete it: ", summary, printable(name))
		if c.readAnswer(c) != name {
			return errors.New("nothing was deleted: type the name as it is shown, or give --yes")
		}
	}
	if err := remove(); err != nil {
		return err
	}
	return done(c, loss, "Deleted %s. Its data is being erased.", printable(name))
}
