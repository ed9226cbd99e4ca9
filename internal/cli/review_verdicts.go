package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/jaunt/jaunt/client"
)

func (p *Program) decideCommand() *cobra.Command {
	var wanted client.NewVerdict
	var account string
	command := &cobra.Command{
		Use:   "decide VERDICT [LINK]",
		Short: "Allow, warn of or ban a link, or ban a space or an account",
		Long: "Give the verdict allow, warn, ban_link, ban_space or ban_account. With a LINK, the last two apply to its space and\n" +
			"its creator. To let visitors through, pass the digest that 'jaunt review show' printed as --seen.\n\n" + reviewedForms,
		Example: `  jaunt review decide allow 42 --seen 5f1d7c0e9a3b44d2861e0c7b2f9a6d13
  jaunt review decide ban_link https://go.example.com/prize --note phishing
  jaunt review decide ban_account --account mallory`,
	}
	r, flags := p.addRemoteFlags(command), command.Flags()
	flags.StringVar(&wanted.Seen, "seen", "", "the `DIGEST` of the destinations that you looked at")
	flags.StringVar(&wanted.Note, "note", "", "`TEXT` that says why, for administrators")
	r.addSpaceFlag(command, "the `SPACE` to ban, by ID or handle")
	r.addAccountFlag(command, &account, "account", "the `ACCOUNT` to ban, by ID or username")
	command.PreRunE = func(_ *cobra.Command, args []string) error {
		if hasLink, bySpace := len(args) == 2, flags.Changed("space"); hasLink == (bySpace || account != "") || bySpace && account != "" {
			return errors.New("give one of LINK, --space and --account")
		}
		return nil
	}
	return r.attach(command, printing(verdictFields, func(c *call) (_ client.Verdict, err error) {
		wanted.Verdict, wanted.Space = client.VerdictKind(strings.ReplaceAll(c.args[0], "-", "_")), c.space
		if len(c.args) == 2 {
			if id, numeric := parseID(c.args[1]); numeric {
				wanted.Link = id
			} else {
				wanted.URL = c.args[1]
			}
		}
		if wanted.Account, err = c.accountID(account); err != nil {
			return client.Verdict{}, err
		}
		return c.api.GiveVerdict(c, wanted)
	}))
}

func (p *Program) undoVerdictCommand() *cobra.Command {
	return showing(p, &cobra.Command{
		Use:     "undo VERDICT",
		Short:   "Take a verdict back, by its ID",
		Example: "  jaunt review undo 1",
	}, verdictFields, func(c *call) (client.Verdict, error) {
		id, numeric := parseID(c.args[0])
		if !numeric {
			return client.Verdict{}, fmt.Errorf("%q is not the ID of a verdict; 'jaunt review verdicts' lists them", c.args[0])
		}
		return c.api.UndoVerdict(c, id)
	})
}

func (p *Program) verdictsCommand() *cobra.Command {
	var query client.VerdictQuery
	var account, link string
	command := &cobra.Command{
		Use:     "verdicts",
		Short:   "List verdicts, newest first",
		Example: "  jaunt review verdicts\n  jaunt review verdicts --verdict ban_account",
	}
	r := p.addRemoteFlags(command)
	addFilterFlag(command.Flags(), "verdict", "only verdicts of this `KIND`", func(text string) { query.Verdict = client.VerdictKind(text) })
	addFilterFlag(command.Flags(), "link", "only those on this `LINK`, by ID or short URL", func(text string) { link = text })
	r.addSpaceFlag(command, "only those on this `SPACE` and its links")
	r.addAccountFlag(command, &account, "account", "only those on this `ACCOUNT` and its links")
	return listing[client.Verdict]{
		plural: "verdicts",
		header: []string{"ID", "VERDICT", "LINK", "SPACE", "ACCOUNT", "BY", "GIVEN", "UNDONE", "NOTE"},
		row: func(c *call, v client.Verdict) (row []string) {
			for _, field := range verdictFields(c, v) {
				row = append(row, field[1])
			}
			return row
		},
		open: func(c *call) (list client.List[client.Verdict], err error) {
			if link != "" {
				item, err := c.reviewItem(link)
				if err != nil {
					return list, err
				}
				query.Link = item.Link
			}
			query.Space = c.space
			query.Account, err = c.accountID(account)
			return c.api.Verdicts(query), err
		},
	}.attach(r, command)
}

func verdictFields(_ *call, v client.Verdict) [][2]string {
	by, undone := "service", ""
	if v.Actor != nil {
		by = decimal(*v.Actor)
	}
	if v.UndoneAt != nil {
		undone = formatTime(*v.UndoneAt)
	}
	return [][2]string{
		{"ID", decimal(v.ID)}, {"Verdict", string(v.Verdict)}, {"Link", idOrNothing(v.Link)}, {"Space", idOrNothing(v.Space)},
		{"Account", idOrNothing(v.Account)}, {"By", by}, {"Given", formatTime(v.CreatedAt)}, {"Undone", undone}, {"Note", v.Note},
	}
}
