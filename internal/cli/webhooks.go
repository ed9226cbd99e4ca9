package cli

import "github.com/spf13/cobra"

func (p *Program) webhooksCommand() *cobra.Command { return &cobra.Command{Use: "webhooks"} }
