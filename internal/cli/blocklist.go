package cli

import (
	"errors"
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/jaunt/jaunt/client"
)

func (p *Program) blocklistCommand() *cobra.Command {
	return listingGroup(&cobra.Command{
		Use:   "blocklist",
		Short: "Block or allow destinations",
		Long:  "List the entries of the blocklist, which is for administrators. A new entry stops existing links at once.",
		Example: `  jaunt blocklist add --host bad.example --reason phishing
  jaunt blocklist check https://www.bad.example/login
  jaunt blocklist`,
	}, p.listBlocklist, p.addToBlocklistCommand(), p.removeFromBlocklistCommand(), p.checkBlocklistCommand(), p.blocklistStatusCommand(),
		p.acceptFeedCommand())
}

func kindAndValue(t client.BlocklistTarget) (kind, value string) {
	switch {
	case t.Host != "":
		return "host", t.Host
	case t.Prefix != "":
		return "prefix", t.Prefix
	case t.Pattern != "":
		return "pattern", t.Pattern
	}
	return "", ""
}

func targetFields(t client.BlocklistTarget) [][2]string {
	return [][2]string{{"Host", t.Host}, {"Prefix", t.Prefix}, {"Pattern", t.Pattern}}
}

func (p *Program) listBlocklist(command *cobra.Command) *cobra.Command {
	return listing[client.BlocklistEntry]{
		plural: "entries",
		header: []string{"ID", "ACTION", "KIND", "VALUE", "CREATED", "REASON"},
		row: func(_ *call, e client.BlocklistEntry) []string {
			kind, value := kindAndValue(e.BlocklistTarget)
			return []string{decimal(e.ID), e.Action, kind, value, formatDate(e.CreatedAt), e.Reason}
		},
		open: func(c *call) (client.List[client.BlocklistEntry], error) { return c.api.Blocklist(), nil },
	}.attach(p.addRemoteFlags(command), command)
}

func (p *Program) addToBlocklistCommand() *cobra.Command {
	var wanted client.NewBlocklistEntry
	var allow bool
	command := &cobra.Command{
		Use:   "add",
		Short: "Block a host, a prefix or a pattern, or allow it",
		Example: `  jaunt blocklist add --host bad.example --reason phishing
  jaunt blocklist add --prefix https://forms.example/f/1234
  jaunt blocklist add --pattern '\.exe$'
  jaunt blocklist add --allow --host example.com`,
		PreRunE: func(*cobra.Command, []string) error {
			if _, value := kindAndValue(wanted.BlocklistTarget); value == "" || value != wanted.Host+wanted.Prefix+wanted.Pattern {
				return errors.New("give one of --host, --prefix and --pattern")
			}
			return nil
		},
	}
	flags := command.Flags()
	flags.StringVar(&wanted.Host, "host", "", "a `HOST` with its subdomains, or an IP address")
	flags.StringVar(&wanted.Prefix, "prefix", "", "the start of a `URL`, on any scheme and port")
	flags.StringVar(&wanted.Pattern, "pattern", "", "`TEXT` of an RE2 expression, looked for anywhere in the URL")
	flags.StringVar(&wanted.Reason, "reason", "", "`TEXT` that says why, for administrators")
	flags.BoolVar(&allow, "allow", false, "allow it despite a feed or allow-only")
	return showing(p, command, func(_ *call, e client.BlocklistEntry) [][2]string {
		return append(targetFields(e.BlocklistTarget), [][2]string{{"Action", e.Action}, {"Reason", e.Reason}, {"ID", decimal(e.ID)}}...)
	}, func(c *call) (client.BlocklistEntry, error) {
		if allow {
			wanted.Action = "allow"
		}
		entry, created, err := c.api.AddBlocklistEntry(c, wanted)
		if err == nil && !created {
			c.notef("That entry was there already, and is unchanged.")
		}
		return entry, err
	})
}

func (p *Program) removeFromBlocklistCommand() *cobra.Command {
	return p.calling(&cobra.Command{
		Use:     "remove ENTRY",
		Short:   "Remove an entry by its ID",
		Example: "  jaunt blocklist remove 1",
	}, func(c *call) error {
		id, err := strconv.ParseInt(c.args[0], 10, 64)
		if err != nil {
			return fmt.Errorf("%q is not the ID of an entry; 'jaunt blocklist' lists them", c.args[0])
		}
		if err := c.api.RemoveBlocklistEntry(c, id); err != nil {
			return err
		}
		return done(c, map[string]string{"status": "removed"}, "Removed the entry %d.", id)
	})
}

func (p *Program) checkBlocklistCommand() *cobra.Command {
	return showing(p, &cobra.Command{
		Use:     "check URL",
		Short:   "Say whether a URL is blocked, and by what",
		Example: "  jaunt blocklist check https://www.bad.example/login",
	}, func(_ *call, v client.BlocklistVerdict) [][2]string {
		by := v.By
		if v.Entry != 0 {
			by += " " + decimal(v.Entry)
		}
		fields := [][2]string{{"URL", v.URL}, {"Blocked", strconv.FormatBool(v.Blocked)}, {"By", by}, {"Feed", v.Feed}}
		return append(append(fields, targetFields(v.BlocklistTarget)...), [2]string{"Reason", v.Reason})
	}, func(c *call) (client.BlocklistVerdict, error) { return c.api.CheckBlocklist(c, c.args[0]) })
}

func (p *Program) blocklistStatusCommand() *cobra.Command {
	return showing(p, &cobra.Command{
		Use:     "status",
		Short:   "Show the mode, and the state of each feed",
		Example: "  jaunt blocklist status",
	}, blocklistStatusFields, func(c *call) (client.BlocklistStatus, error) { return c.api.BlocklistStatus(c) })
}

func blocklistStatusFields(_ *call, s client.BlocklistStatus) [][2]string {
	fields := [][2]string{
		{"Allow only", strconv.FormatBool(s.AllowOnly)},
		{"Entries", fmt.Sprintf("%d that block, %d that allow", s.BlockEntries, s.AllowEntries)},
	}
	for _, f := range s.Feeds {
		state := "no list yet"
		if f.LoadedAt != nil {
			state = fmt.Sprintf("%d entries and %d skipped, read %s", f.Entries, f.Skipped, formatTime(*f.LoadedAt))
		}
		fields = append(fields, [][2]string{{"Feed", f.Name + ": " + state}, {"  Error", f.Error}}...)
	}
	return fields
}

func (p *Program) acceptFeedCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "accept",
		Short:   "Accept a feed's list that is held because it shrank",
		Example: "  jaunt blocklist accept\n  jaunt blocklist accept --feed /etc/jaunt/hosts",
	}
	name := command.Flags().String("feed", "", "only the feed with this `NAME`, as 'jaunt blocklist status' gives it")
	return showing(p, command, blocklistStatusFields, func(c *call) (client.BlocklistStatus, error) {
		return c.api.AcceptBlocklistFeed(c, *name)
	})
}
