package cli

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/spf13/cobra"

	"github.com/jaunt/jaunt/client"
)

// linkWork gets the link that the first argument names, and the other arguments.
type linkWork func(ctx context.Context, r *remote, api *client.Client, ref client.LinkRef, rest []string) error

// aboutOneLink completes a command whose first argument is a code or a short URL.
func (p *Program) aboutOneLink(command *cobra.Command, work linkWork) *cobra.Command {
	r := p.addLinkFlags(command)
	r.addSpaceFlag(command, "refuse a link that is not in this `SPACE`")
	command.Args = arguments(strings.Fields(command.Use)[1:]...)
	command.ValidArgsFunction = r.completeCodes
	command.RunE = r.action(func(ctx context.Context, api *client.Client, args []string) error {
		ref, err := r.resolve(ctx, api, args[0])
		if err == nil && r.space != (client.SpaceRef{}) {
			err = checkLinkIsIn(ctx, api, ref, r.space)
		}
		if err != nil {
			return err
		}
		return work(ctx, r, api, ref, args[1:])
	})
	return command
}

func checkLinkIsIn(ctx context.Context, api *client.Client, ref client.LinkRef, spaceRef client.SpaceRef) error {
	space, err := api.Space(ctx, spaceRef)
	if err != nil {
		return err
	}
	link, err := api.Link(ctx, ref)
	if err == nil && link.Space != space.ID {
		return fmt.Errorf("the space %s has no link %q", space.Handle, ref.Code)
	}
	return err
}

func (p *Program) showCommand() *cobra.Command {
	return p.aboutOneLink(&cobra.Command{
		Use:   "show CODE",
		Short: "Show one link",
		Example: `  jaunt links show spring
  jaunt links show https://go.example.com/spring --json
  jaunt links show -- -starts-with-a-dash`,
	}, func(ctx context.Context, r *remote, api *client.Client, ref client.LinkRef, _ []string) error {
		link, err := api.Link(ctx, ref)
		if err != nil {
			return err
		}
		return r.printLink(link)
	})
}

func (p *Program) editCommand() *cobra.Command {
	var patch *patchFlags
	command := p.aboutOneLink(&cobra.Command{
		Use:   "edit CODE",
		Short: "Change a link's destination or settings",
		Long:  "Change the fields that flags name, and keep the others. An empty value clears a field.",
		Example: `  jaunt links edit spring --url https://example.com/summer-sale
  jaunt links edit spring --expires never --title ''
  jaunt links edit spring --tag print --tag berlin
  jaunt links edit spring --paused
  jaunt links edit spring --variant old:90:https://example.com/a --variant new:10:https://example.com/b`,
		PreRunE: func(*cobra.Command, []string) error {
			if reflect.ValueOf(patch.LinkPatch).IsZero() {
				return errors.New("nothing to change: give a flag such as --url, --title or --expires")
			}
			return nil
		},
	}, func(ctx context.Context, r *remote, api *client.Client, ref client.LinkRef, _ []string) error {
		if !patch.Preview.IsZero() {
			link, err := api.Link(ctx, ref)
			if err != nil {
				return err
			}
			patch.Preview = patch.preview.over(link.Preview)
		}
		return r.update(ctx, api, ref, patch.LinkPatch)
	})
	patch = addPatchFlags(command.Flags())
	return command
}

func (p *Program) renameCommand() *cobra.Command {
	return p.aboutOneLink(&cobra.Command{
		Use:     "rename CODE NEW_CODE",
		Short:   "Give a link a new code; the old one keeps working",
		Example: "  jaunt links rename x7Kp2Qa spring",
	}, func(ctx context.Context, r *remote, api *client.Client, ref client.LinkRef, rest []string) error {
		return r.update(ctx, api, ref, client.LinkPatch{Code: client.Set(rest[0])})
	})
}

func (p *Program) deleteCommand() *cobra.Command {
	return p.aboutOneLink(&cobra.Command{
		Use:     "delete CODE",
		Short:   "Delete a link, so that it answers 410",
		Example: "  jaunt links delete spring",
	}, func(ctx context.Context, r *remote, api *client.Client, ref client.LinkRef, _ []string) error {
		if err := api.DeleteLink(ctx, ref); err != nil {
			return err
		}
		if r.json {
			return printJSON(r.Stdout, map[string]string{"code": ref.Code, "status": string(client.LinkDeleted)})
		}
		r.notef("Deleted %s", ref.Code)
		return nil
	})
}

func (r *remote) update(ctx context.Context, api *client.Client, ref client.LinkRef, patch client.LinkPatch) error {
	link, err := api.UpdateLink(ctx, ref, patch)
	if err != nil {
		return err
	}
	r.noteWarnings("", link)
	return r.printLink(link)
}
