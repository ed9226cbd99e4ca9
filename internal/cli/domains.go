package cli

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/jaunt/jaunt/client"
)

const claimSpaceHelp = "`SPACE` whose claim is meant, by ID or handle (default the domain's holder, or the key's own)"

func (p *Program) domainsCommand() *cobra.Command {
	return listingGroup(&cobra.Command{
		Use:   "domains",
		Short: "List, claim, prove or set up domains",
		Long:  "A space claims a host, proves it with a DNS record or has it approved, and can then make links on it.",
		Example: `  jaunt domains claim go.example.com --space acme
  jaunt domains prove go.example.com --space acme
  jaunt shorten example.com/spring --space acme --domain go.example.com`,
	}, p.listDomains, p.claimDomainCommand(), p.proveDomainCommand(), p.approveDomainCommand(), p.showDomainCommand(),
		p.editDomainCommand(), p.removeDomainCommand())
}

func (p *Program) listDomains(command *cobra.Command) *cobra.Command {
	r := p.addRemoteFlags(command)
	r.addSpaceFlag(command, "`SPACE` by ID or handle (default the key's own, or for an administrator all)")
	return listing[client.Domain]{
		plural: "domains",
		header: []string{"HOST", "SPACE", "STATUS", "CERTIFICATE"},
		row: func(c *call, d client.Domain) []string {
			return []string{d.Host, c.holder(d), string(d.Status), cmp.Or(d.Certificate, &client.Certificate{}).Status}
		},
		open: func(c *call) (client.List[client.Domain], error) {
			return c.api.Domains(client.DomainQuery{Space: c.space}), nil
		},
	}.attach(r, command)
}

// onDomain makes a command about the domain in its first argument, and prints the domain that work gives.
func (p *Program) onDomain(command *cobra.Command, spaceHelp string, work func(*call, client.DomainRef) (client.Domain, error)) *cobra.Command {
	r := p.addRemoteFlags(command)
	r.addSpaceFlag(command, spaceHelp)
	return r.attach(command, func(c *call) error {
		d, err := work(c, client.DomainRef{Host: c.args[0], Space: c.space})
		err = printing(domainFields, func(*call) (client.Domain, error) { return d, err })(c)
		if err == nil && d.Status == client.DomainPending && !c.json {
			claim := fmt.Sprintf("%s --space %d", d.Host, d.Space)
			c.notef("Publish that TXT record, point the host at this server, and run 'jaunt domains prove %s'.", claim)
			c.notef("Or an administrator runs 'jaunt domains approve %s'.", claim)
		}
		return err
	})
}

func (p *Program) claimDomainCommand() *cobra.Command {
	return p.onDomain(&cobra.Command{
		Use:     "claim HOST",
		Aliases: []string{"add"},
		Short:   "Claim a host, and show the DNS record that proves it",
		Example: "  jaunt domains claim go.example.com --space acme",
	}, ownSpaceHelp, func(c *call, ref client.DomainRef) (client.Domain, error) { return c.api.ClaimDomain(c, ref) })
}

func (p *Program) proveDomainCommand() *cobra.Command {
	return p.onDomain(&cobra.Command{
		Use:     "prove HOST",
		Aliases: []string{"verify"},
		Short:   "Have the server look up a claim's DNS record",
		Example: "  jaunt domains prove go.example.com --space acme",
	}, claimSpaceHelp, func(c *call, ref client.DomainRef) (client.Domain, error) { return c.api.ProveDomain(c, ref) })
}

func (p *Program) approveDomainCommand() *cobra.Command {
	return p.onDomain(&cobra.Command{
		Use:     "approve HOST",
		Short:   "Accept a claim without a DNS record, as an administrator",
		Example: "  jaunt domains approve go.example.com --space acme",
	}, claimSpaceHelp, func(c *call, ref client.DomainRef) (client.Domain, error) { return c.api.ApproveDomain(c, ref) })
}

func (p *Program) showDomainCommand() *cobra.Command {
	return p.onDomain(&cobra.Command{
		Use:     "show HOST",
		Short:   "Show a domain or a claim, with its pages and certificate",
		Example: "  jaunt domains show go.example.com",
	}, claimSpaceHelp, func(c *call, ref client.DomainRef) (client.Domain, error) { return c.api.Domain(c, ref) })
}

func (p *Program) removeDomainCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "remove HOST",
		Short:   "Withdraw a claim, or give a domain up; its links go on working",
		Example: "  jaunt domains remove go.example.com",
	}
	r := p.addRemoteFlags(command)
	r.addSpaceFlag(command, claimSpaceHelp)
	return r.attach(command, func(c *call) error {
		if err := c.api.RemoveDomain(c, client.DomainRef{Host: c.args[0], Space: c.space}); err != nil {
			return err
		}
		return done(c, map[string]string{"status": "removed"}, "Removed %s. Any links on it go on working.", c.args[0])
	})
}

func (c *call) holder(d client.Domain) string {
	switch {
	case d.Default:
		return "(default)"
	case d.Space == 0:
		return "(all)"
	}
	return c.spaceLabel(d.Space)
}

func domainFields(c *call, d client.Domain) [][2]string {
	record, certificate := cmp.Or(d.Record, &client.DNSRecord{}), cmp.Or(d.Certificate, &client.Certificate{})
	state := certificate.Status
	if certificate.ExpiresAt != nil {
		state += ", ends " + formatTime(*certificate.ExpiresAt)
	}
	return [][2]string{
		{"Host", d.Host},
		{"Space", c.holder(d)},
		{"Status", string(d.Status)},
		{"TXT name", record.Name},
		{"TXT value", record.Value},
		{"Proof", d.Proof},
		{"Root", describePage(d.Root)},
		{"Not found", describePage(d.NotFound)},
		{"Expired", describePage(d.Expired)},
		{"Files", strings.Join(d.Files, ", ")},
		{"Certificate", state},
		{"Last error", certificate.Error},
	}
}

func describePage(page *client.DomainPage) string {
	if page == nil {
		return ""
	}
	return cmp.Or(page.URL, strings.TrimSuffix(page.Title+": "+page.Text, ": "))
}
