package client

import (
	"context"
	"net/http"
	"net/url"
	"time"
)

// BlocklistTarget has exactly one of its fields set.
type BlocklistTarget struct {
	// Host covers its subdomains.
	Host string `json:"host,omitempty"`
	// Prefix is the start of a URL, on any scheme and port.
	Prefix string `json:"prefix,omitempty"`
	// Pattern is an RE2 expression, which is looked for anywhere in the URL, in any case.
	Pattern string `json:"pattern,omitempty"`
}

// NewBlocklistEntry asks for an entry.
type NewBlocklistEntry struct {
	BlocklistTarget
	// Action is "block" or "allow". Empty is "block".
	Action string `json:"action,omitempty"`
	Reason string `json:"reason,omitempty"`
}

// BlocklistEntry blocks or allows destinations.
type BlocklistEntry struct {
	ID int64 `json:"id"`
	BlocklistTarget
	Action    string    `json:"action"`
	Reason    string    `json:"reason"`
	Creator   int64     `json:"creator"`
	CreatedAt time.Time `json:"created_at"`
}

// BlocklistVerdict says whether a URL is blocked, and what matched it.
type BlocklistVerdict struct {
	// URL is as patterns see it.
	URL     string `json:"url"`
	Blocked bool   `json:"blocked"`
	// By is "entry", "feed" or "allow_only", or empty if nothing objects to the URL.
	By string `json:"by,omitempty"`
	BlocklistTarget
	Entry  int64  `json:"entry,omitempty"`
	Reason string `json:"reason,omitempty"`
	Feed   string `json:"feed,omitempty"`
}

// BlocklistStatus is that of the node which answered.
type BlocklistStatus struct {
	AllowOnly    bool            `json:"allow_only"`
	BlockEntries int             `json:"block_entries"`
	AllowEntries int             `json:"allow_entries"`
	Feeds        []BlocklistFeed `json:"feeds"`
}

// BlocklistFeed is a list that the server reads from a file or a URL.
type BlocklistFeed struct {
	Name string `json:"name"`
	// Entries, Skipped and LoadedAt are those of the last good reading, which is the one in use.
	Entries  int        `json:"entries"`
	Skipped  int        `json:"skipped"`
	LoadedAt *time.Time `json:"loaded_at"`
	TriedAt  *time.Time `json:"tried_at"`
	// Error is why the last reading was not used.
	Error string `json:"error,omitempty"`
	// Held counts the entries of the last reading, if it is held because it may have been cut short.
	Held int `json:"held,omitempty"`
}

// AddBlocklistEntry stops the links that the entry blocks at once. If the same entry is there, it is returned
// unchanged. Like all calls about the blocklist, it needs an administrator's key.
func (c *Client) AddBlocklistEntry(ctx context.Context, wanted NewBlocklistEntry) (entry BlocklistEntry, created bool, err error) {
	return ensure[BlocklistEntry](ctx, c, create("/blocklist", wanted))
}

// Blocklist lists the entries, the oldest first. It holds nothing of the feeds.
func (c *Client) Blocklist() List[BlocklistEntry] {
	return listOf[BlocklistEntry](c, get("/blocklist", nil))
}

// RemoveBlocklistEntry brings back the links that only this entry stopped.
func (c *Client) RemoveBlocklistEntry(ctx context.Context, id int64) error {
	return c.perform(ctx, request{method: http.MethodDelete, path: "/blocklist/" + decimal(id)})
}

// CheckBlocklist judges a URL as if it were a link's destination.
func (c *Client) CheckBlocklist(ctx context.Context, destination string) (BlocklistVerdict, error) {
	return fetch[BlocklistVerdict](ctx, c, get("/blocklist/check", url.Values{"url": {destination}}))
}

// BlocklistStatus gives the mode, and the state of each feed.
func (c *Client) BlocklistStatus(ctx context.Context) (BlocklistStatus, error) {
	return fetch[BlocklistStatus](ctx, c, get("/blocklist/status", nil))
}

// AcceptBlocklistFeed puts a feed's held list to use, on the node that answers. An empty name means every feed.
func (c *Client) AcceptBlocklistFeed(ctx context.Context, name string) (BlocklistStatus, error) {
	return fetch[BlocklistStatus](ctx, c, request{method: http.MethodPut, path: "/blocklist/accepted", body: map[string]string{"feed": name}})
}
