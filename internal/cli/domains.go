package cli

import "github.com/spf13/cobra"

func (p *Program) domainsCommand() *cobra.Command { return &cobra.Command{Use: "domains"} }
