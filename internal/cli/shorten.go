package cli

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/jaunt/jaunt/client"
)

type shortener struct {
	*remote
	// template has every field but the URL, the domain, the space and the expiry.
	template client.NewLink
	expires  expiry
	sheet    sheetFlags
}

func (p *Program) shortenCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "shorten URL",
		Short: "Make a short link, or one for each line of standard input",
		Long: `Make a short link and print it. Its expiry and any warnings go to standard error.
Among several regions, wait up to 5 seconds until a custom or hashed code can no longer be lost.

With - for URL, read one URL from each line of standard input and print one line for each, in the same order.
A blank or refused line gives an empty one; standard error names the cause of a refusal, and the exit status is 1.

With --sheet and no URL, give each row of a CSV, TSV or xlsx file its own link, and print the sheet with a column of them.
A second run gives the same links. Another --tag, --source or UTM value makes another campaign, with new links.`,
		Example: `  jaunt shorten https://example.com/spring-sale
  jaunt shorten 'https://example.com/?a=1&b=2' --code spring --tag print --expires never
  jaunt shorten https://example.com/news --space acme
  jaunt shorten https://example.com/ticket --max-clicks 100 --expired-url https://example.com/sold-out
  jaunt shorten https://example.com/app --rules '[{"when": {"os": ["iOS"]}, "url": "https://example.com/ios"}]'
  jaunt shorten - --expires 90d < urls.txt > short.txt
  jaunt shorten --sheet people.csv --template 'https://example.com/?c={id}' --id-column id --tag spring --output links.csv`,
	}
	s := &shortener{remote: p.addLinkFlags(command)}
	flags := command.Flags()
	flags.StringVar(&s.template.Code, "code", "", "the link's `CODE` (default a generated one)")
	flags.StringVar(&s.template.Title, "title", "", "`TEXT` that names the link")
	flags.StringVar(&s.template.Description, "description", "", "`TEXT` that describes the link")
	flags.StringArrayVar(&s.template.Tags, "tag", nil, "a `TAG`; repeat the flag for more")
	flags.StringVar(&s.template.Source, "source", "", "`CHANNEL` that the link is shared on")
	flags.StringVar(&s.template.ExternalID, "external-id", "", "your own `ID` for the link, which visitors never see")
	flags.Var(&s.expires, "expires", expiresHelp+" (default the server's)")
	flags.BoolVar(&s.template.Reuse, "reuse", false, "give a live link with the same destination and settings, if there is one")
	flags.IntVar(&s.template.Length, "length", 0, "`NUMBER` of characters in a generated code, from 6 to 22")
	oneOf(command, &s.template.Scheme, "scheme", "how a code is generated", "sequence", "hash")
	oneOf(command, &s.template.Alphabet, "alphabet", "characters of a generated code", "base62", "readable", "lowercase")
	addSwitch(flags, &s.template.ForwardQuery, "forward-query", forwardQueryHelp)
	addOptionFlags(flags, &s.template.LinkOptions)
	s.addSpaceFlag(command, ownSpaceHelp)
	s.addSheetFlags(command)

	command.PreRunE = func(_ *cobra.Command, args []string) error {
		if s.sheet.path != "" {
			return s.checkSheet()
		}
		if args[0] == "-" && s.template.Code != "" {
			return usagef("--code names one link, so it cannot be used with -")
		}
		// Reuse needs an equal expiry, so a period is counted from one moment for the whole run.
		if s.expires.period != 0 && (s.template.Reuse || s.template.Scheme == "hash") {
			s.notef("warning: --expires %s ends at another time in each run, so no earlier run's link is reused; give a date or never",
				s.expires.text)
			s.expires = expiry{text: s.expires.text, moment: s.expires.after(time.Now())}
		}
		return nil
	}
	command.RunE = s.action(func(ctx context.Context, api *client.Client, args []string) error {
		if s.sheet.path != "" {
			return s.shortenSheet(&call{Context: ctx, remote: s.remote, api: api})
		}
		if args[0] == "-" {
			return s.shortenLines(ctx, api)
		}
		return s.shortenOne(ctx, api, args[0])
	})
	return command
}

func (s *shortener) newLink(url string, now time.Time) client.NewLink {
	link := s.template
	link.URL, link.Domain, link.Space, link.ExpiresAt = url, s.domain, s.space, s.expires.from(now)
	return link
}

func (s *shortener) shortenOne(ctx context.Context, api *client.Client, url string) error {
	link, reused, err := api.CreateLink(ctx, s.newLink(url, time.Now()))
	if err != nil {
		return err
	}
	wanted := link.Code
	link = awaitSettled(ctx, api, link)
	if s.json {
		err = printJSON(s.Stdout, link)
	} else {
		_, err = fmt.Fprintln(s.Stdout, printable(link.ShortURL))
	}
	if reused {
		s.notef("Reused an existing link. Expires: %s", formatExpiry(link.ExpiresAt))
	} else {
		s.noteExpiry(link)
	}
	if link.Code != wanted {
		s.notef("warning: another region gave the code %q out first, so this link has %q", wanted, link.Code)
	}
	s.noteProvisional(link)
	s.noteWarnings("", link)
	return err
}

func (s *shortener) noteExpiry(link client.Link) {
	hint := ""
	if link.Status == client.LinkExpired {
		hint = " (already past, so visitors get 410)"
	} else if s.expires.text == "" && link.ExpiresAt != nil {
		hint = " (the server's default; choose another with --expires)"
	}
	s.notef("Expires: %s%s", formatExpiry(link.ExpiresAt), hint)
}

func (p *Program) noteWarnings(prefix string, link client.Link) {
	for _, warning := range link.Warnings {
		p.notef("%swarning: %s", prefix, warning)
	}
}
