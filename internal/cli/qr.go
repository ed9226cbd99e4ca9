package cli

import "github.com/spf13/cobra"

func (p *Program) qrCommand() *cobra.Command { return &cobra.Command{Use: "qr"} }
