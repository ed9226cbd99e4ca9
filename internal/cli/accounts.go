package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/jaunt/jaunt/client"
)

var accountRoles = []string{"visitor", "member", "administrator"}

func (p *Program) accountsCommand() *cobra.Command {
	return listingGroup(&cobra.Command{
		Use:   "accounts",
		Short: "List accounts, or make, show, edit or delete one",
		Long:  "A visitor can be in spaces, a member can also hold keys and make spaces, and an administrator can do anything.",
		Example: `  jaunt accounts
  jaunt accounts create ada
  jaunt accounts edit ada --role administrator`,
	}, p.listAccounts, p.createAccountCommand(), p.showAccountCommand(), p.editAccountCommand(),
		p.deleteAccountCommand(), p.resetAccountCommand(), p.showSignInCommand(), p.signOutCommand())
}

func (p *Program) listAccounts(command *cobra.Command) *cobra.Command {
	return listing[client.Account]{
		plural: "accounts",
		header: []string{"ID", "ROLE", "CREATED", "USERNAME"},
		row: func(_ *call, a client.Account) []string {
			return []string{decimal(a.ID), string(a.Role), formatDate(a.CreatedAt), a.Username}
		},
		open: func(c *call) (client.List[client.Account], error) { return c.api.Accounts(client.AccountQuery{}), nil },
	}.attach(p.addRemoteFlags(command), command)
}

func (p *Program) createAccountCommand() *cobra.Command {
	var account client.NewAccount
	command := showing(p, &cobra.Command{
		Use:   "create [USERNAME]",
		Short: "Make an account",
		Long:  "Make an account. It is a member by default, or a visitor if a key for the space service makes it.",
		Example: `  jaunt accounts create ada
  jaunt keys create --kind account --account ada    # then give it a key`,
	}, accountFields, func(c *call) (client.Account, error) {
		if len(c.args) > 0 {
			account.Username = withoutAt(c.args[0])
		}
		return c.api.CreateAccount(c, account)
	})
	oneOf(command, &account.Role, "role", "what the account may do", accountRoles...)
	return command
}

func (p *Program) showAccountCommand() *cobra.Command {
	return showing(p, &cobra.Command{
		Use:   "show [ACCOUNT]",
		Short: "Show one account, by default the key's own",
		Long:  "Show one account, by default the key's own.\n" + accountForms,
		Example: `  jaunt accounts show
  jaunt accounts show ada`,
	}, accountFields, func(c *call) (client.Account, error) {
		if len(c.args) == 0 {
			return c.ownAccount()
		}
		id, err := c.accountID(c.args[0])
		if err != nil {
			return client.Account{}, err
		}
		return c.api.Account(c, id)
	})
}

func (p *Program) editAccountCommand() *cobra.Command {
	var patch client.AccountPatch
	var role client.AccountRole
	command := showing(p, &cobra.Command{
		Use:   "edit ACCOUNT",
		Short: "Change an account's username or role",
		Long:  "Change an account's username or role. Only an administrator changes a role.\n" + accountForms,
		Example: `  jaunt accounts edit ada --username lovelace
  jaunt accounts edit 10002 --role member`,
		PreRunE: func(*cobra.Command, []string) error {
			if role != "" {
				patch.Role = client.Set(role)
			}
			if patch == (client.AccountPatch{}) {
				return errors.New("nothing to change: give --username or --role")
			}
			return nil
		},
	}, accountFields, func(c *call) (client.Account, error) {
		id, err := c.accountID(c.args[0])
		if err != nil {
			return client.Account{}, err
		}
		return c.api.UpdateAccount(c, id, patch)
	})
	addClearableFlag(command.Flags(), &patch.Username, "username", "the new `USERNAME`, or an empty one for none")
	oneOf(command, &role, "role", "what the account may do", accountRoles...)
	return command
}

func accountFields(_ *call, a client.Account) [][2]string {
	return [][2]string{
		{"ID", decimal(a.ID)},
		{"Username", a.Username},
		provisionalField(a.Provisional),
		{"Role", string(a.Role)},
		{"Created", formatTime(a.CreatedAt)},
		{"Updated", formatTime(a.UpdatedAt)},
	}
}
