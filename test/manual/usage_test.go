package manual

import (
	"errors"
	"io/fs"
	"testing"

	"github.com/jaunt/jaunt/internal/cli"
)

func checkUsage(words []string) error {
	root := new(cli.Program).Commands()
	root.InitDefaultCompletionCmd()
	root.InitDefaultVersionFlag()
	command, rest, err := root.Find(words)
	if err != nil {
		return err
	}
	command.InitDefaultHelpFlag()
	if err := command.ParseFlags(rest); err != nil {
		return err
	}
	return errors.Join(command.ValidateArgs(command.Flags().Args()), command.ValidateRequiredFlags(), command.ValidateFlagGroups())
}

// This covers the examples that need other machines too, and through docs/commands.md those of the help.
func TestEveryExampleIsWellFormed(t *testing.T) {
	if checkUsage([]string{"links", "--tga", "x"}) == nil || checkUsage([]string{"links", "shwo", "x"}) == nil {
		t.Fatal("a mistake passes")
	}
	for name, page := range pages(t) {
		for _, block := range examples(page) {
			for _, words := range calls(t, block) {
				if words[0] != "jaunt" {
					continue
				}
				// Some flags read their file as they are parsed.
				if err := checkUsage(words[1:]); err != nil && !errors.Is(err, fs.ErrNotExist) {
					t.Errorf("%s: %q: %v", name, words, err)
				}
			}
		}
	}
}
