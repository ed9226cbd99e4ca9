package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// common are the flags of every command that calls a server, which the page describes once.
var common = []string{"server", "key", "data", "json"}

func commandPages(root *cobra.Command) string {
	var index, sections strings.Builder
	index.WriteString("| Command | Does | See |\n|---|---|---|\n")
	for _, command := range root.Commands() {
		fmt.Fprintf(&index, "| [`%s`](#jaunt-%[1]s) | %s | %s |\n", command.Name(), prose(command.Short), about(command.Name()))
		describe(&sections, command, "##")
	}
	return index.String() + sections.String()
}

func describe(page *strings.Builder, command *cobra.Command, heading string) {
	fmt.Fprintf(page, "\n%s %s\n\n", heading, command.CommandPath())
	if _, arguments, takes := strings.Cut(command.Use, " "); takes {
		fmt.Fprintf(page, "`%s %s`\n\n", command.CommandPath(), arguments)
	}
	fmt.Fprintf(page, "%s\n", prose(cmp.Or(command.Long, command.Short+".")))
	if strings.HasPrefix(command.Short, "List them, as") {
		return
	}
	fmt.Fprintf(page, "\n```sh\n%s\n```\n", strings.ReplaceAll(strings.TrimPrefix(command.Example, "  "), "\n  ", "\n"))
	if rows := flagRows(command); command.Name() == "serve" {
		page.WriteString("\nIts flags are the [settings](settings.md).\n")
	} else if rows != "" {
		page.WriteString("\n| Flag | Meaning |\n|---|---|\n" + rows)
	}
	for _, below := range command.Commands() {
		describe(page, below, "###")
	}
}

func flagRows(command *cobra.Command) (rows string) {
	calls := command.Flags().Lookup("server") != nil
	command.Flags().VisitAll(func(flag *pflag.Flag) {
		if flag.Hidden || calls && slices.Contains(common, flag.Name) {
			return
		}
		value, help := pflag.UnquoteUsage(flag)
		name := strings.TrimSpace("--" + flag.Name + " " + value)
		if flag.Shorthand != "" {
			name = "-" + flag.Shorthand + ", " + name
		}
		if !slices.Contains([]string{"", "0", "0s", "false", "[]"}, flag.DefValue) {
			help += " (default " + flag.DefValue + ")"
		}
		rows += fmt.Sprintf("| `%s` | %s |\n", strings.ReplaceAll(name, "|", `\|`), prose(help))
	})
	return rows
}
