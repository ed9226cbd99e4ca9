package change

const (
	WebhookCreated  Kind = "webhook.created"
	WebhookEdited   Kind = "webhook.edited"
	WebhookDisabled Kind = "webhook.disabled"
	WebhookDeleted  Kind = "webhook.deleted"
)

// PublicName is the name that may leave the feed. Most kinds have none, since their Names are personal data or a
// key's hash. So has a kind that is added later, until it is listed here.
func (c *Change) PublicName() string {
	switch c.Kind.Subject() {
	case "domain", "sequence", "namespace", "blocklist", "review":
		if len(c.Names) > 0 {
			return c.Names[0]
		}
	}
	return ""
}
