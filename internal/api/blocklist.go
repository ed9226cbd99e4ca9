package api

import (
	"net/http"
	"time"

	"github.com/jaunt/jaunt/internal/blocklist"
)

// BlocklistTarget has exactly one of its fields.
type BlocklistTarget struct {
	Host    string `json:"host,omitzero" doc:"A host, with its subdomains, or an IP address."`
	Prefix  string `json:"prefix,omitzero" doc:"The start of a URL, on any scheme and port. It is shown without them."`
	Pattern string `json:"pattern,omitzero" doc:"An RE2 expression, looked for anywhere in the URL, in any case. Up to 1,024 characters."`
}

func targetOf(rule blocklist.Rule) (t BlocklistTarget) {
	switch rule.Kind {
	case blocklist.Host:
		t.Host = rule.Value
	case blocklist.Prefix:
		t.Prefix = rule.Value
	case blocklist.Pattern:
		t.Pattern = rule.Value
	}
	return t
}

type NewBlocklistEntry struct {
	BlocklistTarget
	Action string `json:"action,omitzero" enum:"block,allow" doc:"By default, block."`
	Reason string `json:"reason,omitzero" doc:"For administrators only. Up to 1,024 characters."`
}

type BlocklistEntry struct {
	ID int64 `json:"id"`
	BlocklistTarget
	Action    string    `json:"action" doc:"block or allow."`
	Reason    string    `json:"reason"`
	Creator   int64     `json:"creator" doc:"The account that added it."`
	CreatedAt time.Time `json:"created_at"`
}

func blocklistEntryOf(e *blocklist.Entry) BlocklistEntry {
	return BlocklistEntry{
		ID: e.ID, BlocklistTarget: targetOf(e.Rule), Action: string(e.Action), Reason: e.Reason, Creator: e.Creator, CreatedAt: e.CreatedAt,
	}
}

type BlocklistVerdict struct {
	URL     string `json:"url" doc:"As patterns see it."`
	Blocked bool   `json:"blocked"`
	By      string `json:"by,omitzero" doc:"What decided: entry, feed or allow_only. Absent if nothing objects to the URL."`
	BlocklistTarget
	Entry  int64  `json:"entry,omitzero" doc:"The ID of the entry that blocks or allows it."`
	Reason string `json:"reason,omitzero" doc:"The entry's."`
	Feed   string `json:"feed,omitzero" doc:"The name of the feed that lists it."`
}

func blocklistVerdictOf(f *blocklist.Finding) BlocklistVerdict {
	v := BlocklistVerdict{URL: f.Judged, Blocked: f.Blocked, BlocklistTarget: targetOf(f.Rule), Entry: f.EntryID, Reason: f.Reason, Feed: f.Feed}
	switch {
	case f.EntryID != 0:
		v.By = "entry"
	case f.Feed != "":
		v.By = "feed"
	case f.Blocked:
		v.By = "allow_only"
	}
	return v
}

type BlocklistStatus struct {
	AllowOnly    bool            `json:"allow_only"`
	BlockEntries int             `json:"block_entries"`
	AllowEntries int             `json:"allow_entries"`
	Feeds        []BlocklistFeed `json:"feeds" nullable:"false"`
}

type BlocklistFeed struct {
	Name     string     `json:"name" doc:"The path, or the URL without the parts that may hold a key."`
	Entries  int        `json:"entries" doc:"Hosts and URLs in the list that is in use."`
	Skipped  int        `json:"skipped" doc:"Items of that list that could not be read."`
	LoadedAt *time.Time `json:"loaded_at" doc:"When that list was read. Null if none has been."`
	TriedAt  *time.Time `json:"tried_at" doc:"Null until the first reading since the start has ended."`
	Error    string     `json:"error,omitzero" doc:"Why the last reading was not used."`
	Held     int        `json:"held,omitzero" doc:"Entries of the last reading, if it is held because it may have been cut short."`
}

func blocklistFeedOf(f *blocklist.FeedState) BlocklistFeed {
	return BlocklistFeed{
		Name: f.Name, Entries: f.Entries, Skipped: f.Skipped, LoadedAt: timeOrNull(f.LoadedAt), TriedAt: timeOrNull(f.TriedAt), Error: f.Failure,
		Held: f.Held,
	}
}

func blocklistStatusOf(s blocklist.Status) BlocklistStatus {
	return BlocklistStatus{AllowOnly: s.AllowOnly, BlockEntries: s.Blocks, AllowEntries: s.Allows, Feeds: each(s.Feeds, blocklistFeedOf)}
}

type FeedAcceptance struct {
	Feed string `json:"feed,omitzero" doc:"A feed's name, as the status gives it. By default, every feed."`
}

type blocklistAddress struct {
	ID int64 `path:"id" example:"1"`
}

type blocklistQuestion struct {
	URL string `query:"url" required:"true" example:"https://www.bad.example/login"`
}

func (a *API) routeBlocklist() {
	const tag = "Blocklist"
	routeBody(a, operation{
		route: "POST /blocklist", id: "addBlocklistEntry", tag: tag, summary: "Block or allow destinations", status: http.StatusCreated,
		description: "The blocklist is for administrators. A new entry stops existing links at once.",
		example:     `{"host": "bad.example", "reason": "phishing"}`, alsoOK: "The same entry was there, and is unchanged",
	}, func(c *call, _ *none, body *NewBlocklistEntry) (BlocklistEntry, error) {
		entry, created, err := a.Blocklist.Add(c, c.caller, blocklist.Draft{
			Host: body.Host, Prefix: body.Prefix, Pattern: body.Pattern, Reason: body.Reason, Action: blocklist.Action(body.Action),
		})
		if !created {
			c.status = http.StatusOK
		}
		return blocklistEntryOf(&entry), err
	})
	route(a, operation{route: "GET /blocklist", id: "listBlocklistEntries", tag: tag, summary: "List the entries, the oldest first"},
		func(c *call, q *Paging) (Page[BlocklistEntry], error) {
			found, err := a.Blocklist.List(c, c.caller, q.request())
			return pageOf(found, blocklistEntryOf), err
		})
	route(a, operation{route: "GET /blocklist/check", id: "checkBlocklist", tag: tag, summary: "Ask whether a URL is blocked, and by what"},
		func(c *call, q *blocklistQuestion) (BlocklistVerdict, error) {
			finding, err := a.Blocklist.Check(c, c.caller, q.URL)
			return blocklistVerdictOf(&finding), err
		})
	route(a, operation{route: "GET /blocklist/status", id: "getBlocklistStatus", tag: tag, summary: "Show this node's mode and feeds"},
		func(c *call, _ *none) (BlocklistStatus, error) {
			s, err := a.Blocklist.Status(c.caller)
			return blocklistStatusOf(s), err
		})
	routeBody(a, operation{
		route: "PUT /blocklist/accepted", id: "acceptBlocklistFeeds", tag: tag, summary: "Accept a feed's list that has really shrunk",
		description: "Puts held lists to use, on the node that answers. A feed that has none is left as it is.", example: `{}`,
	}, func(c *call, _ *none, body *FeedAcceptance) (BlocklistStatus, error) {
		s, err := a.Blocklist.AcceptHeld(c.caller, body.Feed)
		return blocklistStatusOf(s), err
	})
	route(a, operation{route: "DELETE /blocklist/{id}", id: "removeBlocklistEntry", tag: tag, summary: "Remove an entry", status: http.StatusNoContent},
		func(c *call, at *blocklistAddress) (none, error) {
			return none{}, a.Blocklist.Remove(c, c.caller, at.ID)
		})
}
