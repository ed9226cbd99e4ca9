package cli

import (
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/jaunt/jaunt/client"
)

func (p *Program) sharesCommand() *cobra.Command {
	return listingGroup(&cobra.Command{
		Use:   "shares",
		Short: "List, make or revoke read-only links to statistics",
		Example: `  jaunt shares --space acme
  jaunt shares create --tag spring --name "Spring campaign" --expires 30d`,
	}, p.listShares, p.createShareCommand(), p.revokeShareCommand())
}

func (p *Program) listShares(command *cobra.Command) *cobra.Command {
	r := p.addRemoteFlags(command)
	r.addSpaceFlag(command, "the `SPACE`, by ID or handle (default the key's own)")
	return listing[client.Share]{
		plural: "shares",
		header: []string{"ID", "STATUS", "EXPIRES", "CREATOR", "COVERS", "NAME"},
		row: func(c *call, s client.Share) []string {
			return []string{decimal(s.ID), string(s.Status), formatExpiryDate(s.ExpiresAt), c.accountLabel(s.Creator), shareScope(s), s.Name}
		},
		open: func(c *call) (client.List[client.Share], error) { return c.api.Shares(c.space), nil },
	}.attach(r, command)
}

func shareScope(s client.Share) string {
	switch {
	case s.LinkID != 0:
		return "the link " + s.Code
	case s.Tag != "":
		return "the tag " + s.Tag
	}
	return "the whole space"
}

func (p *Program) createShareCommand() *cobra.Command {
	var share client.NewShare
	var code string
	var expires expiry
	command := &cobra.Command{
		Use:   "create",
		Short: "Make a link to statistics that needs no account, and print it once",
		Example: `  jaunt shares create --space acme
  jaunt shares create --link spring --expires 30d`,
	}
	r, flags := p.addRemoteFlags(command), command.Flags()
	r.addSpaceFlag(command, "the `SPACE`, by ID or handle (default the link's, or else the key's own)")
	flags.StringVar(&share.Name, "name", "", "`TEXT` for the heading of the page")
	flags.StringVar(&code, "link", "", "share only the link with this `CODE` or short URL")
	flags.StringVar(&share.Tag, "tag", "", "share only the links with this `TAG`")
	flags.Var(&expires, "expires", "`WHEN` the share expires: "+expiryForms+" (default with the caller's key)")
	command.MarkFlagsMutuallyExclusive("link", "tag")
	command.PreRunE = func(*cobra.Command, []string) error {
		if (flags.Changed("link") || flags.Changed("tag")) && code+share.Tag == "" {
			return errors.New("--link and --tag cannot be empty; leave them out to share the whole space")
		}
		return nil
	}
	return r.attach(command, func(c *call) error {
		share.Space, share.ExpiresAt = c.space, expires.from(time.Now())
		if code != "" {
			ref, err := r.resolve(c, c.api, code)
			if err != nil {
				return err
			}
			link, err := c.api.Link(c, ref)
			if err != nil {
				return err
			}
			if share.LinkID = link.ID; share.Space == (client.SpaceRef{}) {
				share.Space = client.SpaceID(link.Space)
			}
		}
		return c.createShare(share)
	})
}

func (c *call) createShare(wanted client.NewShare) error {
	share, err := c.api.CreateShare(c, wanted)
	if err != nil {
		return err
	}
	if c.json {
		err = printJSON(c.Stdout, share)
	} else {
		_, err = fmt.Fprintln(c.Stdout, printable(share.URL))
	}
	if err != nil {
		return fmt.Errorf("the share was made, but its URL is lost, so end it with 'jaunt shares revoke %d': %w", share.ID, err)
	}
	c.notef("Made the share %d of %s. Its URL is shown only this once. Expires: %s", share.ID, shareScope(share), formatExpiry(share.ExpiresAt))
	return nil
}

func (p *Program) revokeShareCommand() *cobra.Command {
	return p.calling(&cobra.Command{
		Use:     "revoke ID",
		Short:   "End a share for good",
		Example: "  jaunt shares revoke 2",
		PreRunE: func(_ *cobra.Command, args []string) error {
			// The argument is not quoted, as it may be the URL.
			if !isID(args[0]) {
				return errors.New("revoke takes a share's ID, which 'jaunt shares' lists")
			}
			return nil
		},
	}, func(c *call) error {
		id := toID(c.args[0])
		if err := c.api.RevokeShare(c, id); err != nil {
			return err
		}
		return done(c, map[string]string{"status": "revoked"}, "Revoked the share %d", id)
	})
}
