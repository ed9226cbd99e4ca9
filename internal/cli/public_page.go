package cli

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/jaunt/jaunt/client"
)

// maxAvatarRead is above the server's limit, so that the server names that.
const maxAvatarRead = 16 << 20

func (p *Program) pageCommand() *cobra.Command {
	return group(&cobra.Command{
		Use:   "page",
		Short: "Show and fill a space's public page",
		Long:  "Show and fill a space's page at /@handle. 'jaunt spaces edit' publishes it, and sets its name and description.",
		Example: `  jaunt page set acme 'spring=Spring sale' 'jobs=Work with us'
  jaunt page avatar acme logo.png
  jaunt spaces edit acme --public`,
	}, p.calling(&cobra.Command{
		Use: "show SPACE", Short: "Show the page's address and links, and why any is hidden", Example: "  jaunt page show acme",
	}, func(c *call) error {
		return c.showPage(c.api.PublicPage(c, parseSpace(c.args[0])))
	}), p.setPageLinksCommand(), p.calling(&cobra.Command{
		Use: "clear SPACE", Short: "Take all links off the page", Example: "  jaunt page clear acme",
	}, func(c *call) error {
		return c.showPage(c.api.SetPageLinks(c, parseSpace(c.args[0]), nil))
	}), p.setAvatarCommand(), p.calling(&cobra.Command{
		Use: "remove-avatar SPACE", Short: "Remove the avatar", Example: "  jaunt page remove-avatar acme",
	}, func(c *call) error {
		if err := c.api.RemoveAvatar(c, parseSpace(c.args[0])); err != nil {
			return err
		}
		return done(c, map[string]bool{"removed": true}, "Removed the avatar.")
	}))
}

func (p *Program) setPageLinksCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "set SPACE LINK=LABEL...",
		Short:   "Replace the page's links, in order",
		Long:    "Replace the page's links, in order. LINK is a code or a short URL. Without =LABEL, the page shows the short URL.",
		Example: "  jaunt page set acme 'spring=Spring sale' https://go.example.com/jobs",
	}
	return p.addLinkFlags(command).attach(command, func(c *call) error {
		var choices []client.PageLinkChoice
		for _, argument := range c.args[1:] {
			written, label, _ := strings.Cut(argument, "=")
			ref, err := c.resolve(c, c.api, written)
			if err != nil {
				return err
			}
			choices = append(choices, client.PageLinkChoice{Code: ref.Code, Domain: ref.Domain, Label: label})
		}
		return c.showPage(c.api.SetPageLinks(c, parseSpace(c.args[0]), choices))
	})
}

func (p *Program) setAvatarCommand() *cobra.Command {
	command := p.calling(&cobra.Command{
		Use: "avatar SPACE FILE", Short: "Upload a PNG, JPEG, GIF or WebP file as the avatar", Example: "  jaunt page avatar acme logo.png",
	}, func(c *call) error {
		file, err := os.Open(c.args[1])
		if err != nil {
			return err
		}
		defer file.Close()
		image, err := io.ReadAll(io.LimitReader(file, maxAvatarRead))
		if err != nil {
			return err
		}
		return c.showPage(c.api.SetAvatar(c, parseSpace(c.args[0]), image))
	})
	completeSpace := command.ValidArgsFunction
	command.ValidArgsFunction = func(command *cobra.Command, args []string, prefix string) ([]cobra.Completion, cobra.ShellCompDirective) {
		if len(args) == 1 {
			return completeFiles(command, args, prefix)
		}
		return completeSpace(command, args, prefix)
	}
	return command
}

func (c *call) showPage(page client.PublicPage, err error) error {
	switch {
	case err != nil:
		return err
	case c.json:
		return printJSON(c.Stdout, page)
	}
	err = printFields(c.Stdout, [][2]string{{"Address", page.URL}, {"Shown", shownOrWhyNot(page.Hidden)}, {"Avatar", yesNo(page.Avatar != "")}})
	if err != nil || len(page.Links) == 0 {
		return err
	}
	rows := [][]string{{"LINK", "SHOWN", "LABEL"}}
	for _, l := range page.Links {
		rows = append(rows, []string{l.ShortURL, shownOrWhyNot(l.Hidden), l.Label})
	}
	_, err = fmt.Fprintln(c.Stdout)
	return cmp.Or(err, printTable(c.Stdout, rows))
}

func shownOrWhyNot(reason string) string {
	if reason == "" {
		return "yes"
	}
	return "no: " + strings.ReplaceAll(reason, "_", " ")
}
