package cli

import (
	"github.com/spf13/cobra"

	"github.com/jaunt/jaunt/client"
)

func (p *Program) missesCommand() *cobra.Command {
	return listingGroup(&cobra.Command{
		Use:   "misses",
		Short: "List or clear the visits that found no link",
		Long:  "List the unknown codes that visitors asked a domain for, and its root, the most frequent first.",
		Example: `  jaunt misses
  jaunt misses --domain go.example.com --limit 10
  jaunt misses clear`,
	}, p.listMisses, p.clearMissesCommand())
}

func (p *Program) listMisses(command *cobra.Command) *cobra.Command {
	return listing[client.Miss]{
		plural: "misses",
		header: []string{"COUNT", "FIRST SEEN", "LAST SEEN", "REFERRER", "PATH"},
		row: func(_ *call, m client.Miss) []string {
			return []string{decimal(m.Count), formatDate(m.FirstSeen), formatTime(m.LastSeen), m.Referrer, m.Path}
		},
		open: func(c *call) (client.List[client.Miss], error) { return c.api.Misses(c.domain), nil },
	}.attach(p.addLinkFlags(command), command)
}

func (p *Program) clearMissesCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "clear",
		Short:   "Forget a domain's misses",
		Example: "  jaunt misses clear --domain go.example.com",
	}
	return p.addLinkFlags(command).attach(command, func(c *call) error {
		if err := c.api.ClearMisses(c, c.domain); err != nil {
			return err
		}
		return done(c, map[string]bool{"cleared": true}, "Cleared the misses.")
	})
}
