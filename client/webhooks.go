package client

import (
	"context"
	"encoding/json"
	"math"
	"net/http"
	"time"
)

// WebhookStatus says whether a webhook sends.
type WebhookStatus string

// The statuses of a webhook. A paused one gathers events, and a disabled one, whose receiver kept failing, does not.
const (
	WebhookActive   WebhookStatus = "active"
	WebhookPaused   WebhookStatus = "paused"
	WebhookDisabled WebhookStatus = "disabled"
)

// Webhook posts events to a URL, signed as Standard Webhooks specifies.
type Webhook struct {
	ID int64 `json:"id"`
	// Secret verifies the deliveries. Only [Client.CreateWebhook] and [Client.RotateWebhookSecret] return it.
	Secret string `json:"secret,omitempty"`
	// Space is nil for a webhook that hears of all spaces.
	Space       *int64        `json:"space"`
	URL         string        `json:"url"`
	Events      []string      `json:"events"`
	Description string        `json:"description"`
	Status      WebhookStatus `json:"status"`
	// Pending counts the deliveries that wait, and Dropped the events and clicks for which there was no room.
	Pending int64 `json:"pending"`
	Dropped int64 `json:"dropped"`
	// FailingSince is the first failure since the last success, or nil.
	FailingSince *time.Time `json:"failing_since"`
	CreatedAt    time.Time  `json:"created_at"`
	UpdatedAt    time.Time  `json:"updated_at"`
	// OldSecretUntil is when a replaced secret stops signing, or nil if none signs.
	OldSecretUntil *time.Time `json:"old_secret_until"`
}

// NewWebhook describes a webhook to create. It needs URL and Events.
type NewWebhook struct {
	URL string `json:"url"`
	// Events are kinds such as "link.created", or prefixes such as "link.*".
	Events      []string `json:"events"`
	Description string   `json:"description,omitempty"`
	Paused      bool     `json:"paused,omitempty"`
	Space       SpaceRef `json:"space,omitzero"`
	// AllSpaces is for administrators, in place of Space.
	AllSpaces bool `json:"all_spaces,omitempty"`
}

// WebhookPatch changes the fields that are set. Setting Paused to false also revives a disabled webhook.
type WebhookPatch struct {
	URL         Optional[string] `json:"url,omitzero"`
	Events      []string         `json:"events,omitzero"`
	Description Optional[string] `json:"description,omitzero"`
	Paused      Optional[bool]   `json:"paused,omitzero"`
}

// DeliveryStatus says how far a delivery has come.
type DeliveryStatus string

// The statuses of a delivery. A failed one has used up its attempts.
const (
	DeliveryPending   DeliveryStatus = "pending"
	DeliveryDelivered DeliveryStatus = "delivered"
	DeliveryFailed    DeliveryStatus = "failed"
)

// Delivery is one event on its way to one webhook.
type Delivery struct {
	ID int64 `json:"id"`
	// MessageID is the header webhook-id, which retries and replays repeat.
	MessageID string            `json:"message_id"`
	Type      string            `json:"type"`
	Status    DeliveryStatus    `json:"status"`
	Payload   json.RawMessage   `json:"payload"`
	Attempts  []DeliveryAttempt `json:"attempts"`
	// NextAttemptAt is nil unless the delivery is pending.
	NextAttemptAt *time.Time `json:"next_attempt_at"`
	CreatedAt     time.Time  `json:"created_at"`
}

// DeliveryAttempt has the receiver's HTTP status, or else an Error.
type DeliveryAttempt struct {
	At           time.Time `json:"at"`
	Milliseconds int64     `json:"duration_ms"`
	Status       int       `json:"status,omitempty"`
	Error        string    `json:"error,omitempty"`
}

func webhookPath(id int64) string { return "/webhooks/" + decimal(id) }

// CreateWebhook makes a webhook, and returns the only copy of its secret.
func (c *Client) CreateWebhook(ctx context.Context, w NewWebhook) (_ Webhook, err error) {
	if w.Space, err = c.plainRef(ctx, w.Space); err != nil {
		return Webhook{}, err
	}
	return fetch[Webhook](ctx, c, create("/webhooks", w))
}

// Webhooks lists a space's webhooks. Without a space it lists all for an administrator, and otherwise those of the
// key's space.
func (c *Client) Webhooks(space SpaceRef) List[Webhook] {
	return listInSpace[Webhook](c, "/webhooks", space, nil)
}

// Webhook describes a webhook, without its secret.
func (c *Client) Webhook(ctx context.Context, id int64) (Webhook, error) {
	return fetch[Webhook](ctx, c, get(webhookPath(id), nil))
}

// EditWebhook changes, pauses or resumes a webhook.
func (c *Client) EditWebhook(ctx context.Context, id int64, patch WebhookPatch) (Webhook, error) {
	return fetch[Webhook](ctx, c, request{method: http.MethodPatch, path: webhookPath(id), body: patch})
}

// RotateWebhookSecret gives a webhook a new secret, and returns the only copy of it. Older secrets sign too until the
// grace is over, which is rounded up to seconds and is at most 30 days. A grace of 0 ends them at once.
func (c *Client) RotateWebhookSecret(ctx context.Context, id int64, grace time.Duration) (Webhook, error) {
	body := map[string]int64{"grace_seconds": int64(math.Ceil(grace.Seconds()))}
	return fetch[Webhook](ctx, c, create(webhookPath(id)+"/secret", body))
}

// DeleteWebhook removes a webhook with its queue and its log.
func (c *Client) DeleteWebhook(ctx context.Context, id int64) error {
	return c.perform(ctx, request{method: http.MethodDelete, path: webhookPath(id)})
}

// Deliveries lists a webhook's deliveries, newest first. An empty status means any.
func (c *Client) Deliveries(webhookID int64, status DeliveryStatus) List[Delivery] {
	return listOf[Delivery](c, get(webhookPath(webhookID)+"/deliveries", parameters(map[string]string{"status": string(status)})))
}

// TestWebhook queues an event of the type webhook.test.
func (c *Client) TestWebhook(ctx context.Context, id int64) (Delivery, error) {
	return fetch[Delivery](ctx, c, create(webhookPath(id)+"/deliveries", nil))
}

// ReplayDelivery queues a delivery's message again, and returns the new delivery.
func (c *Client) ReplayDelivery(ctx context.Context, webhookID, deliveryID int64) (Delivery, error) {
	return fetch[Delivery](ctx, c, create(webhookPath(webhookID)+"/deliveries/"+decimal(deliveryID)+"/replay", nil))
}
