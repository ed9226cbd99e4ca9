package store

import (
	"slices"
	"strings"
)

// The table stays small, so it needs no index.
func yourlsTables() []tableSchema {
	return []tableSchema{{
		name: "yourls_tokens", primaryKey: strings.Fields("fingerprint"),
		columns: slices.Concat(keyTexts(64, "fingerprint", "key_hash"),
			numbers("id", "key_id", "account_id", "space_id", "owns_key", "created_at"), longTexts("sealed", "name")),
	}}
}
