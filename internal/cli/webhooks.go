package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/jaunt/jaunt/client"
)

const eventsHelp = "`LIST` of kinds of event, such as link.created, link.*, space.*, member.*, domain.*, conflict.*, click.batch or blocklist.*"

func (p *Program) webhooksCommand() *cobra.Command {
	return listingGroup(&cobra.Command{
		Use:   "webhooks",
		Short: "List, make or change webhooks, and see their deliveries",
		Example: `  jaunt webhooks
  jaunt webhooks create https://example.com/hooks --events 'link.*,click.batch'
  jaunt webhooks deliveries 1 --status failed`,
	}, p.listWebhooks, p.createWebhookCommand(), p.showWebhookCommand(), p.editWebhookCommand(),
		p.pausingCommand("pause", "Hold a webhook's events back", true),
		p.pausingCommand("resume", "Let a paused or disabled webhook send again", false),
		p.rotateSecretCommand(), p.deleteWebhookCommand(), p.testWebhookCommand(), p.deliveriesCommand(), p.replayCommand())
}

// takingIDs makes a command whose arguments are all IDs.
func takingIDs(command *cobra.Command) *cobra.Command {
	count := command.Args
	command.Args = func(command *cobra.Command, args []string) error {
		if err := count(command, args); err != nil {
			return err
		}
		// The argument is not quoted, as it may be the secret.
		if slices.ContainsFunc(args, func(arg string) bool { return !isID(arg) }) {
			return fmt.Errorf("%s takes IDs, which 'jaunt webhooks' and 'jaunt webhooks deliveries' list", command.Name())
		}
		return nil
	}
	return command
}

func (c *call) webhookScope(w client.Webhook) string {
	if w.Space == nil {
		return "all"
	}
	return c.spaceLabel(*w.Space)
}

func webhookFields(c *call, w client.Webhook) [][2]string {
	shown := func(at *time.Time) string {
		if at == nil {
			return ""
		}
		return formatTime(*at)
	}
	return [][2]string{
		{"ID", decimal(w.ID)}, {"URL", w.URL}, {"Description", w.Description}, {"Space", c.webhookScope(w)},
		{"Events", strings.Join(w.Events, ", ")}, {"Status", string(w.Status)}, {"Failing since", shown(w.FailingSince)},
		{"Old secret until", shown(w.OldSecretUntil)},
		{"Pending", decimal(w.Pending)}, {"Dropped", decimal(w.Dropped)}, {"Created", formatTime(w.CreatedAt)},
	}
}

func (p *Program) listWebhooks(command *cobra.Command) *cobra.Command {
	r := p.addRemoteFlags(command)
	r.addSpaceFlag(command, "only the webhooks of this `SPACE`, by ID or handle")
	return listing[client.Webhook]{
		plural: "webhooks",
		header: []string{"ID", "SPACE", "STATUS", "PENDING", "EVENTS", "URL"},
		row: func(c *call, w client.Webhook) []string {
			return []string{decimal(w.ID), c.webhookScope(w), string(w.Status), decimal(w.Pending), strings.Join(w.Events, ","), w.URL}
		},
		open: func(c *call) (client.List[client.Webhook], error) { return c.api.Webhooks(c.space), nil },
	}.attach(r, command)
}

func (p *Program) createWebhookCommand() *cobra.Command {
	var wanted client.NewWebhook
	command := &cobra.Command{
		Use:   "create URL",
		Short: "Make a webhook, and print its secret once",
		Example: `  jaunt webhooks create https://example.com/hooks --events 'link.*' --space acme
  jaunt webhooks create https://example.com/bans --events space.banned --all-spaces`,
		PreRunE: func(*cobra.Command, []string) error {
			if len(wanted.Events) == 0 {
				return errors.New("create needs --events, such as --events 'link.*'")
			}
			return nil
		},
	}
	r, flags := p.addRemoteFlags(command), command.Flags()
	flags.StringSliceVar(&wanted.Events, "events", nil, eventsHelp)
	flags.StringVar(&wanted.Description, "description", "", "`TEXT` that says what the webhook is for")
	flags.BoolVar(&wanted.Paused, "paused", false, "gather events, but send none yet")
	flags.BoolVar(&wanted.AllSpaces, "all-spaces", false, "hear of the whole installation; for administrators")
	r.addSpaceFlag(command, "`SPACE` to hear of, by ID or handle (default the key's)")
	command.MarkFlagsMutuallyExclusive("space", "all-spaces")
	return r.attach(command, func(c *call) error {
		wanted.URL, wanted.Space = c.args[0], c.space
		made, err := c.api.CreateWebhook(c, wanted)
		if err != nil {
			return err
		}
		if err := c.printSecret(made); err != nil {
			return fmt.Errorf("the webhook was made, but its secret is lost, so remove it with 'jaunt webhooks delete %d': %w", made.ID, err)
		}
		c.notef("Made the webhook %d. Its secret is shown only this once. Try it with 'jaunt webhooks test %[1]d'.", made.ID)
		return nil
	})
}

func (c *call) printSecret(w client.Webhook) error {
	if c.json {
		return printJSON(c.Stdout, w)
	}
	_, err := fmt.Fprintln(c.Stdout, printable(w.Secret))
	return err
}

func (p *Program) rotateSecretCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "rotate ID",
		Short:   "Replace a webhook's secret, and print the new one once",
		Example: "  jaunt webhooks rotate 1\n  jaunt webhooks rotate 1 --grace 0",
	}
	grace := command.Flags().Duration("grace", 24*time.Hour, "`DURATION` for which the old secret signs too, up to 720h")
	return takingIDs(p.calling(command, func(c *call) error {
		rotated, err := c.api.RotateWebhookSecret(c, toID(c.args[0]), *grace)
		if err != nil {
			return err
		}
		if err := c.printSecret(rotated); err != nil {
			return fmt.Errorf("the secret was replaced, but the new one is lost, so rotate it again: %w", err)
		}
		old := "no longer signs"
		if rotated.OldSecretUntil != nil {
			old = "signs too until " + formatTime(*rotated.OldSecretUntil)
		}
		c.notef("The new secret is shown only this once. The old one %s.", old)
		return nil
	}))
}

func (p *Program) showWebhookCommand() *cobra.Command {
	return takingIDs(showing(p, &cobra.Command{Use: "show ID", Short: "Show a webhook", Example: "  jaunt webhooks show 1"},
		webhookFields, func(c *call) (client.Webhook, error) { return c.api.Webhook(c, toID(c.args[0])) }))
}

func (p *Program) editWebhookCommand() *cobra.Command {
	var patch client.WebhookPatch
	command := &cobra.Command{
		Use:     "edit ID",
		Short:   "Change a webhook's URL, events or description",
		Example: "  jaunt webhooks edit 1 --events link.created,link.deleted",
		PreRunE: func(*cobra.Command, []string) error {
			if patch.URL.IsZero() && patch.Description.IsZero() && patch.Events == nil {
				return errors.New("there is nothing to change; give --url, --events or --description")
			}
			return nil
		},
	}
	flags := command.Flags()
	addFilterFlag(flags, "url", "new `URL` to post to", func(text string) { patch.URL = client.Set(text) })
	flags.StringSliceVar(&patch.Events, "events", nil, eventsHelp)
	addClearableFlag(flags, &patch.Description, "description", "`TEXT` that says what the webhook is for")
	return takingIDs(showing(p, command, webhookFields, func(c *call) (client.Webhook, error) {
		return c.api.EditWebhook(c, toID(c.args[0]), patch)
	}))
}

func (p *Program) pausingCommand(name, short string, paused bool) *cobra.Command {
	return takingIDs(showing(p, &cobra.Command{Use: name + " ID", Short: short, Example: "  jaunt webhooks " + name + " 1"},
		webhookFields, func(c *call) (client.Webhook, error) {
			return c.api.EditWebhook(c, toID(c.args[0]), client.WebhookPatch{Paused: client.Set(paused)})
		}))
}

func (p *Program) deleteWebhookCommand() *cobra.Command {
	return takingIDs(p.calling(&cobra.Command{
		Use: "delete ID", Short: "Delete a webhook with its queue and its log", Example: "  jaunt webhooks delete 1",
	}, func(c *call) error {
		id := toID(c.args[0])
		if err := c.api.DeleteWebhook(c, id); err != nil {
			return err
		}
		return done(c, map[string]bool{"deleted": true}, "Deleted the webhook %d", id)
	}))
}

func (p *Program) testWebhookCommand() *cobra.Command {
	return p.queueing(&cobra.Command{Use: "test ID", Short: "Send a test event", Example: "  jaunt webhooks test 1"},
		func(c *call) (client.Delivery, error) { return c.api.TestWebhook(c, toID(c.args[0])) })
}

func (p *Program) replayCommand() *cobra.Command {
	return p.queueing(&cobra.Command{Use: "replay ID DELIVERY", Short: "Send a delivery again", Example: "  jaunt webhooks replay 1 42"},
		func(c *call) (client.Delivery, error) {
			return c.api.ReplayDelivery(c, toID(c.args[0]), toID(c.args[1]))
		})
}

func (p *Program) queueing(command *cobra.Command, queue func(*call) (client.Delivery, error)) *cobra.Command {
	return takingIDs(p.calling(command, func(c *call) error {
		queued, err := queue(c)
		if err != nil {
			return err
		}
		return done(c, queued, "Queued the delivery %d; 'jaunt webhooks deliveries %s' shows how it goes.", queued.ID, c.args[0])
	}))
}

func (p *Program) deliveriesCommand() *cobra.Command {
	var status client.DeliveryStatus
	command := &cobra.Command{
		Use:     "deliveries ID",
		Short:   "List a webhook's deliveries, newest first",
		Example: "  jaunt webhooks deliveries 1 --status failed\n  jaunt webhooks deliveries 1 --limit 1 --json",
	}
	oneOf(command, &status, "status", "only the deliveries that stand so", "pending", "delivered", "failed")
	return takingIDs(listing[client.Delivery]{
		plural: "deliveries",
		header: []string{"ID", "TIME", "TYPE", "STATUS", "ATTEMPTS", "LAST ANSWER"},
		row: func(_ *call, d client.Delivery) []string {
			answer := ""
			if count := len(d.Attempts); count > 0 {
				if answer = d.Attempts[count-1].Error; answer == "" {
					answer = fmt.Sprint(d.Attempts[count-1].Status)
				}
			}
			return []string{decimal(d.ID), formatTime(d.CreatedAt), d.Type, string(d.Status), fmt.Sprint(len(d.Attempts)), answer}
		},
		open: func(c *call) (client.List[client.Delivery], error) {
			return c.api.Deliveries(toID(c.args[0]), status), nil
		},
	}.attach(p.addRemoteFlags(command), command))
}
