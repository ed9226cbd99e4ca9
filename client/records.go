package client

import (
	"context"
	"io"
)

// RecordsSummary counts the lines of a file of records. In a dry run it says what would happen.
type RecordsSummary struct {
	DryRun bool  `json:"dry_run"`
	Added  int64 `json:"added"`
	// Present were there already. Changed were too, but differ from their lines, and are left as they are.
	Present int64 `json:"present"`
	Changed int64 `json:"changed"`
	Refused int64 `json:"refused"`
}

// ExportRecords streams all sequences, names, accounts, identities, spaces and members as JSON Lines. It needs an
// administrator's key. The caller closes the reader, which fails if the answer is cut short.
func (c *Client) ExportRecords(ctx context.Context) (io.ReadCloser, error) {
	return c.openStream(ctx, get("/records", nil), linesType)
}

// ImportRecords adds the records that the server lacks, with their IDs. It needs an administrator's key.
// A refused line goes to the watcher, and does not stop the others.
func (c *Client) ImportRecords(ctx context.Context, file io.Reader, dryRun bool, w Watcher) (RecordsSummary, error) {
	query := parameters(map[string]string{"dry_run": ifTrue(dryRun)})
	return watch[RecordsSummary](ctx, c, upload("/records", query, file), w)
}
