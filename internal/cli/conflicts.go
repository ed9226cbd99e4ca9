package cli

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/jaunt/jaunt/client"
)

func (p *Program) conflictsCommand() *cobra.Command {
	var query client.ConflictQuery
	var account string
	command := &cobra.Command{
		Use:   "conflicts",
		Short: "List what was lost to another region",
		Long:  "List the codes and names that two regions granted, with what the later claim got instead. The newest come first.",
		Example: `  jaunt regions conflicts
  jaunt regions conflicts --space 1001 --with-dismissed`,
	}
	r := p.addRemoteFlags(command)
	r.addSpaceFlag(command, "only those of this `SPACE`, by ID or handle")
	r.addAccountFlag(command, &account, "account", "only those of this `ACCOUNT`, by ID or username")
	command.Flags().BoolVar(&query.WithDismissed, "with-dismissed", false, "list the dismissed ones too")
	return group(listing[client.Conflict]{
		plural: "conflicts",
		header: []string{"ID", "TIME", "KIND", "REGION", "SPACE", "SUBJECT", "IN", "WANTED", "GIVEN", "DISMISSED"},
		row: func(_ *call, c client.Conflict) []string {
			return []string{
				decimal(c.ID), formatTime(c.CreatedAt), string(c.Kind), decimal(c.Region), idOrNothing(c.Space), decimal(c.Subject), cmp.Or(c.Domain, c.Namespace),
				c.Wanted, c.Given, yesNo(c.DismissedAt != nil),
			}
		},
		open: func(c *call) (_ client.List[client.Conflict], err error) {
			query.Space = c.space
			query.Account, err = c.accountID(account)
			return c.api.Conflicts(query), err
		},
	}.attach(r, command), p.dismissCommand())
}

func (p *Program) dismissCommand() *cobra.Command {
	return p.calling(&cobra.Command{
		Use:     "dismiss ID",
		Short:   "Take a conflict off everyone's list",
		Example: "  jaunt regions conflicts dismiss 4871203355110942",
	}, func(c *call) error {
		id, ok := parseID(c.args[0])
		if !ok {
			return usagef("%q is not a conflict's ID", c.args[0])
		}
		dismissed, err := c.api.DismissConflict(c, id)
		if err != nil {
			return err
		}
		return done(c, dismissed, "Dismissed the conflict %d.", id)
	})
}
