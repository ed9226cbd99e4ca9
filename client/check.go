package client

import (
	"context"
	"net/http"
)

// CheckOptions are those of [Client.Check].
type CheckOptions struct {
	// DryRun repairs nothing.
	DryRun bool
	// LowerCounters also lowers the counters that are higher than the warehouse accounts for.
	LowerCounters bool
}

// CheckReport tells of a check. All is whole if nothing is Remaining.
type CheckReport struct {
	DryRun    bool  `json:"dry_run"`
	Repaired  int64 `json:"repaired"`
	Remaining int64 `json:"remaining"`
	// Noted counts the differences that a healthy installation may have.
	Noted int64 `json:"noted"`
	// Unlisted are counted above, but left out of Findings, which has the first 50 of each kind.
	Unlisted int64          `json:"unlisted"`
	Parts    []CheckPart    `json:"parts"`
	Findings []CheckFinding `json:"findings"`
}

// CheckPart counts the rows, counters or files that one part of a check has looked at.
type CheckPart struct {
	Name     string `json:"name"`
	Examined int64  `json:"examined"`
}

// CheckFinding is one thing that was not as it should be.
type CheckFinding struct {
	// Outcome is "repaired", "repairable", "damaged" or "noted".
	Outcome string `json:"outcome"`
	// Code is stable, like that of a [Problem].
	Code    string `json:"code"`
	Subject string `json:"subject"`
	Detail  string `json:"detail"`
}

// Check verifies what the server has stored, and repairs what can be derived. It needs an administrator's key. Only ctx
// limits its time. progress may be nil.
func (c *Client) Check(ctx context.Context, o CheckOptions, progress func(float64)) (CheckReport, error) {
	query := parameters(map[string]string{"dry_run": ifTrue(o.DryRun), "lower_counters": ifTrue(o.LowerCounters)})
	return watch[CheckReport](ctx, c, request{method: http.MethodPost, path: "/check", query: query}, Watcher{Progress: progress})
}
