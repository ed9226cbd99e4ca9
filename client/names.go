package client

import (
	"context"
	"net/http"
	"net/url"
	"time"
)

// Name is an exclusive binding in a namespace: a name of one type has one ID, and an ID has one name.
type Name struct {
	ID int64 `json:"id"`
	// Name is the text as it was claimed.
	Name      string    `json:"name"`
	Type      string    `json:"type"`
	CreatedAt time.Time `json:"created_at"`
	// Provisional is true while another region may turn out to have granted the name first.
	Provisional bool `json:"provisional"`
}

// NewName describes a name to claim. Only Name is needed.
type NewName struct {
	Name string `json:"name"`
	// Type is any word. The same text of two types is two names.
	Type string `json:"type,omitempty"`
	// ID is generated if it is absent. A namespace takes either its callers' IDs or its own.
	ID Optional[int64] `json:"id,omitzero"`
}

// NamePatch gives an ID another name.
type NamePatch struct {
	Name string `json:"name"`
	// Type is kept if it is absent.
	Type Optional[string] `json:"type,omitzero"`
}

// NameRef identifies a name in a namespace by [NameID] or [NameText].
type NameRef struct {
	id             Optional[int64]
	nameType, text string
}

// NameID identifies a name by its ID.
func NameID(id int64) NameRef { return NameRef{id: Set(id)} }

// NameText identifies a name by its type, which may be empty, and its text.
func NameText(nameType, text string) NameRef { return NameRef{nameType: nameType, text: text} }

func (r NameRef) query() url.Values {
	if r.id.present {
		return url.Values{"id": {decimal(r.id.value)}}
	}
	return parameters(map[string]string{"name": r.text, "type": r.nameType})
}

func nameRequest(method, namespace string, query url.Values, body any) request {
	escaped, err := segment("namespace", namespace)
	return request{method: method, path: "/names/" + escaped, query: query, body: body, invalid: err}
}

// ClaimName binds a free name. A taken name or ID is a [*Problem] with status 409.
func (c *Client) ClaimName(ctx context.Context, namespace string, name NewName) (Name, error) {
	r := nameRequest(http.MethodPost, namespace, nil, name)
	r.keying = alwaysKeyed
	return fetch[Name](ctx, c, r)
}

// EnsureName returns the binding that the name has, whatever its ID, or else claims it. After a retry, created is
// false even if the attempt whose answer was lost made the claim.
func (c *Client) EnsureName(ctx context.Context, namespace string, newName NewName) (name Name, created bool, err error) {
	return ensure[Name](ctx, c, nameRequest(http.MethodPut, namespace, nil, newName))
}

// Name returns one binding. An unknown one is a [*Problem] with status 404.
func (c *Client) Name(ctx context.Context, namespace string, ref NameRef) (Name, error) {
	return fetch[Name](ctx, c, nameRequest(http.MethodGet, namespace, ref.query(), nil))
}

// RenameName gives the ID another name in one step. The old name is free at once.
func (c *Client) RenameName(ctx context.Context, namespace string, id int64, patch NamePatch) (Name, error) {
	return fetch[Name](ctx, c, nameRequest(http.MethodPatch, namespace, NameID(id).query(), patch))
}

// ReleaseName frees the name. Its ID is never used again.
func (c *Client) ReleaseName(ctx context.Context, namespace string, ref NameRef) error {
	return c.perform(ctx, nameRequest(http.MethodDelete, namespace, ref.query(), nil))
}

type nameLookup struct {
	IDs   []int64  `json:"ids,omitempty"`
	Names []string `json:"names,omitempty"`
	Type  string   `json:"type,omitempty"`
}

func (l nameLookup) request(namespace string) request {
	r := nameRequest(http.MethodPost, namespace, nil, l)
	r.path = "/bulk" + r.path + "/lookup"
	return r
}

// NamesByID finds up to [MaxBulk] IDs. The results are in the same order, with nil where there is none.
func (c *Client) NamesByID(ctx context.Context, namespace string, ids []int64) ([]*Name, error) {
	return fetchItems[*Name](ctx, c, nameLookup{IDs: ids}.request(namespace), len(ids))
}

// NamesByText is like [Client.NamesByID], for names of one type.
func (c *Client) NamesByText(ctx context.Context, namespace, nameType string, texts []string) ([]*Name, error) {
	return fetchItems[*Name](ctx, c, nameLookup{Names: texts, Type: nameType}.request(namespace), len(texts))
}
