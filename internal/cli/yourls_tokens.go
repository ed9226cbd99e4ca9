package cli

import (
	"bufio"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/jaunt/jaunt/client"
)

func (p *Program) yourlsTokensCommand() *cobra.Command {
	return listingGroup(&cobra.Command{
		Use:   "yourls-tokens",
		Short: "List, register or remove the tokens of YOURLS clients",
		Example: `  jaunt yourls-tokens
  jaunt yourls-tokens add 0123456789 --name blog --space acme`,
	}, p.listYourlsTokens, p.addYourlsTokenCommand(), p.removeYourlsTokenCommand())
}

func (p *Program) listYourlsTokens(command *cobra.Command) *cobra.Command {
	return listing[client.YourlsToken]{
		plural: "YOURLS tokens",
		header: []string{"ID", "KEY", "SPACE", "CREATED", "NAME"},
		row: func(c *call, t client.YourlsToken) []string {
			return []string{decimal(t.ID), decimal(t.KeyID), c.spaceLabel(t.Space), formatTime(t.CreatedAt), t.Name}
		},
		open: func(c *call) (client.List[client.YourlsToken], error) { return c.api.YourlsTokens(), nil },
	}.attach(p.addRemoteFlags(command), command)
}

func (p *Program) addYourlsTokenCommand() *cobra.Command {
	var token client.NewYourlsToken
	command := &cobra.Command{
		Use:   "add TOKEN",
		Short: "Let a token from YOURLS work at /yourls-api.php",
		Long: `Let a signature token from YOURLS's Tools page work at /yourls-api.php, as it is or in timed signatures.

With - the token is read from standard input, which keeps it out of the shell's history.`,
		Example: `  jaunt yourls-tokens add 0123456789 --name blog --space acme
  jaunt yourls-tokens add - --key-id 2 < token.txt`,
	}
	r, flags := p.addRemoteFlags(command), command.Flags()
	flags.StringVar(&token.Name, "name", "", "`TEXT` that says whose token it is")
	r.addSpaceFlag(command, "make an editor's key for it in this `SPACE` (default the caller's own)")
	flags.Int64Var(&token.KeyID, "key-id", 0, "let it stand for the space key with this `ID`")
	command.MarkFlagsMutuallyExclusive("space", "key-id")
	command.PreRunE = func(*cobra.Command, []string) error {
		if flags.Changed("key-id") && token.KeyID <= 0 {
			return errors.New("--key-id takes a key's ID, which 'jaunt keys' lists")
		}
		return nil
	}
	return r.attach(command, func(c *call) error {
		if token.Token, token.Space = c.args[0], c.space; token.Token == "-" {
			// Whatever could not be read is refused as no token.
			line, _, _ := bufio.NewReader(c.Stdin).ReadLine()
			token.Token = strings.TrimSpace(string(line))
		}
		added, err := c.api.AddYourlsToken(c, token)
		if err != nil {
			return err
		}
		return done(c, added, "Registered the token %d, for the key %d in the space %s", added.ID, added.KeyID, c.spaceLabel(added.Space))
	})
}

func (p *Program) removeYourlsTokenCommand() *cobra.Command {
	return p.calling(&cobra.Command{
		Use:     "remove ID",
		Short:   "End a token, and a key that was made for it",
		Example: "  jaunt yourls-tokens remove 1",
		PreRunE: func(_ *cobra.Command, args []string) error {
			// The argument is not quoted, as it may be the token, which can be all digits.
			if !isID(args[0]) || len(args[0]) >= 10 {
				return errors.New("remove takes a token's ID, which 'jaunt yourls-tokens' lists")
			}
			return nil
		},
	}, func(c *call) error {
		id := toID(c.args[0])
		if err := c.api.RemoveYourlsToken(c, id); err != nil {
			return err
		}
		return done(c, map[string]string{"status": "removed"}, "Removed the token %d", id)
	})
}
