package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/jaunt/jaunt/client"
	"github.com/jaunt/jaunt/internal/config"
)

func (p *Program) clicksCommand() *cobra.Command {
	return group(p.listClicks(&cobra.Command{
		Use:   "clicks",
		Short: "List single clicks, or export, follow or erase them",
		Example: `  jaunt clicks
  jaunt clicks list spring --country DE
  jaunt clicks export --from 30d --output clicks.csv
  jaunt clicks follow spring`,
	}), p.listClicks(&cobra.Command{
		Use:     "list [CODE]",
		Short:   "List the clicks of one link, or of all, newest first",
		Example: "  jaunt clicks list spring --bots include\n  jaunt clicks list --tag print --from 7d --all --json",
	}), p.exportClicksCommand(), p.followClicksCommand(), p.eraseClicksCommand())
}

// clickSelection holds the flags that select single clicks.
type clickSelection struct {
	*clickFilters
	bots client.Bots
}

func (p *Program) addClickSelection(command *cobra.Command) *clickSelection {
	s := &clickSelection{clickFilters: p.addClickFilters(command)}
	oneOf(command, &s.bots, "bots", "what to do with bots, exclude by default", "exclude", "include", "only")
	return s
}

// selected also notes whether archived clicks are missing, for a command that looks back.
func (s *clickSelection) selected(c *call) (client.ClickQuery, error) {
	chosen, err := s.chosen(c)
	query := client.ClickQuery{StatsQuery: chosen, Bots: s.bots}
	if err != nil {
		return query, err
	}
	archived, err := c.api.ArchivedClicks(c, query)
	s.noteArchived(archived)
	return query, err
}

var clickHeader = []string{"TIME", "LINK", "COUNTRY", "DEVICE", "OS", "BROWSER", "REFERRER"}

func clickCells(click client.Click, zone *time.Location) []string {
	if click.Bot {
		click.Device = "bot"
	}
	return []string{
		click.ClickedAt.In(zone).Format("2006-01-02 15:04:05 MST"), click.Code, click.Country, click.Device, click.OS, click.Browser, click.Referrer,
	}
}

func (p *Program) listClicks(command *cobra.Command) *cobra.Command {
	s, zone := p.addClickSelection(command), time.Local
	s.addRange(command)
	listing[client.Click]{
		plural: "clicks",
		header: clickHeader,
		row:    func(_ *call, click client.Click) []string { return clickCells(click, zone) },
		open: func(c *call) (client.List[client.Click], error) {
			query, err := s.selected(c)
			if named, unknown := time.LoadLocation(query.Zone); unknown == nil && query.Zone != "" {
				zone = named
			}
			return c.api.Clicks(query), err
		},
	}.attach(s.remote, command)
	if command.Name() == "list" {
		command.ValidArgsFunction = s.completeCodes
	}
	return command
}

func (p *Program) exportClicksCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "export [CODE]",
		Short:   "Write clicks as CSV or Parquet",
		Example: "  jaunt clicks export spring > spring.csv\n  jaunt clicks export --from 2027-01-01 --output clicks.parquet",
	}
	var format client.ExportFormat
	var path string
	s := p.addClickSelection(command)
	s.addRange(command)
	oneOf(command, &format, "format", "kind of file, by default csv unless --output ends in .parquet", "csv", "parquet")
	command.Flags().StringVarP(&path, "output", "o", "", "`FILE` to write (default standard output)")
	command.PreRunE = func(*cobra.Command, []string) error {
		if format == "" && strings.EqualFold(filepath.Ext(path), ".parquet") {
			format = client.Parquet
		}
		out, isFile := p.Stdout.(*os.File)
		switch {
		case path != "":
		case s.json:
			return errors.New("with --json, give --output; 'jaunt clicks --all --json' prints the clicks themselves as JSON")
		case format == client.Parquet && isFile && term.IsTerminal(int(out.Fd())):
			return errors.New("a Parquet file is not for a terminal: give --output")
		}
		return nil
	}
	s.attach(command, func(c *call) error {
		query, err := s.selected(c)
		if err != nil {
			return err
		}
		return c.export(path, func(out io.Writer) error { return c.api.ExportClicks(c, out, query, format) })
	}).ValidArgsFunction = s.completeCodes
	return command
}

func (p *Program) followClicksCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "follow [CODE]",
		Short:   "Print clicks as they happen",
		Example: "  jaunt clicks follow spring\n  jaunt clicks follow --tag print --for 10m --json",
	}
	var duration time.Duration
	s := p.addClickSelection(command)
	command.Flags().Func("for", "`PERIOD` after which to stop, up to 1d (default until interrupted)", func(text string) (err error) {
		if duration, err = config.ParsePeriod(text); duration > 24*time.Hour {
			return errors.New("it can be at most 1d")
		}
		return err
	})
	s.attach(command, func(c *call) error {
		query, err := s.chosen(c)
		if err != nil {
			return err
		}
		start := time.Now()
		for event, err := range c.api.FollowClicks(c, client.ClickQuery{StatsQuery: query, Bots: s.bots}, duration) {
			if c.Err() != nil {
				return nil //nolint:nilerr // An interrupt is how following usually ends.
			} else if err == nil {
				err = printEvent(c, event)
			}
			if err != nil {
				return err
			}
		}
		// The server's clock may run a little faster.
		if duration == 0 || time.Since(start) < duration-duration/100 {
			return errors.New("the server has ended the stream, as it does when it stops")
		}
		return nil
	}).ValidArgsFunction = s.completeCodes
	return command
}

func printEvent(c *call, event client.LiveEvent) error {
	switch {
	case event.Missed > 0:
		c.notef("Missed %d clicks, which came faster than they were read.", event.Missed)
		return nil
	case c.json:
		return printJSON(c.Stdout, event.Click)
	}
	var line string
	for _, cell := range clickCells(event.Click, time.Local) {
		line += fmt.Sprintf("%-7s  ", cmp.Or(printable(cell), "-"))
	}
	_, err := fmt.Fprintln(c.Stdout, strings.TrimSpace(line))
	return err
}

func (p *Program) eraseClicksCommand() *cobra.Command {
	return p.aboutOneLink(&cobra.Command{
		Use:     "erase CODE",
		Short:   "Erase a link's clicks for good, from the archives too",
		Example: "  jaunt clicks erase spring",
	}, func(ctx context.Context, r *remote, api *client.Client, ref client.LinkRef, _ []string) error {
		if err := api.EraseClicks(ctx, ref); err != nil {
			return err
		}
		if r.json {
			return printJSON(r.Stdout, map[string]string{"code": ref.Code, "status": "erased"})
		}
		r.notef("Erased the clicks of %s", ref.Code)
		return nil
	})
}
