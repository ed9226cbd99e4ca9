package cli

import "github.com/spf13/cobra"

func (p *Program) auditCommand() *cobra.Command { return &cobra.Command{Use: "audit"} }
