package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/jaunt/jaunt/client"
)

const (
	spaceNameHelp        = "`TEXT` that names the space"
	spaceDescriptionHelp = "`TEXT` that describes the space"
	spaceTypeHelp        = "the space's type, which is any `WORD`, such as team"
	publicHelp           = "show the space's page at /@handle"
)

var (
	spaceHeader   = []string{"ID", "HANDLE", "TYPE", "FLAGS", "NAME"}
	completeFlags = cobra.FixedCompletions([]string{client.FlagBanned, client.FlagAvatarVerified}, cobra.ShellCompDirectiveNoFileComp)
)

func (p *Program) spacesCommand() *cobra.Command {
	return listingGroup(&cobra.Command{
		Use:   "spaces",
		Short: "List spaces, or make, show, edit or delete one",
		Long:  "A space owns links, keys and statistics, and has members.\n" + spaceForms,
		Example: `  jaunt spaces
  jaunt spaces --account ada --type team
  jaunt spaces create acme`,
	}, p.listSpaces, p.createSpaceCommand(), p.showSpaceCommand(), p.editSpaceCommand(), p.deleteSpaceCommand(), p.lookUpSpacesCommand())
}

func (p *Program) listSpaces(command *cobra.Command) *cobra.Command {
	var query client.SpaceQuery
	var account string
	r, flags := p.addRemoteFlags(command), command.Flags()
	r.addAccountFlag(command, &account, "account", "only spaces that this `ACCOUNT` is in, by ID or username")
	addFilterFlag(flags, "handle", "only the space with this `HANDLE`", func(text string) { query.Handle, query.HandleType = parseHandle(text) })
	addFilterFlag(flags, "type", "only spaces of this `TYPE`", func(text string) { query.Type = text })
	command.MarkFlagsMutuallyExclusive("account", "handle")
	return listing[client.Space]{
		plural: "spaces", header: spaceHeader, row: spaceRow,
		open: func(c *call) (client.List[client.Space], error) {
			if isID(account) {
				query.Account = toID(account)
			} else {
				query.Username = withoutAt(account)
			}
			return c.api.Spaces(query), nil
		},
	}.attach(r, command)
}

func (p *Program) createSpaceCommand() *cobra.Command {
	var space client.NewSpace
	var owner string
	command := &cobra.Command{
		Use:   "create HANDLE",
		Short: "Make a space",
		Long: `Make a space. HANDLE is up to 33 letters, digits, -, _ and ., or an email address, or a phone number that starts
with + and the country's code.`,
		Example: `  jaunt spaces create acme
  jaunt spaces create design --name 'Design team' --type team --owner ada
  jaunt spaces create ada@example.com --attributes '{"plan": "free"}'`,
	}
	r, flags := p.addRemoteFlags(command), command.Flags()
	flags.StringVar(&space.Name, "name", "", spaceNameHelp)
	flags.StringVar(&space.Description, "description", "", spaceDescriptionHelp)
	flags.StringVar(&space.Type, "type", "", spaceTypeHelp)
	flags.BoolVar(&space.Public, "public", false, publicHelp)
	addFlagList(command, &space.Flags, "flag", "set")
	addAttributesFlag(command, &space.Attributes, "a `JSON` object for your own use")
	r.addAccountFlag(command, &owner, "owner", "the owner's `ACCOUNT`, by ID or username (default the key's)")
	return r.attach(command, printing(spaceFields, func(c *call) (made client.Space, err error) {
		if space.Owner, err = c.accountID(owner); err != nil {
			return made, err
		}
		space.Handle, space.HandleType = parseHandle(c.args[0])
		if made, err = c.api.CreateSpace(c, space); isID(made.Handle) {
			c.notef("Write this space as @%s, because digits alone are read as an ID.", made.Handle)
		}
		return made, err
	}))
}

func (p *Program) showSpaceCommand() *cobra.Command {
	return showing(p, &cobra.Command{
		Use:   "show SPACE",
		Short: "Show one space",
		Long:  "Show one space.\n" + spaceForms,
		Example: `  jaunt spaces show acme
  jaunt spaces show '+44 20 7946 0958' --json`,
	}, spaceFields, func(c *call) (client.Space, error) { return c.api.Space(c, parseSpace(c.args[0])) })
}

func (p *Program) editSpaceCommand() *cobra.Command {
	var patch client.SpacePatch
	command := showing(p, &cobra.Command{
		Use:   "edit SPACE",
		Short: "Change a space's handle, settings, flags or attributes",
		Long:  "Change the fields that flags name, and keep the others. An empty value clears a text.\n" + spaceForms,
		Example: `  jaunt spaces edit acme --name 'Acme Ltd' --handle acme-ltd
  jaunt spaces edit acme --attributes '{"seats": 5, "trial": null}'
  jaunt spaces edit acme --add-flag banned`,
		PreRunE: func(*cobra.Command, []string) error {
			if reflect.ValueOf(patch).IsZero() {
				return errors.New("nothing to change: give a flag such as --name, --add-flag or --attributes")
			}
			return nil
		},
	}, spaceFields, func(c *call) (client.Space, error) { return c.api.UpdateSpace(c, parseSpace(c.args[0]), patch) })
	flags := command.Flags()
	addFilterFlag(flags, "handle", "the new `HANDLE`; the old one is free at once", func(text string) {
		handle, handleType := parseHandle(text)
		patch.Handle, patch.HandleType = client.Set(handle), client.Set(handleType)
	})
	addClearableFlag(flags, &patch.Name, "name", spaceNameHelp)
	addClearableFlag(flags, &patch.Description, "description", spaceDescriptionHelp)
	addClearableFlag(flags, &patch.Type, "type", spaceTypeHelp)
	addSwitch(flags, &patch.Public, "public", publicHelp+"; --public=false stops that")
	addFlagList(command, &patch.AddFlags, "add-flag", "set")
	addFlagList(command, &patch.RemoveFlags, "remove-flag", "clear")
	addAttributesFlag(command, &patch.Attributes, "a `JSON` object of keys to replace, or to remove where null; null alone removes all")
	return command
}

func addFlagList(command *cobra.Command, target *[]string, name, verb string) {
	command.Flags().StringArrayVar(target, name, nil, "a `FLAG` to "+verb+": bit16 to bit63, banned or avatar_verified; repeat for more")
	completeFlag(command, name, completeFlags)
}

func addAttributesFlag(command *cobra.Command, target *json.RawMessage, help string) {
	command.Flags().Func("attributes", help, func(text string) error {
		if *target != nil {
			return errors.New("it can be given only once")
		}
		if err := json.Unmarshal([]byte(text), target); err != nil {
			return fmt.Errorf(`write JSON, such as '{"plan": "free"}': %w`, err)
		}
		return nil
	})
}

func spaceRow(_ *call, s client.Space) []string {
	marks := s.Flags
	if s.Provisional {
		marks = append([]string{"provisional"}, marks...)
	}
	return []string{decimal(s.ID), s.Handle, s.Type, strings.Join(marks, ","), s.Name}
}

func spaceFields(c *call, s client.Space) [][2]string {
	attributes := string(s.Attributes)
	if attributes == "{}" {
		attributes = ""
	}
	return [][2]string{
		{"ID", decimal(s.ID)},
		{"Handle", s.Handle},
		provisionalField(s.Provisional),
		{"Handle type", string(s.HandleType)},
		{"Type", s.Type},
		{"Name", s.Name},
		{"Description", s.Description},
		{"Owners", strings.Join(mapped(s.Owners, c.accountLabel), ", ")},
		{"Public", strconv.FormatBool(s.Public)},
		{"Flags", strings.Join(s.Flags, ", ")},
		{"Attributes", attributes},
		{"Created", formatTime(s.CreatedAt)},
		{"Updated", formatTime(s.UpdatedAt)},
	}
}
