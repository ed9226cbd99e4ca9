package client

import (
	"context"
	"encoding/json"
	"net/http"
	"time"
)

// The flags that only an administrator changes. The others, "bit16" to "bit63", are for applications.
const (
	FlagBanned         = "banned"
	FlagAvatarVerified = "avatar_verified"
)

// Space owns links, keys and statistics.
type Space struct {
	ID         int64      `json:"id"`
	Handle     string     `json:"handle"`
	HandleType HandleType `json:"handle_type"`
	// Type is any word, such as "team".
	Type        string   `json:"type"`
	Name        string   `json:"name"`
	Description string   `json:"description"`
	Flags       []string `json:"flags"`
	// Attributes is a JSON object, whose numbers have every digit that they were given.
	Attributes json.RawMessage `json:"attributes"`
	// Public says that the space may be shown to the public.
	Public bool `json:"public"`
	// Creator is the account that owned the space first, and Owners are those that do now.
	Creator   int64     `json:"creator"`
	Owners    []int64   `json:"owners"`
	CreatedAt time.Time `json:"created_at"`
	UpdatedAt time.Time `json:"updated_at"`
	// Provisional is true while another region may turn out to have granted the handle first.
	Provisional bool `json:"provisional"`
}

// Ref returns what identifies the space in later calls, whatever becomes of its handle.
func (s Space) Ref() SpaceRef { return SpaceID(s.ID) }

// NewSpace describes a space to create. Only Handle is needed.
type NewSpace struct {
	Handle      string     `json:"handle"`
	HandleType  HandleType `json:"handle_type,omitempty"`
	Type        string     `json:"type,omitempty"`
	Name        string     `json:"name,omitempty"`
	Description string     `json:"description,omitempty"`
	Flags       []string   `json:"flags,omitempty"`
	// Attributes is a JSON object of up to 65,535 bytes and 32 levels.
	Attributes json.RawMessage `json:"attributes,omitempty"`
	Public     bool            `json:"public,omitempty"`
	// Owner is the key's account if it is 0. Only an administrator or the space service names another.
	Owner int64 `json:"owner,omitempty"`
}

// SpacePatch changes a space. An absent field is kept, and a [Null] one is cleared.
type SpacePatch struct {
	// Handle frees the old one at once.
	Handle      Optional[string]     `json:"handle,omitzero"`
	HandleType  Optional[HandleType] `json:"handle_type,omitzero"`
	Type        Optional[string]     `json:"type,omitzero"`
	Name        Optional[string]     `json:"name,omitzero"`
	Description Optional[string]     `json:"description,omitzero"`
	// Flags replaces all flags. AddFlags and RemoveFlags leave the others as they are.
	Flags       Optional[[]string] `json:"flags,omitzero"`
	AddFlags    []string           `json:"add_flags,omitempty"`
	RemoveFlags []string           `json:"remove_flags,omitempty"`
	// Attributes is a JSON object that replaces the keys which it names, and removes those that are null. The JSON
	// value null removes them all.
	Attributes json.RawMessage `json:"attributes,omitempty"`
	Public     Optional[bool]  `json:"public,omitzero"`
}

// SpaceQuery selects spaces by at most one of Handle, Account and Username. The zero value selects all that the key
// may see.
type SpaceQuery struct {
	Handle     string
	HandleType HandleType
	// Account and Username select the spaces where that account has any role.
	Account  int64
	Username string
	Type     string
}

// CreateSpace claims the handle and makes the space in one step. A taken handle is a [*Problem] with status 409.
func (c *Client) CreateSpace(ctx context.Context, space NewSpace) (Space, error) {
	return fetch[Space](ctx, c, create("/spaces", space))
}

// Space returns one space. An unknown one, or one that the key may not see, is a [*Problem] with status 404.
func (c *Client) Space(ctx context.Context, ref SpaceRef) (Space, error) {
	return fetch[Space](ctx, c, ref.request(http.MethodGet, "", nil))
}

// UpdateSpace applies the patch and returns the changed space.
func (c *Client) UpdateSpace(ctx context.Context, ref SpaceRef, patch SpacePatch) (Space, error) {
	return fetch[Space](ctx, c, ref.request(http.MethodPatch, "", patch))
}

// Spaces lists spaces in order of ID.
func (c *Client) Spaces(q SpaceQuery) List[Space] {
	query := parameters(map[string]string{
		"handle": q.Handle, "handle_type": string(q.HandleType), "username": q.Username, "type": q.Type,
	})
	if q.Account != 0 {
		query.Set("account", decimal(q.Account))
	}
	return listOf[Space](c, get("/spaces", query))
}

type spaceLookup struct {
	IDs        []int64    `json:"ids,omitempty"`
	Handles    []string   `json:"handles,omitempty"`
	Accounts   []int64    `json:"accounts,omitempty"`
	Usernames  []string   `json:"usernames,omitempty"`
	HandleType HandleType `json:"handle_type,omitempty"`
	Type       string     `json:"type,omitempty"`
}

func (l spaceLookup) request() request {
	return request{method: http.MethodPost, path: "/bulk/spaces/lookup", body: l}
}

// SpacesByID finds up to [MaxBulk] spaces. The results are in the same order, with nil where the key sees none.
func (c *Client) SpacesByID(ctx context.Context, ids []int64) ([]*Space, error) {
	return fetchItems[*Space](ctx, c, spaceLookup{IDs: ids}.request(), len(ids))
}

// SpacesByHandle is like [Client.SpacesByID], for handles of one type.
func (c *Client) SpacesByHandle(ctx context.Context, handleType HandleType, handles []string) ([]*Space, error) {
	return fetchItems[*Space](ctx, c, spaceLookup{Handles: handles, HandleType: handleType}.request(), len(handles))
}

// SpacesByAccount returns the spaces that each of up to [MaxBulk] accounts is in, in the same order. Unless spaceType
// is empty, it gives only those of that type. For more than 10,000 spaces in all, use [Client.Spaces].
func (c *Client) SpacesByAccount(ctx context.Context, spaceType string, accounts []int64) ([][]Space, error) {
	return fetchItems[[]Space](ctx, c, spaceLookup{Accounts: accounts, Type: spaceType}.request(), len(accounts))
}

// SpacesByUsername is like [Client.SpacesByAccount], for usernames.
func (c *Client) SpacesByUsername(ctx context.Context, spaceType string, usernames []string) ([][]Space, error) {
	return fetchItems[[]Space](ctx, c, spaceLookup{Usernames: usernames, Type: spaceType}.request(), len(usernames))
}
