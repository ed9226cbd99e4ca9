package cli

import (
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/jaunt/jaunt/client"
)

func (p *Program) auditCommand() *cobra.Command {
	return listingGroup(&cobra.Command{
		Use:   "audit",
		Short: "List or export who changed what",
		Long:  "List the audit log, newest first. A space's owners read their space's, and administrators all.",
		Example: `  jaunt audit
  jaunt audit --space acme --kind 'link.*' --actor ada
  jaunt audit export --from 2027-01-01 --output audit.csv`,
	}, p.listAudit, p.exportAuditCommand())
}

// addAuditFlags returns a function that gives what the flags select.
func (r *remote) addAuditFlags(command *cobra.Command) func(*call) (client.AuditQuery, error) {
	var q client.AuditQuery
	var actor string
	flags := command.Flags()
	r.addSpaceFlag(command, "only the changes in this `SPACE`, by ID or handle")
	r.addAccountFlag(command, &actor, "actor", "only the changes by this `ACCOUNT`, by ID or username; 0 is Jaunt itself")
	addFilterFlag(flags, "kind", "only this `KIND` of change, such as link.edited or link.*", func(text string) { q.Kind = text })
	addNumberFlag(flags, "subject", "only the changes of the thing with this `ID`", 1, func(id int64) { q.Subject = id })
	addFilterFlag(flags, "from", "first date, or RFC 3339 `TIME`", func(text string) { q.From = text })
	addFilterFlag(flags, "to", "last date, or an RFC 3339 `TIME` that is left out", func(text string) { q.To = text })
	addFilterFlag(flags, "tz", "`ZONE` of the dates in --from and --to (default UTC)", func(text string) { q.Zone = text })
	return func(c *call) (_ client.AuditQuery, err error) {
		if q.Space = c.space; actor != "" {
			q.Actor = new(int64)
		}
		if actor != "" && actor != "0" {
			*q.Actor, err = c.accountID(actor)
		}
		return q, err
	}
}

func (p *Program) listAudit(command *cobra.Command) *cobra.Command {
	r := p.addRemoteFlags(command)
	selected := r.addAuditFlags(command)
	return listing[client.AuditEntry]{
		plural: "entries",
		header: []string{"TIME", "ACTOR", "KIND", "SUBJECT", "SPACE", "DETAILS"},
		row:    auditRow,
		open: func(c *call) (client.List[client.AuditEntry], error) {
			q, err := selected(c)
			return c.api.Audit(q), err
		},
	}.attach(r, command)
}

func auditRow(c *call, e client.AuditEntry) []string {
	actor, subject, space, details := "Jaunt", e.Name, "", strings.Join(e.Fields, ", ")
	if e.Actor != nil {
		actor = c.accountLabel(*e.Actor)
	}
	if e.Subject != nil {
		if subject = decimal(*e.Subject); e.Name != "" {
			subject += " (" + e.Name + ")"
		}
	}
	if e.Space != nil {
		space = c.spaceLabel(*e.Space)
	}
	if e.Account != nil {
		details = strings.TrimSuffix("account "+c.accountLabel(*e.Account)+": "+details, ": ")
	}
	return []string{formatTime(e.At), actor, e.Kind, subject, space, details}
}

func (p *Program) exportAuditCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "export",
		Short:   "Write the audit log as CSV or JSON Lines",
		Example: "  jaunt audit export > audit.csv\n  jaunt audit export --space acme --output audit.jsonl",
	}
	r := p.addRemoteFlags(command)
	selected, to := r.addAuditFlags(command), r.addOutputFlags(command)
	return r.attach(command, func(c *call) error {
		q, err := selected(c)
		if err != nil {
			return err
		}
		return c.export(to.path, func(out io.Writer) error { return c.api.ExportAudit(c, out, q, to.format) })
	})
}
