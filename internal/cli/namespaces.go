package cli

import (
	"github.com/spf13/cobra"

	"github.com/jaunt/jaunt/client"
)

func (p *Program) namespacesCommand() *cobra.Command {
	return listingGroup(&cobra.Command{
		Use:   "namespaces",
		Short: "List or make the namespaces that hold names",
		Example: `  jaunt namespaces
  jaunt namespaces create nicknames --folding handle`,
	}, p.listNamespaces, p.createNamespaceCommand())
}

func (p *Program) listNamespaces(command *cobra.Command) *cobra.Command {
	return listing[client.Namespace]{
		plural: "namespaces",
		header: []string{"NAME", "FOLDING", "IDS", "CREATED", "HOME REGION"},
		row: func(_ *call, n client.Namespace) []string {
			return []string{n.Name, string(n.Folding), string(n.IDSource), formatDate(n.CreatedAt), formatHome(n.HomeRegion)}
		},
		open: func(c *call) (client.List[client.Namespace], error) { return c.api.Namespaces(), nil },
	}.attach(p.addRemoteFlags(command), command)
}

func (p *Program) createNamespaceCommand() *cobra.Command {
	folding, home := client.FoldingExact, int64(0)
	command := showing(p, &cobra.Command{
		Use:   "create NAME",
		Short: "Make a namespace",
		Long: `Make a namespace. With --folding handle, case and width do not tell its names apart.
One that is used without being made is exact, and stays so.`,
		Example: "  jaunt namespaces create nicknames --folding handle",
	}, namespaceFields, func(c *call) (client.Namespace, error) {
		return c.api.CreateNamespace(c, client.NewNamespace{Name: c.args[0], Folding: folding, HomeRegion: home})
	})
	oneOf(command, &folding, "folding", "how names are compared", "exact", "handle")
	addNumberFlag(command.Flags(), "home-region", "`NUMBER` of the region that grants all its claims (default none)", 1,
		func(number int64) { home = number })
	return command
}

func namespaceFields(_ *call, n client.Namespace) [][2]string {
	fields := [][2]string{{"Name", n.Name}, {"Folding", string(n.Folding)}, {"Created", formatTime(n.CreatedAt)}}
	if n.HomeRegion != nil {
		fields = append(fields, [2]string{"Home region", formatHome(n.HomeRegion)})
	}
	return fields
}
