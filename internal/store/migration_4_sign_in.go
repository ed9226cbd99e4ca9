package store

import (
	"slices"
	"strings"
)

func signInTables() []tableSchema {
	names := strings.Fields
	return []tableSchema{
		{
			name: "credentials", primaryKey: names("account_id"),
			columns: slices.Concat(numbers("account_id", "generation", "updated_at"), longTexts("password_hash", "email", "two_step")),
		},
		{name: "sign_in_emails", primaryKey: names("email"), columns: slices.Concat(keyTexts(254, "email"), numbers("account_id"))},
		{
			name: "sessions", primaryKey: names("hash"),
			columns: slices.Concat(keyTexts(64, "hash"), numbers("account_id", "generation", "pending", "created_at", "expires_at"), longTexts("browser")),
			indexes: []index{
				{name: "sessions_by_account", columns: names("account_id created_at")},
				{name: "sessions_by_expiry", columns: names("expires_at")},
			},
		},
		{
			name: "one_time_links", primaryKey: names("hash"),
			columns: slices.Concat(keyTexts(64, "hash", "purpose", "role"), numbers("id", "account_id", "generation", "space_id", "creator",
				"mailed", "clears_two_step", "by_administrator", "created_at", "expires_at"), longTexts("email")),
			indexes: []index{
				{name: "one_time_links_by_id", columns: names("id")},
				{name: "one_time_links_by_space", columns: names("space_id id")},
				{name: "one_time_links_by_expiry", columns: names("expires_at")},
			},
		},
	}
}
