package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/jaunt/jaunt/client"
)

func (p *Program) explainCommand() *cobra.Command {
	var v client.Visitor
	command := p.aboutOneLink(&cobra.Command{
		Use:   "explain CODE",
		Short: "Say where a visitor would go, and why",
		Example: `  jaunt links explain app --os iOS --country DE
  jaunt links explain app --language pt-BR --at 2027-01-31T09:00:00Z`,
	}, func(ctx context.Context, r *remote, api *client.Client, ref client.LinkRef, _ []string) error {
		explanation, err := api.ExplainLink(ctx, ref, v)
		switch {
		case err != nil:
			return err
		case r.json:
			return printJSON(r.Stdout, explanation)
		}
		return printFields(r.Stdout, explanationFields(&explanation))
	})
	flags := command.Flags()
	flags.StringVar(&v.UserAgent, "user-agent", "", "the visitor's User-Agent `TEXT`")
	flags.StringVar(&v.Address, "address", "", "the visitor's IP `ADDRESS`")
	flags.StringVar(&v.Language, "language", "", "the visitor's language `TAG`, or a whole Accept-Language header")
	flags.StringVar(&v.Referrer, "referrer", "", "the `HOST` or URL that the visitor comes from")
	flags.StringVar(&v.Path, "path", "", "the `PATH` after the short URL")
	flags.StringVar(&v.Query, "query", "", "the `QUERY` after the short URL")
	for name, trait := range map[string]*string{
		"device": &v.Device, "os": &v.OS, "browser": &v.Browser, "country": &v.Country, "region": &v.Region, "city": &v.City,
	} {
		flags.StringVar(trait, name, "", "the visitor's `"+strings.ToUpper(name)+"`")
	}
	flags.Func("at", "`WHEN` the visit is: in 2d, at the start of 2027-01-31, or at an RFC 3339 time (default now)", func(text string) (err error) {
		v.At, err = parseStart(text)
		return err
	})
	return command
}

func explanationFields(e *client.Explanation) [][2]string {
	fields := [][2]string{{"Goes to", *cmp.Or(e.URL, new("no destination"))}, {"Because", e.Reason}, {"Must pass", strings.Join(e.Checks, ", ")}}
	for i, outcome := range e.Rules {
		verdict := "no: "
		if outcome.Matches {
			verdict = "yes: "
		}
		fields = append(fields, [2]string{fmt.Sprint("Rule ", i), verdict + outcome.Reason})
	}
	return fields
}
