package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/jaunt/jaunt/client"
)

func (p *Program) invitationsCommand() *cobra.Command {
	return listingGroup(&cobra.Command{
		Use:   "invitations",
		Short: "List, make or withdraw invitations",
		Example: `  jaunt invitations create ada@example.com --space main
  jaunt invitations --space main`,
	}, p.listInvitations, p.inviteCommand(), p.withdrawInvitationCommand())
}

func (p *Program) listInvitations(command *cobra.Command) *cobra.Command {
	r := p.addRemoteFlags(command)
	r.addSpaceFlag(command, "only the invitations to this `SPACE`, by ID or handle")
	return listing[client.Invitation]{
		plural: "invitations",
		header: []string{"ID", "SPACE", "ROLE", "EXPIRES", "BY", "EMAIL"},
		row: func(c *call, i client.Invitation) []string {
			space := ""
			if i.Space != 0 {
				space = c.spaceLabel(i.Space)
			}
			return []string{decimal(i.ID), space, string(i.Role), formatDate(i.ExpiresAt), c.accountLabel(i.Creator), i.Email}
		},
		open: func(c *call) (client.List[client.Invitation], error) { return c.api.Invitations(c.space), nil },
	}.attach(r, command)
}

func (p *Program) inviteCommand() *cobra.Command {
	var wanted client.NewInvitation
	command := &cobra.Command{
		Use:   "create [EMAIL]",
		Short: "Invite someone by a link that works once",
		Long: `Invite someone by a link that works once, for seven days. It is mailed if you name an address and the server sends
mail, and otherwise printed. Without --space, an administrator offers an account with a space of its own.`,
		Example: `  jaunt invitations create ada@example.com --space main --role viewer
  jaunt invitations create`,
	}
	r := p.addRemoteFlags(command)
	r.addSpaceFlag(command, "the `SPACE` to join, by ID or handle")
	oneOf(command, &wanted.Role, "role", "the role in the space, editor by default", spaceRoles...)
	command.Flags().BoolVar(&wanted.HandOver, "hand-over", false, "print the link, and mail nothing")
	return r.attach(command, func(c *call) error {
		if wanted.Space = c.space; len(c.args) > 0 {
			wanted.Email = c.args[0]
		}
		made, err := c.api.Invite(c, wanted)
		if err != nil {
			return err
		}
		if !made.Admits {
			c.notef("Registration is closed, so only someone who has an account can accept this.")
		}
		return handOver(c, made, made.OneTimeLink)
	})
}

func (p *Program) withdrawInvitationCommand() *cobra.Command {
	return p.calling(&cobra.Command{
		Use:     "withdraw ID",
		Short:   "Make an invitation's link useless",
		Example: "  jaunt invitations withdraw 1",
		PreRunE: func(_ *cobra.Command, args []string) error {
			if !isID(args[0]) {
				return errors.New("withdraw takes an invitation's ID, which 'jaunt invitations' lists")
			}
			return nil
		},
	}, func(c *call) error {
		if err := c.api.WithdrawInvitation(c, toID(c.args[0])); err != nil {
			return err
		}
		return done(c, map[string]string{"status": "withdrawn"}, "Withdrew the invitation %s", c.args[0])
	})
}
