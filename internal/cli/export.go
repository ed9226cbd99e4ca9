package cli

import (
	"cmp"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/jaunt/jaunt/client"
)

func (p *Program) exportCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "export",
		Short: "Write links and their click counts as CSV, or with every field as JSON Lines",
		Example: `  jaunt export > links.csv
  jaunt export --tag spring-mailing --output who-clicked.csv
  jaunt export --format jsonl --space acme > acme.jsonl`,
	}
	var q client.ExportQuery
	r, flags := p.addLinkFlags(command), command.Flags()
	r.addSpaceFlag(command, ownSpaceHelp)
	addFilterFlag(flags, "search", "only links that have this `TEXT`", func(text string) { q.Search = text })
	addFilterFlag(flags, "tag", "only links with this `TAG`", func(text string) { q.Tag = text })
	addFilterFlag(flags, "source", "only links for this `CHANNEL`", func(text string) { q.Source = text })
	addFilterFlag(flags, "external-id", "only links with this external `ID`", func(text string) { q.ExternalID = text })
	oneOf(command, &q.Status, "status", "only links with this status",
		"active", "scheduled", "paused", "expired", "used_up", "archived", "held", "blocked", "banned", "all")
	flags.BoolVar(&q.BOM, "bom", false, "start CSV with the byte order mark that Excel needs for text that is not ASCII")
	to := r.addOutputFlags(command)
	return r.attach(command, func(c *call) error {
		q.Domain, q.Space = c.domain, c.space
		return c.export(to.path, func(out io.Writer) error { return c.api.Export(c, out, q, to.format) })
	})
}

// output is where an export in CSV or JSON Lines goes.
type output struct {
	format client.ExportFormat
	path   string
}

func (r *remote) addOutputFlags(command *cobra.Command) *output {
	to := new(output)
	oneOf(command, &to.format, "format", "kind of file, by default csv unless --output ends in .jsonl", "csv", "jsonl")
	command.Flags().StringVarP(&to.path, "output", "o", "", "`FILE` to write (default standard output)")
	command.PreRunE = func(*cobra.Command, []string) error {
		printsJSON := r.json && to.path == ""
		if printsJSON && to.format == client.CSV {
			return errors.New("with --json and --format csv, give --output")
		}
		if printsJSON || strings.EqualFold(filepath.Ext(to.path), ".jsonl") {
			to.format = cmp.Or(to.format, client.JSONLines)
		}
		return nil
	}
	return to
}

// export writes to the file, or without one to standard output.
func (c *call) export(path string, write func(io.Writer) error) error {
	if path == "" {
		return write(c.Stdout)
	}
	if err := replaceFile(path, func(file *os.File) error { return write(file) }); err != nil {
		return err
	}
	return done(c, map[string]string{"file": path}, "Wrote %s", path)
}

// replaceFile leaves no part of a file behind when it fails, and an older one whole.
func replaceFile(path string, write func(*os.File) error) error {
	if old, err := os.Lstat(path); err == nil && !old.Mode().IsRegular() {
		// A device, a pipe or a link is written through, not replaced.
		file, err := os.Create(path)
		if err != nil {
			return err
		}
		return errors.Join(write(file), file.Close())
	}
	draft, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+"-*")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	if err := errors.Join(write(draft), draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), path)
}
