package store

import (
	"slices"
	"strings"
)

func reviewTables() []tableSchema {
	names := strings.Fields
	return []tableSchema{
		{
			name: "review_items", primaryKey: names("link_id"), wide: true,
			columns: slices.Concat(numbers("link_id", "space_id", "account_id", "is_open", "opened_at", "ask_at"), longTexts("details")),
			indexes: []index{
				{name: "review_items_by_age", columns: names("opened_at link_id")},
				{name: "review_items_open", columns: names("is_open opened_at link_id")},
				{name: "review_items_by_space", columns: names("space_id opened_at link_id")},
				{name: "review_items_by_account", columns: names("account_id opened_at link_id")},
				{name: "review_items_due", columns: names("ask_at")},
			},
		},
		{name: "review_ledger", primaryKey: names("id"), columns: numbers("id", "last_verdict")},
		{
			name: "review_verdicts", primaryKey: names("id"), wide: true,
			columns: slices.Concat(numbers("id", "link_id", "space_id", "account_id", "actor", "created_at", "undone_by", "undone_at"),
				keyTexts(32, "kind"), longTexts("note", "earlier")),
			indexes: []index{
				{name: "review_verdicts_by_link", columns: names("link_id id")},
				{name: "review_verdicts_by_space", columns: names("space_id id")},
				{name: "review_verdicts_by_account", columns: names("account_id id")},
			},
		},
		{name: "account_bans", primaryKey: names("account_id"), columns: numbers("account_id", "turns")},
	}
}
