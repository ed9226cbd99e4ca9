package cli

import "github.com/spf13/cobra"

func (p *Program) blocklistCommand() *cobra.Command { return &cobra.Command{Use: "blocklist"} }
