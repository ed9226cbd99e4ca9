package cli

import (
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/jaunt/jaunt/client"
	"github.com/jaunt/jaunt/internal/config"
)

var dimensionHelp = map[client.Dimension]string{
	client.DimensionCountry:     "from this `COUNTRY`, such as DE",
	client.DimensionRegion:      "from this `REGION`",
	client.DimensionCity:        "from this `CITY`",
	client.DimensionDevice:      "on this `DEVICE`: desktop, mobile or tablet",
	client.DimensionOS:          "on this `SYSTEM`, such as iOS",
	client.DimensionBrowser:     "in this `BROWSER`, such as Firefox",
	client.DimensionLanguage:    "in this `LANGUAGE`, such as de",
	client.DimensionReferrer:    "referred by this `HOST`",
	client.DimensionSource:      "through this `CHANNEL`",
	client.DimensionUTMSource:   "with this utm_source `VALUE`",
	client.DimensionUTMMedium:   "with this utm_medium `VALUE`",
	client.DimensionUTMCampaign: "with this utm_campaign `VALUE`",
	client.DimensionVariant:     "sent to this `VARIANT`",
}

// clickFilters holds the flags that select clicks.
type clickFilters struct {
	*remote
	query client.StatsQuery
}

func (p *Program) addClickFilters(command *cobra.Command) *clickFilters {
	f := &clickFilters{remote: p.addLinkFlags(command), query: client.StatsQuery{Where: map[client.Dimension]string{}}}
	flags := command.Flags()
	flags.Lookup("domain").Usage = "only links on this `HOST`; with a code, its domain if that is not the default one"
	addFilterFlag(flags, "tag", "only links with this `TAG`", func(text string) { f.query.Tag = text })
	addFilterFlag(flags, "external-id", "only links with this external `ID`", func(text string) { f.query.ExternalID = text })
	f.addSpaceFlag(command, ownSpaceHelp)
	for dimension, help := range dimensionHelp {
		name := strings.ReplaceAll(string(dimension), "_", "-")
		addFilterFlag(flags, name, "only clicks "+help, func(text string) { f.query.Where[dimension] = text })
	}
	addFilterFlag(flags, "unknown", "only clicks with no value for this `LIST` of dimensions, such as referrer",
		func(text string) { f.query.Unknown = splitNames[client.Dimension](text) })
	return f
}

func (f *clickFilters) addRange(command *cobra.Command) *clickFilters {
	flags := command.Flags()
	addFilterFlag(flags, "from", "`WHEN` to start: a date, an RFC 3339 time, or a period ago such as 7d",
		func(text string) { f.query.From = resolveAgo(text) })
	addFilterFlag(flags, "to", "`WHEN` to end, written like --from; a date includes that day",
		func(text string) { f.query.To = resolveAgo(text) })
	flags.StringVar(&f.query.Zone, "tz", "", "`ZONE` of dates and days, such as Europe/Berlin (default this machine's)")
	return f
}

// chosen completes the query. The first argument, if there is one, is a code or a short URL.
func (f *clickFilters) chosen(c *call) (client.StatsQuery, error) {
	query := f.query
	query.Domain, query.Space = f.domain, f.space
	if query.Zone == "" {
		query.Zone = f.localZone()
	}
	if len(c.args) == 0 {
		return query, nil
	}
	ref, err := f.resolve(c, c.api, c.args[0])
	query.Code, query.Domain = ref.Code, ref.Domain
	return query, err
}

// splitNames reads a list of the API's names, which may be written as their flags are.
func splitNames[Name ~string](list string) (names []Name) {
	for name := range strings.SplitSeq(list, ",") {
		names = append(names, Name(strings.ReplaceAll(strings.TrimSpace(name), "-", "_")))
	}
	return names
}

func (p *Program) noteArchived(archived client.Archived) {
	if archived.Detail != "" {
		p.notef("Note: %s.", archived.Detail)
	}
}

// resolveAgo turns a period into the time that long ago, and leaves anything else for the server to judge.
func resolveAgo(text string) string {
	if period, err := config.ParsePeriod(text); err == nil && period > 0 {
		return time.Now().Add(-period).UTC().Format(time.RFC3339)
	}
	return text
}

// localZone finds the IANA name that time.Local does not tell. It falls back to "", which the server takes for UTC.
func (p *Program) localZone() string {
	name := strings.TrimPrefix(p.variable("TZ"), ":")
	if name == "" || name == "/etc/localtime" {
		name, _ = os.Readlink("/etc/localtime")
	}
	if _, after, found := strings.Cut(name, "zoneinfo/"); found {
		name = after
	}
	if _, err := time.LoadLocation(name); err != nil {
		return ""
	}
	return name
}
