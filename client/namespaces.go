package client

import (
	"context"
	"time"
)

// Folding says when two names are the same.
type Folding string

const (
	// FoldingExact compares bytes.
	FoldingExact Folding = "exact"
	// FoldingHandle ignores case, width and Unicode composition.
	FoldingHandle Folding = "handle"
)

// IDSource says who chooses the IDs of a namespace.
type IDSource string

// The sources of IDs.
const (
	IDSourceCaller    IDSource = "caller"
	IDSourceGenerated IDSource = "generated"
)

// Namespace holds names.
type Namespace struct {
	Name    string  `json:"name"`
	Folding Folding `json:"folding"`
	// IDSource is empty until the first claim settles it.
	IDSource  IDSource  `json:"ids"`
	CreatedAt time.Time `json:"created_at"`
	// HomeRegion grants all its claims. It is nil for none.
	HomeRegion *int64 `json:"home_region"`
}

// NewNamespace describes a namespace to create.
type NewNamespace struct {
	Name string `json:"name"`
	// Folding is [FoldingExact] if it is empty.
	Folding Folding `json:"folding,omitempty"`
	// HomeRegion is 0 for none. Only an administrator names one.
	HomeRegion int64 `json:"home_region,omitempty"`
}

// CreateNamespace makes a namespace. One that is used without this has [FoldingExact].
func (c *Client) CreateNamespace(ctx context.Context, namespace NewNamespace) (Namespace, error) {
	return fetch[Namespace](ctx, c, create("/namespaces", namespace))
}

// Namespaces lists those that the key may use, by name.
func (c *Client) Namespaces() List[Namespace] { return listOf[Namespace](c, get("/namespaces", nil)) }
