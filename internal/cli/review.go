package cli

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/jaunt/jaunt/client"
)

const reviewedForms = "LINK is a link's ID, its short URL, or its code on the default domain. Write a code of digits as a short URL."

func (p *Program) reviewCommand() *cobra.Command {
	return listingGroup(&cobra.Command{
		Use:   "review",
		Short: "Work through reported and held links",
		Long:  "List the review queue, which is for administrators. The link that has waited longest comes first.",
		Example: `  jaunt review --cause reported
  jaunt review show 42
  jaunt review decide ban_link 42 --note phishing`,
	}, p.listReviewItems, p.showReviewItemCommand(), p.decideCommand(), p.undoVerdictCommand(), p.verdictsCommand())
}

func (p *Program) listReviewItems(command *cobra.Command) *cobra.Command {
	var query client.ReviewQuery
	var creator string
	r, flags := p.addRemoteFlags(command), command.Flags()
	addFilterFlag(flags, "status", "only items of this `STATUS`: open, decided or all (default open)", func(text string) { query.Status = text })
	addFilterFlag(flags, "cause", "only items with this `CAUSE`: held, edited or reported", func(text string) { query.Cause = text })
	addFilterFlag(flags, "reason", "only links reported for this `REASON`: phishing, malware, spam, illegal or other",
		func(text string) { query.Reason = text })
	r.addSpaceFlag(command, "only links of this `SPACE`, by ID or handle")
	r.addAccountFlag(command, &creator, "account", "only links that this `ACCOUNT` made")
	return listing[client.ReviewItem]{
		plural: "items",
		header: []string{"LINK", "STATUS", "CAUSES", "REPORTS", "SPACE", "SHORT URL", "URL"},
		row: func(_ *call, i client.ReviewItem) []string {
			url := i.Destinations[0].URL
			if more := len(i.Destinations) - 1; more > 0 {
				url += fmt.Sprintf(" and %d more", more)
			}
			return []string{decimal(i.Link), i.Status, strings.Join(i.Causes, ","), decimal(i.ReportCount), i.Space.Handle, i.ShortURL, url}
		},
		open: func(c *call) (_ client.List[client.ReviewItem], err error) {
			query.Space = c.space
			query.Account, err = c.accountID(creator)
			return c.api.ReviewItems(query), err
		},
	}.attach(r, command)
}

func (c *call) reviewItem(argument string) (client.ReviewItem, error) {
	if id, numeric := parseID(argument); numeric {
		return c.api.ReviewItem(c, id)
	}
	return c.api.ReviewItemAt(c, argument)
}

func (p *Program) showReviewItemCommand() *cobra.Command {
	return showing(p, &cobra.Command{
		Use:     "show LINK",
		Short:   "Show any link with its destinations and reports",
		Long:    "Show any link with its destinations and reports.\n\n" + reviewedForms,
		Example: "  jaunt review show 42\n  jaunt review show https://go.example.com/spring",
	}, reviewItemFields, func(c *call) (client.ReviewItem, error) { return c.reviewItem(c.args[0]) })
}

func reviewItemFields(_ *call, i client.ReviewItem) [][2]string {
	party := func(id int64, name string, banned bool) string {
		if banned {
			name += " (banned)"
		}
		return strings.TrimSpace(decimal(id) + " " + name)
	}
	creator, status := "anonymous", string(i.LinkStatus)
	if i.Creator != nil {
		creator = party(i.Creator.ID, i.Creator.Username, i.Creator.Banned)
	}
	if i.Warned {
		status += ", with a warning page"
	}
	fields := [][2]string{
		{"Link", decimal(i.Link)}, {"Short URL", i.ShortURL}, {"Title", i.Title}, {"Link status", status}, {"Review", i.Status},
		{"Causes", strings.Join(i.Causes, ", ")}, {"Space", party(i.Space.ID, i.Space.Handle, i.Space.Banned)}, {"Creator", creator},
	}
	add := func(name, value string) { fields = append(fields, [2]string{name, value}) }
	for _, d := range i.Destinations {
		add("Leads to", d.URL+" ("+d.Field+")")
	}
	if i.ForwardPath {
		add("Forward path", "true")
	}
	add("Digest", i.Digest)
	add("Verdict", idOrNothing(i.Verdict))
	var reasons []string
	for _, reason := range slices.Sorted(maps.Keys(i.Reasons)) {
		reasons = append(reasons, fmt.Sprint(i.Reasons[reason], " ", reason))
	}
	add("Reports", strings.Join(reasons, ", "))
	for _, r := range i.Reports {
		add("Report", strings.TrimSpace(formatTime(r.At)+" "+r.Reason+" "+r.Note))
	}
	if o := i.Outside; o != nil {
		add("Service", strings.TrimSpace(o.Verdict+" "+o.Note+o.Error))
	}
	return fields
}

func idOrNothing(id *int64) string {
	if id == nil {
		return ""
	}
	return decimal(*id)
}
