package client

import (
	"context"
	"io"
	"time"
)

// JSONLines is a format of [Client.Export] and [Client.ExportAudit], which also write [CSV].
const JSONLines ExportFormat = "jsonl"

// AuditEntry says who changed what. An ID is nil where there is none.
type AuditEntry struct {
	ID string    `json:"id"`
	At time.Time `json:"at"`
	// Actor is the account that asked, or nil for Jaunt itself.
	Actor *int64 `json:"actor"`
	// Kind is such as "link.edited", and Subject the ID of the thing that it names.
	Kind    string `json:"kind"`
	Subject *int64 `json:"subject"`
	// Name is a link's code now, or the name that a domain, sequence, namespace or blocklist entry had.
	Name  string `json:"name"`
	Space *int64 `json:"space"`
	// Account is one that the change concerns, such as the member who joined.
	Account *int64   `json:"account"`
	Fields  []string `json:"fields"`
}

// AuditQuery selects entries. Its zero value selects all for an administrator, and otherwise those of the key's space.
type AuditQuery struct {
	Space SpaceRef
	// Actor is an account's ID, or points to 0 for Jaunt itself.
	Actor *int64
	// Kind is such as "link.edited" or "link.*".
	Kind    string
	Subject int64
	// From and To are RFC 3339 times, or dates in Zone, which is UTC by default. A time in To is left out, and a date included.
	From, To, Zone string
}

func (q AuditQuery) filters() map[string]string {
	filters := map[string]string{"kind": q.Kind, "from": q.From, "to": q.To, "tz": q.Zone}
	if q.Actor != nil {
		filters["actor"] = decimal(*q.Actor)
	}
	if q.Subject != 0 {
		filters["subject"] = decimal(q.Subject)
	}
	return filters
}

// Audit lists the audit log, newest first.
func (c *Client) Audit(q AuditQuery) List[AuditEntry] {
	return listInSpace[AuditEntry](c, "/audit", q.Space, q.filters())
}

// ExportAudit writes a file as it arrives. Only ctx limits its time, and it is not retried. After an error, what was
// written is incomplete.
func (c *Client) ExportAudit(ctx context.Context, w io.Writer, q AuditQuery, format ExportFormat) error {
	space, err := c.plainRef(ctx, q.Space)
	if err != nil {
		return err
	}
	filters := q.filters()
	filters["space"], filters["format"] = space.parameter(), string(format)
	return c.download(ctx, w, get("/audit/export", parameters(filters)))
}
