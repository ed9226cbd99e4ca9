package store

import (
	"slices"
	"strings"
)

func eventTables() []tableSchema {
	names := strings.Fields
	return []tableSchema{
		{
			name: "audit_log", primaryKey: names("shelf clock lane"),
			columns: slices.Concat(numbers("shelf", "clock", "lane"), longTexts("runs")),
			indexes: []index{{name: "audit_log_by_age", columns: names("clock lane")}},
		},
		{
			name: "webhooks", primaryKey: names("id"),
			columns: slices.Concat(numbers("id", "space_id", "due_at", "created_at", "updated_at"), longTexts("settings", "queue")),
			indexes: []index{
				{name: "webhooks_by_space", columns: names("space_id id")},
				{name: "webhooks_by_due", columns: names("due_at")},
			},
		},
		{name: "webhook_counts", primaryKey: names("space_id"), columns: numbers("space_id", "webhooks")},
		{
			name: "webhook_outbox", primaryKey: names("clock lane"), wide: true,
			columns: slices.Concat(numbers("clock", "lane"), longTexts("events")),
		},
		{
			name: "webhook_deliveries", primaryKey: names("webhook_id number"), wide: true,
			columns: slices.Concat(numbers("webhook_id", "number", "created_at", "due_at"),
				keyTexts(64, "state", "message_id", "type"), longTexts("attempts", "payload")),
			indexes: []index{{name: "webhook_deliveries_by_due", columns: names("webhook_id due_at number")}},
		},
	}
}
