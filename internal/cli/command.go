package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/jaunt/jaunt/client"
	"github.com/jaunt/jaunt/internal/config"
)

// call is one run of a command that needs the server.
type call struct {
	context.Context
	*remote
	api  *client.Client
	args []string
	// labels remembers what IDs stand for.
	labels map[labelKey]string
}

// attach makes the command do the work. Its Use names the arguments, which are checked and completed by those names.
func (r *remote) attach(command *cobra.Command, work func(*call) error) *cobra.Command {
	names := strings.Fields(command.Use)[1:]
	command.Args = arguments(names...)
	command.ValidArgsFunction = func(command *cobra.Command, args []string, prefix string) ([]cobra.Completion, cobra.ShellCompDirective) {
		return r.complete(finders[argumentName(names, len(args))])(command, args, prefix)
	}
	command.RunE = r.action(func(ctx context.Context, api *client.Client, args []string) error {
		return work(&call{Context: ctx, remote: r, api: api, args: args, labels: map[labelKey]string{}})
	})
	return command
}

// calling is attach for a command that needs no more of its remote.
func (p *Program) calling(command *cobra.Command, work func(*call) error) *cobra.Command {
	return p.addRemoteFlags(command).attach(command, work)
}

// showing is calling for work that gives one record.
func showing[T any](p *Program, command *cobra.Command, fields func(*call, T) [][2]string, work func(*call) (T, error)) *cobra.Command {
	return p.calling(command, printing(fields, work))
}

func printing[T any](fields func(*call, T) [][2]string, work func(*call) (T, error)) func(*call) error {
	return func(c *call) error {
		record, err := work(c)
		switch {
		case err != nil:
			return err
		case c.json:
			return printJSON(c.Stdout, record)
		}
		return printFields(c.Stdout, fields(c, record))
	}
}

// done reports work that leaves no record to show.
func done[T any](c *call, result T, format string, args ...any) error {
	if c.json {
		return printJSON(c.Stdout, result)
	}
	c.notef(format, args...)
	return nil
}

// listingGroup makes a command that lists, with or without the word "list", and has the other subcommands.
func listingGroup(command *cobra.Command, list func(*cobra.Command) *cobra.Command, others ...*cobra.Command) *cobra.Command {
	name := command.Name()
	return group(list(command), append(others, list(&cobra.Command{
		Use:     "list",
		Short:   fmt.Sprintf("List them, as 'jaunt %s' does", name),
		Example: fmt.Sprintf("  jaunt %s list\n  jaunt %[1]s list --all --json", name),
	}))...)
}

func group(command *cobra.Command, subcommands ...*cobra.Command) *cobra.Command {
	command.AddCommand(subcommands...)
	var names []string
	choices := ""
	for _, subcommand := range command.Commands() {
		names = append(names, subcommand.Name())
		if subcommand.Name() == "show" {
			choices = fmt.Sprintf("; to see one, use 'jaunt %s %s'", command.Name(), subcommand.Use)
		}
	}
	choices = cmp.Or(choices, "; use one of "+strings.Join(names, ", "))
	command.Args = func(_ *cobra.Command, args []string) error {
		switch {
		case len(args) == 0:
			return nil
		case strings.HasPrefix(args[0], secretPrefix):
			return fmt.Errorf("a key is not a command%s", choices)
		}
		return fmt.Errorf("unknown command %q%s", args[0], cmp.Or(config.DidYouMean(args[0], names), choices))
	}
	// Cobra checks the arguments only of a command that can run.
	if command.RunE == nil {
		command.RunE = func(*cobra.Command, []string) error {
			return fmt.Errorf("%s needs a command%s", command.Name(), choices)
		}
	}
	return command
}
