package cli

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/jaunt/jaunt/client"
)

func (p *Program) quotasCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "quotas",
		Short: "Show quotas and their use, or set them",
		Long:  "Show the quotas of a space or an account, by default those of the key's own.",
		Example: `  jaunt quotas
  jaunt quotas --space acme
  jaunt quotas set --account ada links=1000`,
	}
	r, account := p.addHolderFlags(command)
	return group(r.attach(command, func(c *call) error {
		if c.space == (client.SpaceRef{}) && *account == "" {
			return c.showOwnQuotas()
		}
		id, err := c.accountID(*account)
		if err != nil {
			return err
		}
		if id != 0 {
			return c.showQuotas(c.api.AccountQuotas(c, id))
		}
		return c.showQuotas(c.api.SpaceQuotas(c, c.space))
	}), p.setQuotasCommand())
}

func (p *Program) addHolderFlags(command *cobra.Command) (r *remote, account *string) {
	r, account = p.addRemoteFlags(command), new(string)
	r.addSpaceFlag(command, "the `SPACE`, by ID or handle")
	r.addAccountFlag(command, account, "account", "the `ACCOUNT`, by ID or username")
	command.MarkFlagsMutuallyExclusive("space", "account")
	return r, account
}

func (p *Program) setQuotasCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "set QUOTA=LIMIT...",
		Short: "Change the quotas of a space or an account",
		Long: "Change the quotas of a space or an account, as an administrator.\n" +
			"QUOTA is links, links_per_day, api_calls_per_day or domains. LIMIT is a number, unlimited, or default.",
		Example: `  jaunt quotas set --space acme links=10000 links_per_day=500
  jaunt quotas set --account ada api_calls_per_day=unlimited domains=default`,
	}
	r, account := p.addHolderFlags(command)
	var patch client.QuotaPatch
	command.PreRunE = func(_ *cobra.Command, args []string) (err error) {
		if r.space == (client.SpaceRef{}) && *account == "" {
			return errors.New("say whose quotas to set, with --space or --account")
		}
		patch, err = parseQuotaPatch(args)
		return err
	}
	return r.attach(command, func(c *call) error {
		id, err := c.accountID(*account)
		if err != nil {
			return err
		}
		if id != 0 {
			return c.showQuotas(c.api.UpdateAccountQuotas(c, id, patch))
		}
		return c.showQuotas(c.api.UpdateSpaceQuotas(c, c.space, patch))
	})
}

func parseQuotaPatch(args []string) (patch client.QuotaPatch, err error) {
	fields := map[string]*client.Optional[int64]{
		"links": &patch.Links, "links_per_day": &patch.LinksPerDay, "api_calls_per_day": &patch.APICallsPerDay, "domains": &patch.Domains,
	}
	for _, arg := range args {
		name, limit, _ := strings.Cut(arg, "=")
		number, err := strconv.ParseUint(limit, 10, 53)
		switch field := fields[name]; {
		case field == nil:
			return patch, fmt.Errorf("%q is not links, links_per_day, api_calls_per_day or domains", name)
		case !field.IsZero():
			return patch, fmt.Errorf("%s is given twice", name)
		case limit == "default":
			*field = client.Null[int64]()
		case limit == "unlimited":
			*field = client.Set(client.NoLimit)
		case err == nil:
			*field = client.Set(int64(number))
		default:
			return patch, fmt.Errorf("%s takes a whole number, unlimited or default, not %q", name, limit)
		}
	}
	return patch, nil
}

func (c *call) showOwnQuotas() error {
	own, err := c.api.OwnQuotas(c)
	switch {
	case err != nil:
		return err
	case c.json:
		return printJSON(c.Stdout, own)
	case own == client.OwnQuotas{}:
		c.notef("This key has no space, and does not speak for an account.")
		return nil
	}
	return c.printQuotas(own.Space, own.Account)
}

func (c *call) showQuotas(quotas client.Quotas, err error) error {
	switch {
	case err != nil:
		return err
	case c.json:
		return printJSON(c.Stdout, quotas)
	}
	return c.printQuotas(&quotas)
}

// printQuotas shows holders by ID, since asking for their names would cost calls.
func (c *call) printQuotas(holders ...*client.Quotas) error {
	rows := [][]string{{"HOLDER", "QUOTA", "USED", "LIMIT", "SET BY", "RESETS"}}
	for _, q := range holders {
		if q != nil {
			holder := q.Holder + " " + decimal(q.ID)
			rows = append(rows, quotaRow(holder, "links", q.Links), quotaRow(holder, "links_per_day", q.LinksPerDay),
				quotaRow(holder, "api_calls_per_day", q.APICallsPerDay), quotaRow(holder, "domains", q.Domains))
		}
	}
	return printTable(c.Stdout, rows)
}

func quotaRow(holder, name string, q client.Quota) []string {
	used, limit, source, resets := "", "unlimited", "default", ""
	if q.Used != nil {
		used = decimal(*q.Used)
	}
	if q.Limit != nil {
		limit = decimal(*q.Limit)
	}
	if q.Overridden {
		source = "administrator"
	}
	if q.ResetsAt != nil {
		resets = formatTime(*q.ResetsAt)
	}
	return []string{holder, name, used, limit, source, resets}
}
