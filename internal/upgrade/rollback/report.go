// Package rollback describes the outcome of a rollback, for callers that link no engine.
package rollback

import "time"

// Report says what going back to the copy from before an upgrade loses.
type Report struct {
	CopiedAt time.Time `json:"copied_at"`
	// Records is empty if those are on a database server.
	Records []Loss `json:"records"`
	// CustomCodes were claimed since the copy, and are free again.
	CustomCodes int64 `json:"custom_codes"`
	// Clicks were made since the copy. It is nil if they are not in the folder, or cannot be read.
	Clicks *int64 `json:"clicks"`
	// Aside is the folder of the newer files. It is empty in a dry run.
	Aside string `json:"aside,omitempty"`
}

type Loss struct {
	Kind  string `json:"kind"`
	Added int64  `json:"added"`
	// Changed counts removed records too.
	Changed int64 `json:"changed"`
}
