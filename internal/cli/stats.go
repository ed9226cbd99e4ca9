package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/jaunt/jaunt/client"
)

const defaultTop = 5

var periods = []client.Grouping{client.ByHour, client.ByDay, client.ByMonth}

type statsFlags struct {
	*clickFilters
	groupBy client.Grouping
	lists   []client.Grouping
	compare bool
	limit   int
	cursor  string
}

func (p *Program) statsCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "stats [CODE]",
		Short: "Count and chart the clicks of one link, or of all",
		Example: `  jaunt stats spring
  jaunt stats https://go.example.com/spring --from 7d --compare
  jaunt stats --space acme --top link,city --limit 10
  jaunt stats --tag print --country DE --from 2027-01-01 --to 2027-01-31 --tz Europe/Berlin
  jaunt stats spring --group-by day --json`,
	}
	s, flags := &statsFlags{clickFilters: p.addClickFilters(command).addRange(command)}, command.Flags()
	addFilterFlag(flags, "group-by", "show only the rows of this `GROUPING`: hour, day, month, link, domain or a dimension",
		func(text string) { s.groupBy = client.Grouping(strings.ReplaceAll(text, "-", "_")) })
	addFilterFlag(flags, "top", "`LIST` of the top lists to show (default link,country,referrer,device,browser)",
		func(text string) { s.lists = splitNames[client.Grouping](text) })
	addNumberFlag(flags, "limit", "largest `NUMBER` of rows in a list (default 5, or 100 with --group-by)", 1,
		func(number int64) { s.limit = int(number) })
	flags.StringVar(&s.cursor, "cursor", "", "go on from the next_cursor `TEXT` of an earlier --group-by --json")
	flags.BoolVar(&s.compare, "compare", false, "compare with the period before; needs --from")
	command.PreRunE = func(*cobra.Command, []string) error {
		switch {
		case s.lists != nil && (s.json || s.groupBy != ""):
			return errors.New("--top is for the overview; with --json or --group-by, only --group-by names the rows")
		case s.cursor != "" && s.groupBy == "":
			return errors.New("--cursor needs --group-by")
		case s.compare && !flags.Changed("from"):
			return errors.New("--compare needs --from")
		}
		for _, list := range s.lists {
			if _, dimension := dimensionHelp[client.Dimension(list)]; !dimension && list != client.ByLink && list != client.ByDomain {
				return fmt.Errorf("--top takes link, domain and dimensions such as country, not %q", list)
			}
		}
		return nil
	}
	s.attach(command, s.run).ValidArgsFunction = s.completeCodes
	return command
}

func (s *statsFlags) run(c *call) error {
	query, err := s.chosen(c)
	if err != nil {
		return err
	}
	if !s.json && s.groupBy == "" {
		return s.printOverview(c, query)
	}
	report, err := c.api.Report(c, client.ReportQuery{StatsQuery: query, GroupBy: s.groupBy, Compare: s.compare, Limit: s.limit, Cursor: s.cursor})
	switch {
	case err != nil:
		return err
	case s.json && s.groupBy == "" && !s.compare:
		return printJSON(s.Stdout, report.Stats)
	case s.json:
		return printJSON(s.Stdout, report)
	}
	s.noteArchived(report.Archived)
	if report.NextCursor != "" {
		defer s.notef("Stopped at %d; use --limit for more.", len(report.Rows))
	}
	return cmp.Or(s.printTotals(report), printRows(s.Stdout, s.groupBy, report))
}

// printOverview prints the totals, a chart and the top lists.
func (s *statsFlags) printOverview(c *call, query client.StatsQuery) error {
	report, unit, err := s.overTime(c, query)
	if err != nil {
		return err
	}
	s.noteArchived(report.Archived)
	if err := s.printTotals(report); err != nil || report.Clicks == 0 {
		return err
	}
	if report.Clicks > report.Undated {
		title := fmt.Sprintf("Clicks by %s (%s)", unit, cmp.Or(query.Zone, "UTC"))
		if _, err := io.WriteString(s.Stdout, chart(title, report.Rows)); err != nil {
			return err
		}
	}
	lists := s.lists
	if lists == nil {
		if lists = []client.Grouping{client.ByLink, "country", "referrer", "device", "browser"}; query.Code != "" {
			lists = lists[1:]
		}
	}
	for _, grouping := range lists {
		top, err := c.api.Report(c, client.ReportQuery{StatsQuery: query, GroupBy: grouping, Compare: s.compare, Limit: cmp.Or(s.limit, defaultTop)})
		if err != nil {
			return err
		}
		if err := printRows(s.Stdout, grouping, top); err != nil {
			return err
		}
	}
	return nil
}

// overTime groups by the shortest period that fits the chart. Only the server knows when the clicks began.
func (s *statsFlags) overTime(c *call, query client.StatsQuery) (report client.Report, unit client.Grouping, err error) {
	ask := func(by client.Grouping) {
		unit = by
		report, err = c.api.Report(c, client.ReportQuery{StatsQuery: query, GroupBy: by, Compare: s.compare})
	}
	tooMany := func() bool {
		problem, refused := errors.AsType[*client.Problem](err)
		return refused && problem.Code == "too_many_rows"
	}
	switch ask(client.ByDay); {
	case tooMany(), len(report.Rows) > chartWidth:
		if ask(client.ByMonth); tooMany() {
			ask("")
		}
	case err == nil && report.Clicks > report.Undated && len(report.Rows) <= 3 && report.Archived.Before.IsZero():
		ask(client.ByHour)
	}
	return report, unit, err
}

func (s *statsFlags) printTotals(report client.Report) error {
	names := []string{"Clicks", "Visitors", "Addresses", "Bots"}
	figures := func(stats client.Stats) []int64 {
		return []int64{stats.Clicks, stats.Visitors, stats.Addresses, stats.Bots}
	}
	undated := figures(client.Stats{Clicks: report.Undated, Bots: report.UndatedBots})
	var fields [][2]string
	for i, now := range figures(report.Stats) {
		value := decimal(now)
		if report.Previous != nil {
			before := figures(report.Previous.Stats)[i]
			value += fmt.Sprintf(" (%s, from %d)", change(now, before), before)
		}
		if undated[i] > 0 {
			value += fmt.Sprintf(" (%d imported without a date)", undated[i])
		}
		fields = append(fields, [2]string{names[i], value})
	}
	if before := report.Previous; before != nil {
		fields = append(fields, [2]string{"Against", before.From.Format(time.RFC3339) + " to " + before.To.Format(time.RFC3339)})
		if before.Archived.Detail != "" {
			s.notef("Note on the period before: %s.", before.Archived.Detail)
		}
	}
	return printFields(s.Stdout, fields)
}

func change(now, before int64) string {
	switch {
	case now == before:
		return "same"
	case before == 0:
		return "new"
	}
	return fmt.Sprintf("%+.1f%%", 100*float64(now-before)/float64(before))
}

func printRows(out io.Writer, grouping client.Grouping, report client.Report) error {
	if len(report.Rows) == 0 {
		return nil
	}
	compared := report.Previous != nil && !slices.Contains(periods, grouping)
	table := [][]string{{strings.ToUpper(string(grouping)), "CLICKS", "VISITORS", "SHARE"}}
	if compared {
		table[0] = slices.Insert(table[0], 2, "CHANGE")
	}
	severalDomains := slices.ContainsFunc(report.Rows, func(row client.Row) bool { return row.Domain != report.Rows[0].Domain })
	most := mostClicks(report.Rows)
	for i, row := range report.Rows {
		name := cmp.Or(row.Key, "(unknown)")
		if severalDomains {
			name = row.Domain + "/" + name
		}
		if row.Deleted {
			name += " (deleted)"
		}
		share := fmt.Sprintf("%3.0f%% %s", 100*float64(row.Clicks)/float64(max(report.Clicks, 1)), bar(row.Clicks, most))
		cells := []string{name, decimal(row.Clicks), decimal(row.Visitors), strings.TrimRight(share, " ")}
		if compared && i < len(report.Previous.Rows) {
			cells = slices.Insert(cells, 2, change(row.Clicks, report.Previous.Rows[i].Clicks))
		}
		table = append(table, cells)
	}
	if _, err := fmt.Fprintln(out); err != nil {
		return err
	}
	return printTable(out, table)
}
