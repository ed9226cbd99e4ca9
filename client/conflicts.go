package client

import (
	"context"
	"net/http"
	"time"
)

// ConflictKind says what two regions disagreed about.
type ConflictKind string

// The kinds of conflict.
const (
	ConflictCode      ConflictKind = "code"
	ConflictHandle    ConflictKind = "handle"
	ConflictUsername  ConflictKind = "username"
	ConflictName      ConflictKind = "name"
	ConflictNamespace ConflictKind = "namespace"
	ConflictDomain    ConflictKind = "domain"
	ConflictIdentity  ConflictKind = "identity"
	ConflictEmail     ConflictKind = "email"
	// ConflictOwner is a departure that was undone, since the space's other owners had left in other regions.
	ConflictOwner ConflictKind = "owner"
)

// Conflict is something that a region granted and had to take back.
type Conflict struct {
	ID   int64        `json:"id"`
	Kind ConflictKind `json:"kind"`
	// Subject is the ID of the link, space, account, name, namespace or domain that lost.
	Subject int64  `json:"subject"`
	Space   *int64 `json:"space"`
	Account *int64 `json:"account"`
	// Domain is a host, and Namespace a name. Either may be empty.
	Domain    string `json:"domain"`
	Namespace string `json:"namespace"`
	// Wanted is what was lost, and Given what stands in for it, if anything. For an identity, they are the provider
	// and the ID of the account that has it now.
	Wanted string `json:"wanted"`
	Given  string `json:"given"`
	// Region is the one that had granted it.
	Region      int64      `json:"region"`
	CreatedAt   time.Time  `json:"created_at"`
	DismissedAt *time.Time `json:"dismissed_at"`
}

// ConflictQuery selects the conflicts of a space or of an account. With neither it selects all for an administrator,
// and otherwise those of the key's space and account.
type ConflictQuery struct {
	Space         SpaceRef
	Account       int64
	WithDismissed bool
}

// Conflicts lists the newest first.
func (c *Client) Conflicts(q ConflictQuery) List[Conflict] {
	filters := map[string]string{"with_dismissed": ifTrue(q.WithDismissed)}
	if q.Account != 0 {
		filters["account"] = decimal(q.Account)
	}
	return listInSpace[Conflict](c, "/conflicts", q.Space, filters)
}

// DismissConflict takes a conflict off everyone's list, in every region.
func (c *Client) DismissConflict(ctx context.Context, id int64) (Conflict, error) {
	return fetch[Conflict](ctx, c, request{method: http.MethodPost, path: "/conflicts/" + decimal(id) + "/dismiss"})
}
