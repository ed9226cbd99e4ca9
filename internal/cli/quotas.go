package cli

import "github.com/spf13/cobra"

func (p *Program) quotasCommand() *cobra.Command { return &cobra.Command{Use: "quotas"} }
