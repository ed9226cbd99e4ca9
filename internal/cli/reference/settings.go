package main

import (
	"fmt"
	"strings"

	"github.com/spf13/pflag"

	"github.com/jaunt/jaunt/internal/config"
)

func settingsTable(flags *pflag.FlagSet) string {
	table := "| Setting | Default | Meaning | See |\n|---|---|---|---|\n"
	flags.VisitAll(func(flag *pflag.Flag) {
		_, help := pflag.UnquoteUsage(flag)
		preset := "none"
		if meaning, described, found := strings.Cut(help, " (default "); found {
			help, preset = meaning, prose(strings.TrimSuffix(described, ")"))
		} else if flag.DefValue != "" {
			preset = "`" + flag.DefValue + "`"
		}
		help = prose(help)
		if help = strings.ToUpper(help[:1]) + help[1:]; config.IsSecret(flag.Name) {
			help += ". **Secret**"
		}
		table += fmt.Sprintf("| `--%s` | %s | %s | %s |\n", flag.Name, preset, help, about("--"+flag.Name))
	})
	return table
}
