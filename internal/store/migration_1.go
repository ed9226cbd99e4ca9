package store

import (
	"slices"
	"strings"
)

func firstTables() []tableSchema {
	names := strings.Fields
	return []tableSchema{
		{name: "settings", primaryKey: names("name"), columns: slices.Concat(keyTexts(64, "name"), longTexts("value"))},
		{
			name: "lanes", primaryKey: names("id"),
			columns: numbers("id", "head", "commits", "clock", "written_at"),
		},
		{
			name: "changes", primaryKey: names("lane last_number"), wide: true,
			columns: slices.Concat(numbers("lane", "last_number", "last_clock", "region"), longTexts("body")),
		},
		{
			name: "receipts", primaryKey: names("id"), wide: true,
			columns: slices.Concat(keyTexts(32, "id"), numbers("created_at"), []column{{name: "sealed", kind: binary}}),
			indexes: []index{{name: "receipts_by_age", columns: names("created_at")}},
		},
		{
			name: "sequences", primaryKey: names("name"),
			columns: slices.Concat(keyTexts(128, "name"), numbers("start_id", "step", "next_id", "created_at"),
				longTexts("returned")),
		},
		{
			name: "accounts", primaryKey: names("id"),
			columns: slices.Concat(numbers("id", "created_at", "updated_at"), keyTexts(256, "username", "role")),
		},
		{
			name: "identities", primaryKey: names("provider subject"),
			columns: slices.Concat(keyTexts(255, "provider", "subject"), numbers("account_id", "created_at")),
			indexes: []index{{name: "identities_by_account", columns: names("account_id provider subject")}},
		},
		{
			name: "api_keys", primaryKey: names("hash"),
			columns: slices.Concat(keyTexts(64, "hash", "kind", "role"),
				numbers("id", "account_id", "space_id", "created_at", "expires_at", "revoked_at"), longTexts("name", "scope")),
			indexes: []index{
				{name: "api_keys_by_id", columns: names("id")},
				{name: "api_keys_by_account", columns: names("account_id id")},
				{name: "api_keys_by_space", columns: names("space_id id")},
			},
		},
		{
			name: "namespaces", primaryKey: names("name"),
			columns: slices.Concat(keyTexts(128, "name", "folding", "id_source"), numbers("id", "created_at")),
		},
		{
			name: "names", primaryKey: names("namespace_id type folded"),
			columns: slices.Concat(numbers("namespace_id"), keyTexts(64, "type"), keyTexts(1024, "folded"),
				numbers("id", "created_at"), longTexts("spelling")),
		},
		{
			name: "name_ids", primaryKey: names("namespace_id id"),
			columns: slices.Concat(numbers("namespace_id", "id", "created_at", "released_at"), longTexts("type", "folded", "spelling")),
		},
		{
			name: "spaces", primaryKey: names("id"),
			columns: slices.Concat(
				numbers("id", "creator", "flags", "is_public", "by_service", "created_at", "updated_at", "reclaimed_at"),
				keyTexts(64, "handle_type", "type"), longTexts("handle", "owners", "name", "description", "attributes")),
		},
		{
			name: "members", primaryKey: names("account_id space_id"),
			columns: slices.Concat(numbers("account_id", "space_id", "created_at"), keyTexts(64, "role")),
			indexes: []index{{name: "members_by_space", columns: names("space_id account_id"), only: "role <> 'owner'"}},
		},
		{name: "space_standings", primaryKey: names("space_id"), columns: numbers("space_id", "ban_turns", "reclaimed")},
		{
			name: "domains", primaryKey: names("host"),
			columns: slices.Concat(keyTexts(300, "host"), numbers("id", "created_at")),
		},
		{
			name: "links", primaryKey: names("id"),
			columns: slices.Concat(
				numbers("id", "space_id", "domain_id", "creator", "flags", "created_at", "updated_at", "expires_at", "deleted_at"),
				keyTexts(1024, "code", "external_id"), longTexts("source", "url", "title", "details")),
			indexes: []index{
				{name: "links_by_age", columns: names("space_id created_at id")},
				{name: "links_by_external_id", columns: names("space_id external_id created_at id"), only: "external_id <> ''"},
			},
		},
		{
			name: "codes", primaryKey: names("domain_id folded_code code"),
			columns: slices.Concat(numbers("domain_id"), keyTexts(1024, "folded_code", "code"),
				numbers("link_id", "space_id", "custom")),
		},
		{
			name: "link_tags", primaryKey: names("space_id tag created_at link_id"),
			columns: slices.Concat(numbers("space_id"), keyTexts(512, "tag"), numbers("created_at", "link_id")),
		},
		{name: "link_digests", primaryKey: names("digest link_id"), columns: numbers("digest", "link_id")},
		{name: "reuse_claims", primaryKey: names("digest"), columns: numbers("digest", "link_id")},
		{name: "link_counts", primaryKey: names("link_id"), columns: numbers("link_id", "clicks", "bots", "last_at")},
		{
			name: "journal_positions", primaryKey: names("journal"),
			columns: slices.Concat(keyTexts(64, "journal"), numbers("counted_to")),
		},
	}
}
