package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/jaunt/jaunt/client"
)

func (p *Program) importCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "import FILE",
		Short: "Bring links in from a file, or from a live Shlink, YOURLS or Kutt",
		Long: `Bring links in from a file, from standard input with -, or with --from from the address of a live shortener.

The exports of Bitly, Dub, Shlink, YOURLS, Sink, golink and Jaunt are recognised, and so are
other sheets and lists of URLs. Nothing is overwritten, and a second run adds only what is missing.`,
		Example: `  jaunt import links.csv --dry-run
  jaunt import yourls.sql && jaunt import yourls.sql --verify
  jaunt import links.xlsx --column url=Target --date-order dmy
  JAUNT_SOURCE_KEY=... jaunt import --from shlink https://s.example`,
	}
	var o client.ImportOptions
	var reading client.FileOptions
	var product string
	r, flags := p.addRemoteFlags(command), command.Flags()
	r.addSpaceFlag(command, ownSpaceHelp)
	flags.BoolVar(&o.DryRun, "dry-run", false, "report what would happen, and store nothing")
	flags.BoolVar(&o.Verify, "verify", false, "compare every code, destination and count with the source, and store nothing")
	flags.StringVar(&o.Domain, "domain", "", "`HOST` for the links that name no domain (default the server's)")
	addPairFlag(flags, &o.MapDomain, "map-domain", "put the links of one host on another domain, as `OLD=NEW`")
	oneOf(command, &product, "from", "pull from this product, with the key in JAUNT_SOURCE_KEY", "shlink", "yourls", "kutt")
	flags.StringVar(&reading.Format, "format", "", "the file's `FORMAT`, if it is not recognised")
	flags.StringVar(&reading.Encoding, "encoding", "", "the file's `ENCODING`, such as windows-1252, gbk or big5, if it is not recognised")
	flags.StringVar(&reading.Delimiter, "delimiter", "", "the `CHARACTER` between cells, if it is not recognised")
	oneOf(command, &reading.DateOrder, "date-order", "how to read 03/04/2025", "dmy", "mdy")
	flags.StringVar(&reading.Zone, "tz", "", "`ZONE` of the times that have no offset (default UTC)")
	flags.StringVar(&reading.Worksheet, "worksheet", "", "`NAME` of the workbook's sheet")
	addPairFlag(flags, &reading.Columns, "column", "read a field from a column with this header or number, as `FIELD=COLUMN`")
	command.MarkFlagsMutuallyExclusive("dry-run", "verify")
	for _, ofFiles := range []string{"format", "encoding", "delimiter", "date-order", "tz", "worksheet", "column"} {
		command.MarkFlagsMutuallyExclusive("from", ofFiles)
	}
	return r.attach(command, func(c *call) error {
		bar := c.progressBar()
		o.Space, o.Watcher = c.space, c.watcher(bar)
		summary, err := c.runImport(product, reading, o)
		if bar.clear(); err != nil {
			return err
		}
		return c.concludeImport(&summary, &o)
	})
}

// addPairFlag takes a flag any number of times. A value may hold commas, which pflag's own maps would split at.
func addPairFlag(flags *pflag.FlagSet, pairs *map[string]string, name, help string) {
	*pairs = map[string]string{}
	flags.Func(name, help, func(text string) error {
		key, value, found := strings.Cut(text, "=")
		if _, repeated := (*pairs)[key]; repeated {
			return fmt.Errorf("%s is given twice", key)
		} else if !found || key == "" {
			return errors.New(`it needs a name, "=" and a value`)
		}
		(*pairs)[key] = value
		return nil
	})
}

func (c *call) runImport(product string, reading client.FileOptions, o client.ImportOptions) (none client.ImportSummary, err error) {
	from := c.args[0]
	if product != "" {
		key := c.variable("JAUNT_SOURCE_KEY")
		if key == "" {
			return none, usagef("--from needs the API key or signature token of the %s in JAUNT_SOURCE_KEY", product)
		}
		return c.api.ImportLive(c, client.LiveSource{Product: product, URL: from, Key: key}, o)
	}
	if strings.HasPrefix(from, "https://") || strings.HasPrefix(from, "http://") {
		return none, usagef("to pull from a live shortener, name it with --from: shlink, yourls or kutt")
	}
	file, err := c.openInput(from)
	if err != nil {
		return none, err
	}
	defer file.Close()
	return c.api.Import(c, file, reading, o)
}

func (c *call) concludeImport(s *client.ImportSummary, o *client.ImportOptions) error {
	if c.json {
		if err := printJSON(c.Stdout, s); err != nil {
			return err
		}
	} else {
		for _, note := range s.Notes {
			c.notef("Note: %s", note)
		}
		if err := printFields(c.Stdout, importFields(s, o)); err != nil {
			return err
		}
	}
	switch {
	case o.Verify && s.Missing+s.Different+s.Refused+s.Clicks > 0:
		return errors.New("the links here differ from the source")
	case s.Refused == 1:
		return errors.New("1 row was refused")
	case s.Refused > 0:
		return fmt.Errorf("%s rows were refused", humanize.Comma(s.Refused))
	}
	return nil
}

func importFields(s *client.ImportSummary, o *client.ImportOptions) [][2]string {
	fields := [][2]string{{"Format", s.Format}}
	add := func(label string, count int64, evenZero bool) {
		if count > 0 || evenZero {
			fields = append(fields, [2]string{label, humanize.Comma(count)})
		}
	}
	added := "added"
	if o.DryRun {
		added = "to add"
	}
	if o.Verify {
		add("Links that match", s.Existing, true)
		add("Missing", s.Missing, true)
		add("Different", s.Different, true)
		add("Logged clicks that match", s.KnownClicks, false)
		add("Logged clicks missing", s.Clicks, false)
	} else {
		add("Links "+added, s.Added, true)
		add("Of those, paused", s.Paused, false)
		add("Already here", s.Existing, false)
		add("Changed at the source", s.Changed, false)
		add("Counted visits "+added, s.Visits, false)
		add("Logged clicks "+added, s.Clicks, false)
		add("Logged clicks already here", s.KnownClicks, false)
	}
	add("Logged clicks without a link", s.UnmatchedClicks, false)
	add("Refused", s.Refused, false)
	return fields
}
