package api

import (
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/optional"
	"github.com/jaunt/jaunt/internal/webhook"
)

type WebhookPatch struct {
	URL         nullable[string] `json:"url,omitzero" doc:"Where events are posted. A new webhook needs it."`
	Events      bounded[string]  `json:"events,omitzero" doc:"Kinds such as link.created, or link.*, space.*, member.*, domain.*, click.* and blocklist.*. A new webhook needs one."`
	Description nullable[string] `json:"description,omitzero" doc:"Up to 255 characters."`
	Paused      nullable[bool]   `json:"paused,omitzero" doc:"Events wait while it is true. False also revives a disabled webhook."`
}

func (p *WebhookPatch) fields() webhook.Fields {
	return webhook.Fields{
		URL: p.URL.orZero(), Description: p.Description.orZero(), Paused: p.Paused.orZero(),
		Events: optional.Value[webhook.Patterns]{Given: p.Events != nil, Value: webhook.Patterns(p.Events)},
	}
}

type NewWebhook struct {
	WebhookPatch
	Space     spaceInput `json:"space,omitzero" doc:"By default, the key's space."`
	AllSpaces bool       `json:"all_spaces,omitzero" doc:"Hears of the whole installation. For administrators."`
}

type Webhook struct {
	ID             int64      `json:"id"`
	Secret         string     `json:"secret,omitzero" doc:"Signs the deliveries. It is shown only when it is made."`
	OldSecretUntil *time.Time `json:"old_secret_until" doc:"Until when a replaced secret signs too. Null if none does."`
	Space          *int64     `json:"space" doc:"Null for all spaces."`
	URL            string     `json:"url"`
	Events         []string   `json:"events" nullable:"false"`
	Description    string     `json:"description"`
	Status         string     `json:"status" doc:"active, paused, or disabled if its receiver kept failing."`
	Pending        int64      `json:"pending" doc:"Deliveries that wait."`
	Dropped        int64      `json:"dropped" doc:"Events and clicks for which there was no room."`
	FailingSince   *time.Time `json:"failing_since" doc:"The first failure since the last success."`
	CreatedAt      time.Time  `json:"created_at"`
	UpdatedAt      time.Time  `json:"updated_at"`
}

func webhookOf(w *webhook.Webhook) Webhook {
	return Webhook{
		ID: w.ID, Space: orNull(w.SpaceID), URL: w.URL, Events: w.Events, Description: w.Description, Status: string(w.Status),
		Pending: w.Queue.Pending, Dropped: w.Queue.Dropped, FailingSince: timeOrNull(w.Queue.FailingSince),
		OldSecretUntil: timeOrNull(w.GraceEnd(time.Now())), CreatedAt: w.CreatedAt, UpdatedAt: w.UpdatedAt,
	}
}

func webhookWithSecret(w *webhook.Webhook) Webhook {
	answer := webhookOf(w)
	answer.Secret = w.WrittenSecret()
	return answer
}

type SecretRotation struct {
	GraceSeconds *int64 `json:"grace_seconds,omitzero" doc:"How long older secrets sign too. By default a day, and at most 30."`
}

type Delivery struct {
	ID            int64             `json:"id" doc:"Counts from 1 for each webhook."`
	MessageID     string            `json:"message_id" doc:"The header webhook-id, which retries and replays repeat."`
	Type          string            `json:"type"`
	Status        string            `json:"status" doc:"pending, delivered or failed."`
	Payload       eventPayload      `json:"payload"`
	Attempts      []DeliveryAttempt `json:"attempts" nullable:"false"`
	NextAttemptAt *time.Time        `json:"next_attempt_at" doc:"At the earliest. Null unless it is pending."`
	CreatedAt     time.Time         `json:"created_at"`
}

type DeliveryAttempt struct {
	At           time.Time `json:"at"`
	Milliseconds int64     `json:"duration_ms"`
	Status       int       `json:"status,omitzero" doc:"The receiver's HTTP status."`
	Error        string    `json:"error,omitzero" doc:"Why there was no answer."`
}

// eventPayload is JSON that is passed on as it is.
type eventPayload string

func (p eventPayload) MarshalJSONTo(e *jsontext.Encoder) error {
	return e.WriteValue(jsontext.Value(p))
}

func (eventPayload) Schema(huma.Registry) *huma.Schema { return &huma.Schema{Type: huma.TypeObject} }

func deliveryOf(d *webhook.Delivery) Delivery {
	return Delivery{
		ID: d.Number, MessageID: d.Message.ID, Type: d.Message.Type, Status: string(d.State), Payload: eventPayload(d.Message.Payload),
		Attempts:      each(d.Attempts, func(a *webhook.Attempt) DeliveryAttempt { return DeliveryAttempt(*a) }),
		NextAttemptAt: timeOrNull(d.DueAt), CreatedAt: d.CreatedAt,
	}
}

type webhookQuery struct {
	Space string `query:"space" doc:"A space's ID or handle. Without it, an administrator lists all webhooks, and others those of the key's space."`
	Paging
}

type WebhookAddress struct {
	ID int64 `path:"id" example:"1"`
}

type deliveryQuery struct {
	WebhookAddress
	Status string `query:"status" doc:"pending, delivered or failed."`
	Paging
}

type deliveryAddress struct {
	WebhookAddress
	Delivery int64 `path:"delivery" example:"1"`
}

const webhooksTag = "Webhooks"

func (a *API) routeWebhooks() {
	routeBody(a, operation{
		route: "POST /webhooks", id: "createWebhook", tag: webhooksTag, summary: "Make a webhook", status: http.StatusCreated,
		description: "For a space's owners. Deliveries are signed as Standard Webhooks specifies.",
		// It is paused, so that trying the example calls nobody.
		example: `{"url": "https://example.com/hooks", "events": ["link.*", "click.batch"], "paused": true}`,
	}, func(c *call, _ *none, body *NewWebhook) (Webhook, error) {
		created, err := a.Webhooks.Create(c, c.caller, access.SpaceRef(body.Space), body.AllSpaces, body.fields())
		return webhookWithSecret(&created), err
	})
	route(a, operation{route: "GET /webhooks", id: "listWebhooks", tag: webhooksTag, summary: "List webhooks"},
		func(c *call, q *webhookQuery) (Page[Webhook], error) {
			found, err := a.Webhooks.List(c, c.caller, spaceRef(q.Space), q.request())
			return pageOf(found, webhookOf), err
		})
	route(a, operation{route: "GET /webhooks/{id}", id: "getWebhook", tag: webhooksTag, summary: "Get a webhook"},
		func(c *call, at *WebhookAddress) (Webhook, error) {
			found, err := a.Webhooks.Get(c, c.caller, at.ID)
			return webhookOf(&found), err
		})
	routeBody(a, operation{
		route: "PATCH /webhooks/{id}", id: "editWebhook", tag: webhooksTag, summary: "Edit, pause or resume a webhook",
		example: `{"events": ["link.created", "link.deleted"], "paused": true}`,
	}, func(c *call, at *WebhookAddress, body *WebhookPatch) (Webhook, error) {
		edited, err := a.Webhooks.Edit(c, c.caller, at.ID, body.fields())
		return webhookOf(&edited), err
	})
	route(a, operation{
		route: "DELETE /webhooks/{id}", id: "deleteWebhook", tag: webhooksTag, summary: "Delete a webhook and its deliveries",
		status: http.StatusNoContent,
	}, func(c *call, at *WebhookAddress) (none, error) { return none{}, a.Webhooks.Delete(c, c.caller, at.ID) })
	routeBody(a, operation{
		route: "POST /webhooks/{id}/secret", id: "rotateWebhookSecret", tag: webhooksTag, summary: "Replace a webhook's secret",
		description: "The answer has the new secret. During the grace, each call has a signature for the old one too.",
		example:     `{"grace_seconds": 3600}`,
	}, func(c *call, at *WebhookAddress, body *SecretRotation) (Webhook, error) {
		rotated, err := a.Webhooks.RotateSecret(c, c.caller, at.ID, body.GraceSeconds)
		return webhookWithSecret(&rotated), err
	})
	a.routeDeliveries()
}

func (a *API) routeDeliveries() {
	route(a, operation{
		route: "GET /webhooks/{id}/deliveries", id: "listDeliveries", tag: webhooksTag, summary: "List deliveries, newest first",
		description: "All that are pending, and the last 1,000 that are finished.",
	}, func(c *call, q *deliveryQuery) (Page[Delivery], error) {
		found, err := a.Webhooks.Deliveries(c, c.caller, q.ID, webhook.State(q.Status), q.request())
		return pageOf(found, deliveryOf), err
	})
	route(a, operation{
		route: "POST /webhooks/{id}/deliveries", id: "testWebhook", tag: webhooksTag, summary: "Send a test event", status: http.StatusCreated,
		description: "Its type is webhook.test. It joins the queue like any other event.",
	}, func(c *call, at *WebhookAddress) (Delivery, error) {
		queued, err := a.Webhooks.Test(c, c.caller, at.ID)
		return deliveryOf(&queued), err
	})
	route(a, operation{
		route: "POST /webhooks/{id}/deliveries/{delivery}/replay", id: "replayDelivery", tag: webhooksTag, summary: "Send a delivery again",
		status: http.StatusCreated, description: "The answer is a new delivery, with the same payload and webhook-id.",
	}, func(c *call, at *deliveryAddress) (Delivery, error) {
		queued, err := a.Webhooks.Replay(c, c.caller, at.ID, at.Delivery)
		return deliveryOf(&queued), err
	})
}
