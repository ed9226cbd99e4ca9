package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/jaunt/jaunt/client"
	"github.com/jaunt/jaunt/internal/region"
)

func (p *Program) regionsCommand() *cobra.Command {
	return group(p.calling(&cobra.Command{
		Use:   "regions",
		Short: "Show how the regions stand, and their conflicts",
		Long:  "Show each region's lag, backlog and parked messages, as the region that answers sees them.",
		Example: `  jaunt regions
  jaunt regions conflicts
  jaunt regions home jaunt.handles 1`,
	}, showRegions), p.conflictsCommand(), p.homeCommand(), p.parkedCommand(), p.acceptClocksCommand(), p.retireCommand())
}

func showRegions(c *call) error {
	regions, err := c.api.Regions(c)
	switch {
	case err != nil:
		return err
	case c.json:
		return printJSON(c.Stdout, regions)
	case regions.Region == nil:
		c.notef("There are no regions: this server was started without --region.")
		return nil
	}
	rows, parked := [][]string{{"REGION", "STATE", "LAG", "BACKLOG", "PARKED", "JOINED", "ERROR"}}, int64(0)
	for _, r := range regions.Items {
		lag := ""
		if r.LagSeconds != nil {
			lag = fmt.Sprintf("%.1fs", *r.LagSeconds)
		}
		rows = append(rows, []string{
			decimal(r.Region), regionState(r, *regions.Region), lag, decimal(r.Backlog), decimal(r.Parked), formatDate(r.JoinedAt), r.Error,
		})
		parked += r.Parked
	}
	err = printTable(c.Stdout, rows)
	for _, home := range regions.Homes {
		if home.Region != nil {
			c.notef("The home of %s is region %d.", home.Namespace, *home.Region)
		}
	}
	if parked > 0 {
		c.notef("Parked messages: %d. 'jaunt regions parked' lists them.", parked)
	}
	if regions.OpenConflicts > 0 {
		c.notef("Open conflicts: %d. 'jaunt regions conflicts' lists them.", regions.OpenConflicts)
	}
	return err
}

func regionState(r client.Region, here int64) string {
	switch {
	case r.RetiredAt != nil:
		return "retired"
	case r.Region == here:
		return "here"
	case r.Up:
		return "up"
	}
	return "behind"
}

func parseRegion(text string) (int64, error) {
	if number, ok := parseID(text); ok && region.ID(number) <= region.Last {
		return number, nil
	}
	return 0, usagef("%q is not a region's number, from %d to %d", text, region.First, region.Last)
}

func (p *Program) homeCommand() *cobra.Command {
	return showing(p, &cobra.Command{
		Use:   "home NAMESPACE [REGION]",
		Short: "Show, set or clear the region that grants a namespace's claims",
		Long: `Show a namespace's home region, or set it to REGION, which may be none.

A home grants every claim, so none is lost to another region, and claims are refused while it is unreachable.
NAMESPACE may be jaunt.handles, jaunt.usernames or jaunt.codes.`,
		Example: `  jaunt regions home jaunt.handles
  jaunt regions home jaunt.handles 1
  jaunt regions home nicknames none`,
	}, func(_ *call, h client.Home) [][2]string {
		return [][2]string{{"Namespace", h.Namespace}, {"Home region", formatHome(h.Region)}}
	}, func(c *call) (client.Home, error) {
		switch {
		case len(c.args) == 1:
			return c.api.Home(c, c.args[0])
		case c.args[1] == "none":
			return c.api.SetHome(c, c.args[0], 0)
		}
		number, err := parseRegion(c.args[1])
		if err != nil {
			return client.Home{}, err
		}
		return c.api.SetHome(c, c.args[0], number)
	})
}

func formatHome(number *int64) string {
	if number == nil {
		return "none"
	}
	return decimal(*number)
}

func (p *Program) parkedCommand() *cobra.Command {
	command := &cobra.Command{Use: "parked", Short: "List the messages that cannot be applied yet", Example: "  jaunt regions parked"}
	return listing[client.ParkedMessage]{
		plural: "parked messages",
		header: []string{"REGION", "PARKED", "REASON", "DETAIL"},
		row: func(_ *call, m client.ParkedMessage) []string {
			return []string{decimal(m.Region), formatTime(m.ParkedAt), m.Reason, m.Detail}
		},
		open: func(c *call) (client.List[client.ParkedMessage], error) { return c.api.ParkedMessages(), nil },
	}.attach(p.addRemoteFlags(command), command)
}

func (p *Program) acceptClocksCommand() *cobra.Command {
	return p.calling(&cobra.Command{
		Use:   "accept-clocks",
		Short: "Apply the messages that are parked because their clocks are far ahead",
		Long: `Apply the messages that are parked because their clocks are far ahead. Put the wrong clock right first.
This region's logical clock moves ahead to theirs and never back, so run this in every region.`,
		Example: "  jaunt regions accept-clocks",
	}, func(c *call) error {
		applied, err := c.api.AcceptClocks(c)
		if err != nil {
			return err
		}
		return done(c, map[string]int64{"applied": applied}, "Applied parked messages: %d.", applied)
	})
}

func (p *Program) retireCommand() *cobra.Command {
	var confirmed bool
	command := p.calling(&cobra.Command{
		Use:   "retire REGION",
		Short: "Give a region up for good",
		Long: `Give a region up for good. Nothing waits for it any more, and its number is never used again. What it has not
sent to any other region is lost. The rest are then checked and repaired, as by 'jaunt check --regions'.`,
		Example: "  jaunt regions retire 3 --yes",
	}, func(c *call) error {
		number, err := parseRegion(c.args[0])
		if err == nil && !confirmed {
			err = c.confirmRetirement(number)
		}
		if err == nil {
			err = c.api.RetireRegion(c, number)
		}
		if err != nil {
			return err
		}
		c.notef("Region %d is retired. Checking the others.", number)
		if err := c.checkRegions(false); err != nil {
			return fmt.Errorf("the region is retired, but run 'jaunt check --regions' again: %w", err)
		}
		return nil
	})
	command.Flags().BoolVar(&confirmed, "yes", false, "do not ask")
	return command
}

func (c *call) confirmRetirement(number int64) error {
	if c.json || !onTerminal(c.Stdin) || !onTerminal(c.Stderr) {
		return usagef("retiring a region cannot be undone, so it needs --yes")
	}
	fmt.Fprintf(c.Stderr, "Retire region %d? This cannot be undone. [y/N] ", number)
	if answer := strings.ToLower(c.readAnswer(c)); answer != "y" && answer != "yes" {
		return fmt.Errorf("region %d stays", number)
	}
	return nil
}
