package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
)

func (p *Program) shardsCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "shards [SHARD_URL...]",
		Short: "Write the SQL that sets up a sharded MariaDB database",
		Long: `Write a script for each shard, and one for the Spider node in front of them. No server is contacted.
Run each as its server's administrator, and then serve with the same --database.

The scripts hold the passwords. JAUNT_DATABASE, and JAUNT_SHARDS with spaces between the URLs, keep those out of the
list of processes.`,
		Example: `  jaunt shards --database mysql://jaunt:secret@spider/jaunt mysql://spider:secret@db1/jaunt mysql://spider:secret@db2/jaunt`,
	}
	node := command.Flags().String("database", "", "the `URL` of the database on the Spider node, as serve will get it")
	folder := command.Flags().String("output", "jaunt-shards", "a new `folder` for the scripts")
	asJSON := command.Flags().Bool("json", false, "print JSON")
	completeFlag(command, "output", completeFolders)
	command.RunE = action(func(_ context.Context, shards []string) error {
		if len(shards) == 0 {
			shards = strings.Fields(p.variable("JAUNT_SHARDS"))
		}
		if *node = cmp.Or(*node, p.variable("JAUNT_DATABASE")); *node == "" {
			return usagef("name the Spider node with --database")
		}
		nodeScript, shardScripts, err := p.ShardScripts(*node, shards)
		if err != nil {
			return usageError{err}
		}
		// In a used folder, the scripts of two set-ups could mix.
		if err := os.Mkdir(*folder, 0o700); err != nil {
			return fmt.Errorf("%w; name a new folder with --output", err)
		}
		files := make([]string, len(shardScripts), len(shardScripts)+1)
		for i := range files {
			files[i] = filepath.Join(*folder, fmt.Sprintf("shard-%d.sql", i+1))
		}
		files = append(files, filepath.Join(*folder, "spider.sql"))
		for i, script := range append(shardScripts, nodeScript) {
			if err := os.WriteFile(files[i], []byte(script), 0o600); err != nil {
				return err
			}
		}
		if len(shards)%2 == 0 {
			p.notef("MariaDB's hash spreads rows evenly only over an odd number of shards.")
		}
		if *asJSON {
			return printJSON(p.Stdout, struct {
				Shards []string `json:"shards"`
				Spider string   `json:"spider"`
			}{files[:len(shards)], files[len(shards)]})
		}
		_, err = fmt.Fprintln(p.Stdout, strings.Join(files, "\n"))
		return err
	})
	return command
}
