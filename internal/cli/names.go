package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/jaunt/jaunt/client"
)

const nameTypeHelp = "the name's type, which is any `WORD` (default none)"

func (p *Program) namesCommand() *cobra.Command {
	return group(&cobra.Command{
		Use:   "names",
		Short: "Claim, look up, rename or release names",
		Long:  "Within a namespace, a name of one type has one ID, and an ID has one name.",
		Example: `  jaunt names claim nicknames sparrow
  jaunt names get nicknames --id 1
  jaunt names rename nicknames sparrow swift`,
	}, p.claimNameCommand(), p.ensureNameCommand(), p.getNameCommand(), p.lookUpNamesCommand(), p.renameNameCommand(), p.releaseNameCommand())
}

func (p *Program) aboutNewName(command *cobra.Command, bind func(*call, client.NewName) (client.Name, error)) *cobra.Command {
	var name client.NewName
	command.Flags().StringVar(&name.Type, "type", "", nameTypeHelp)
	addNumberFlag(command.Flags(), "id", "your own `ID` for the name (default a generated one); a namespace takes only one kind", 0,
		func(id int64) { name.ID = client.Set(id) })
	return showing(p, command, nameFields, func(c *call) (client.Name, error) {
		name.Name = c.args[1]
		return bind(c, name)
	})
}

func (p *Program) claimNameCommand() *cobra.Command {
	return p.aboutNewName(&cobra.Command{
		Use:   "claim NAMESPACE NAME",
		Short: "Claim a name, or fail if it is taken",
		Example: `  jaunt names claim nicknames sparrow
  jaunt names claim products blue-mug --type slug --id 4711`,
	}, func(c *call, name client.NewName) (client.Name, error) { return c.api.ClaimName(c, c.args[0], name) })
}

func (p *Program) ensureNameCommand() *cobra.Command {
	return p.aboutNewName(&cobra.Command{
		Use:     "ensure NAMESPACE NAME",
		Short:   "Show a name, and claim it first if it is free",
		Example: "  jaunt names ensure nicknames sparrow",
	}, func(c *call, wanted client.NewName) (client.Name, error) {
		name, created, err := c.api.EnsureName(c, c.args[0], wanted)
		if err == nil && !created {
			c.notef("The name was claimed before, with the ID %d.", name.ID)
		}
		return name, err
	})
}

// nameChoice is a name that is given as the second argument, with --type, or else by --id.
type nameChoice struct {
	ref client.NameRef
	// id is nil unless --id was given.
	id *int64
}

// chooseName sets up a command that takes the namespace, perhaps the name, and then others more arguments.
func chooseName(command *cobra.Command, others int) *nameChoice {
	choice, flags := &nameChoice{}, command.Flags()
	nameType := flags.String("type", "", nameTypeHelp)
	addNumberFlag(flags, "id", "the name's `ID`, in place of NAME", 0, func(id int64) { choice.id = &id })
	command.PreRunE = func(_ *cobra.Command, args []string) error {
		switch named := len(args) == 2+others; {
		case choice.id == nil && named:
			choice.ref = client.NameText(*nameType, args[1])
		case choice.id == nil:
			return fmt.Errorf("%s needs NAME or --id", command.Name())
		case named || flags.Changed("type"):
			return errors.New("give either --id, or NAME and perhaps --type")
		default:
			choice.ref = client.NameID(*choice.id)
		}
		return nil
	}
	return choice
}

func (p *Program) getNameCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "get NAMESPACE [NAME]",
		Aliases: []string{"show"},
		Short:   "Show the ID of a name, or the name of an ID",
		Example: `  jaunt names get nicknames sparrow
  jaunt names get nicknames --id 1`,
	}
	choice := chooseName(command, 0)
	return showing(p, command, nameFields, func(c *call) (client.Name, error) { return c.api.Name(c, c.args[0], choice.ref) })
}

func (p *Program) renameNameCommand() *cobra.Command {
	var patch client.NamePatch
	command := &cobra.Command{
		Use:   "rename NAMESPACE [NAME] NEW_NAME",
		Short: "Give an ID another name; the old one is free at once",
		Example: `  jaunt names rename nicknames sparrow swift
  jaunt names rename nicknames --id 1 swift`,
	}
	choice := chooseName(command, 1)
	addClearableFlag(command.Flags(), &patch.Type, "new-type", "the new name's type, which is any `WORD` (default the old one's)")
	showing(p, command, nameFields, func(c *call) (client.Name, error) {
		if choice.id == nil {
			old, err := c.api.Name(c, c.args[0], choice.ref)
			if err != nil {
				return old, err
			}
			choice.id = &old.ID
		}
		patch.Name = c.args[len(c.args)-1]
		return c.api.RenameName(c, c.args[0], *choice.id, patch)
	})
	command.Args = func(command *cobra.Command, args []string) error {
		if choice.id != nil && len(args) <= 2 {
			return arguments("NAMESPACE", "NEW_NAME")(command, args)
		}
		return arguments("NAMESPACE", "NAME", "NEW_NAME")(command, args)
	}
	return command
}

func (p *Program) releaseNameCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "release NAMESPACE [NAME]",
		Short: "Free a name; its ID is never used again",
		Example: `  jaunt names release nicknames sparrow
  jaunt names release nicknames --id 1`,
	}
	choice := chooseName(command, 0)
	return p.calling(command, func(c *call) error {
		if err := c.api.ReleaseName(c, c.args[0], choice.ref); err != nil {
			return err
		}
		return done(c, map[string]string{"status": "released"}, "Released the name. Its ID is never used again.")
	})
}

func nameFields(_ *call, n client.Name) [][2]string {
	return [][2]string{{"ID", decimal(n.ID)}, {"Name", n.Name}, {"Type", n.Type}, provisionalField(n.Provisional), {"Created", formatTime(n.CreatedAt)}}
}
