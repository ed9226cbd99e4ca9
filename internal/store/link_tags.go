package store

import (
	"context"
	"database/sql"
	"strings"
)

// Tags leaps through the index from one tag to the next, since DISTINCT would read a row for each tagged link.
func (s *Store) Tags(ctx context.Context, spaceID int64, prefix, after string, limit int) (tags []string, err error) {
	const rowsPerLeap = 16
	beyond := ">"
	if after < prefix {
		beyond, after = ">=", prefix
	}
	for more := true; more && len(tags) < limit; beyond = ">" {
		read := 0
		query := "SELECT tag FROM link_tags WHERE space_id = ? AND tag " + beyond + " ? ORDER BY tag LIMIT ?"
		err := s.read(ctx, query, []any{spaceID, after, rowsPerLeap}, func(rows *sql.Rows) error {
			err := rows.Scan(&after)
			if read++; strings.HasPrefix(after, prefix) && (len(tags) == 0 || tags[len(tags)-1] != after) {
				tags = append(tags, after)
			}
			return err
		})
		if err != nil {
			return nil, err
		}
		more = read == rowsPerLeap && strings.HasPrefix(after, prefix)
	}
	return tags[:min(len(tags), limit)], nil
}
