package cli

import (
	"github.com/spf13/cobra"

	"github.com/jaunt/jaunt/client"
)

func (p *Program) linksCommand() *cobra.Command {
	return listingGroup(&cobra.Command{
		Use:   "links",
		Short: "List links, or show, edit, explain, restore or delete one",
		Example: `  jaunt links
  jaunt links --tag print --sort -clicks --limit 10
  jaunt links --space acme --search example.com --all --json
  jaunt links show spring`,
	}, p.listLinks, p.showCommand(), p.editCommand(), p.renameCommand(), p.deleteCommand(),
		p.explainCommand(), p.historyCommand(), p.restoreCommand())
}

func (p *Program) listLinks(command *cobra.Command) *cobra.Command {
	var query client.LinkQuery
	r, flags := p.addLinkFlags(command), command.Flags()
	addFilterFlag(flags, "search", "only links that have this `TEXT`", func(text string) { query.Search = text })
	addFilterFlag(flags, "tag", "only links with this `TAG`", func(text string) { query.Tag = text })
	addFilterFlag(flags, "source", "only links for this `CHANNEL`", func(text string) { query.Source = text })
	addFilterFlag(flags, "external-id", "only links with this external `ID`", func(text string) { query.ExternalID = text })
	addFilterFlag(flags, "code", "only links with this `CODE` or alias, on any domain", func(text string) { query.Code = text })
	addFilterFlag(flags, "host", "only links to this `HOST`", func(text string) { query.Host = text })
	r.addSpaceFlag(command, ownSpaceHelp)
	oneOf(command, &query.Status, "status", "only links with this status",
		"active", "scheduled", "paused", "expired", "used_up", "archived", "held", "blocked", "banned", "deleted", "all")
	flags.BoolVar(&query.Dead, "dead", false, "only links of which the health checks find a destination dead")
	flags.BoolVar(&query.Expiring, "expiring", false, "only links that expire within 30 days, and were clicked in the last 30")
	flags.BoolVar(&query.Cold, "cold", false, "only links that the server has moved to its cold archive for being expired or idle")
	oneOf(command, &query.Sort, "sort", "order, newest first by default",
		"created_at", "-created_at", "clicks", "-clicks", "code", "-code", "relevance")
	return listing[client.Link]{
		plural: "links",
		header: []string{"SHORT URL", "CLICKS", "STATUS", "EXPIRES", "DESTINATION"},
		row: func(_ *call, link client.Link) []string {
			return []string{link.ShortURL, decimal(link.Clicks), statusCell(link), formatExpiryDate(link.ExpiresAt), link.URL}
		},
		open: func(c *call) (client.List[client.Link], error) {
			query.Domain, query.Space = c.domain, c.space
			return c.api.Links(query), nil
		},
		explainNone: noteDefaultSpace,
	}.attach(r, command)
}

// noteDefaultSpace is for those whose links may be in another of their spaces.
func noteDefaultSpace(c *call) {
	if c.space != (client.SpaceRef{}) {
		return
	}
	if spaces, err := c.api.Spaces(client.SpaceQuery{}).Page(c, "", 2); err == nil && len(spaces.Items) > 1 {
		c.notef("That is in the key's default space; --space names another of those that 'jaunt spaces' lists.")
	}
}
