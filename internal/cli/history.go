package cli

import (
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/jaunt/jaunt/client"
)

func (p *Program) historyCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "history CODE",
		Short:   "List a link's edits, newest first",
		Example: "  jaunt links history spring\n  jaunt links history spring --json",
	}
	r := p.addLinkFlags(command)
	listing[client.Revision]{
		plural: "revisions",
		header: []string{"REVISION", "WHEN", "BY", "CHANGED", "DESTINATION"},
		row: func(c *call, r client.Revision) []string {
			by, changed := "", strings.Join(r.Changed, ", ")
			if r.Actor != nil {
				by = c.accountLabel(*r.Actor)
			}
			if r.Deleted {
				changed = "deleted"
			}
			return []string{decimal(r.Revision), formatTime(r.CreatedAt), by, changed, r.Link.URL}
		},
		open: func(c *call) (client.List[client.Revision], error) {
			ref, err := c.resolve(c, c.api, c.args[0])
			return c.api.LinkHistory(ref), err
		},
	}.attach(r, command)
	command.ValidArgsFunction = r.completeCodes
	return command
}

func (p *Program) restoreCommand() *cobra.Command {
	var revision int64
	return p.aboutOneLink(&cobra.Command{
		Use:     "restore CODE [REVISION]",
		Short:   "Give a link the settings of an earlier revision, or bring back a deleted one",
		Example: "  jaunt links restore spring 3\n  jaunt links restore deleted-by-mistake",
		PreRunE: func(_ *cobra.Command, args []string) (err error) {
			if len(args) < 2 {
				return nil
			}
			if revision, err = parseCount[int64](args[1]); err != nil {
				return errors.New("REVISION must be a number that 'jaunt links history' lists")
			}
			return nil
		},
	}, func(ctx context.Context, r *remote, api *client.Client, ref client.LinkRef, _ []string) error {
		link, err := api.RestoreLink(ctx, ref, revision)
		if err != nil {
			return err
		}
		r.noteWarnings("", link)
		return r.printLink(link)
	})
}
