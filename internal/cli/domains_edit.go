package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"unicode/utf8"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/jaunt/jaunt/client"
)

// maxAssociationBytes keeps a wrong file from being read whole. The server's limit is the same.
const maxAssociationBytes = 128 << 10

func (p *Program) editDomainCommand() *cobra.Command {
	var patch client.DomainPatch
	command := p.onDomain(&cobra.Command{
		Use:   "edit HOST",
		Short: "Set a domain's redirects, pages and app association files",
		Long: `Set what visitors get at the root, for an unknown code, and for an expired link: a redirect, or a page of plain
text. The flags of one page replace it whole. An empty value brings back the server's own page, or removes a file.`,
		Example: `  jaunt domains edit go.example.com --root-url https://example.com/
  jaunt domains edit go.example.com --expired-title 'This offer has ended' --expired-text 'See example.com for more.'
  jaunt domains edit go.example.com --assetlinks assetlinks.json --root-url ''`,
		PreRunE: func(*cobra.Command, []string) error {
			if patch == (client.DomainPatch{}) {
				return errors.New("there is nothing to change; give a flag such as --root-url")
			}
			return nil
		},
	}, claimSpaceHelp, func(c *call, ref client.DomainRef) (client.Domain, error) { return c.api.UpdateDomain(c, ref, patch) })
	flags := command.Flags()
	addPageFlags(flags, &patch.Root, "root", "the root")
	addPageFlags(flags, &patch.NotFound, "not-found", "an unknown code")
	addPageFlags(flags, &patch.Expired, "expired", "an expired link")
	addAssociationFlag(flags, &patch.AppleAppSiteAssociation, "apple-app-site-association", "JSON `FILE` that lets iOS apps open the links")
	addAssociationFlag(flags, &patch.AssetLinks, "assetlinks", "JSON `FILE` that lets Android apps open the links")
	return command
}

func addPageFlags(flags *pflag.FlagSet, target *client.Optional[client.DomainPage], name, occasion string) {
	var page client.DomainPage
	add := func(part *string, suffix, help string) {
		flags.Func(name+suffix, help+occasion, func(text string) error {
			*part = text
			if *target = client.Set(page); page == (client.DomainPage{}) {
				*target = client.Null[client.DomainPage]()
			}
			return nil
		})
	}
	add(&page.URL, "-url", "`URL` to redirect to from ")
	add(&page.Title, "-title", "`TITLE` of the page for ")
	add(&page.Text, "-text", "`TEXT` of the page for ")
}

func addAssociationFlag(flags *pflag.FlagSet, target *client.Optional[string], name, help string) {
	flags.Func(name, help, func(path string) error {
		if *target = client.Null[string](); path == "" {
			return nil
		}
		content, err := readAssociation(path)
		*target = client.Set(content)
		return err
	})
}

func readAssociation(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, maxAssociationBytes+1))
	switch {
	case err != nil:
	case len(content) == 0:
		err = errors.New("the file is empty")
	case len(content) > maxAssociationBytes:
		err = fmt.Errorf("the file is larger than the limit of %d KiB", maxAssociationBytes>>10)
	case !utf8.Valid(content):
		err = errors.New("the file is not UTF-8; a signed or UTF-16 one must be saved as plain JSON")
	}
	return string(content), err
}
