package client

import (
	"context"
	"net/http"
	"time"
)

// VerdictKind is what a verdict does.
type VerdictKind string

// The kinds of verdict.
const (
	VerdictAllow VerdictKind = "allow"
	// VerdictWarn gives visitors a warning page instead of a redirect.
	VerdictWarn       VerdictKind = "warn"
	VerdictBanLink    VerdictKind = "ban_link"
	VerdictBanSpace   VerdictKind = "ban_space"
	VerdictBanAccount VerdictKind = "ban_account"
)

// ReviewItem is a link as a moderator sees it.
type ReviewItem struct {
	// Link is the link's ID.
	Link int64 `json:"link"`
	// Status is "open", "decided", or "none" for a link that was never queued or judged.
	Status string `json:"status"`
	// Causes are "held", "edited" and "reported".
	Causes       []string            `json:"causes"`
	OpenedAt     *time.Time          `json:"opened_at"`
	ShortURL     string              `json:"short_url"`
	Code         string              `json:"code"`
	Domain       string              `json:"domain"`
	Title        string              `json:"title"`
	LinkStatus   LinkStatus          `json:"link_status"`
	Warned       bool                `json:"warned"`
	CreatedAt    time.Time           `json:"created_at"`
	Destinations []ReviewDestination `json:"destinations"`
	ForwardPath  bool                `json:"forward_path"`
	// Digest stands for these destinations in [NewVerdict].
	Digest string      `json:"digest"`
	Space  ReviewSpace `json:"space"`
	// Creator is nil for an anonymous link.
	Creator     *ReviewCreator   `json:"creator"`
	ReportCount int64            `json:"report_count"`
	Reasons     map[string]int64 `json:"reasons"`
	// Reports are the latest 20, newest first.
	Reports []ReviewReport `json:"reports"`
	// Verdict is the ID of the one that stands on the link itself.
	Verdict *int64         `json:"verdict"`
	Outside *ReviewOpinion `json:"outside"`
}

// ReviewDestination is a URL, and the field of the link that holds it.
type ReviewDestination struct {
	Field string `json:"field"`
	URL   string `json:"url"`
}

// ReviewSpace is the space of a link under review.
type ReviewSpace struct {
	ID     int64  `json:"id"`
	Handle string `json:"handle"`
	Banned bool   `json:"banned"`
}

// ReviewCreator is the account that made a link under review.
type ReviewCreator struct {
	ID       int64  `json:"id"`
	Username string `json:"username"`
	Banned   bool   `json:"banned"`
}

// ReviewReport is what a visitor sent with the report form.
type ReviewReport struct {
	Reason string `json:"reason"`
	Note   string `json:"note"`
	// URL is the link's at the time.
	URL string    `json:"url"`
	At  time.Time `json:"at"`
}

// ReviewOpinion is the outside service's answer, or why there is none.
type ReviewOpinion struct {
	Verdict string `json:"verdict"`
	Note    string `json:"note"`
	Error   string `json:"error"`
}

// ReviewQuery selects items. Its zero value selects the open ones.
type ReviewQuery struct {
	// Status is "open", "decided" or "all".
	Status, Cause, Reason string
	Space                 SpaceRef
	Account               int64
}

// NewVerdict has exactly one of Link, URL, Space and Account.
type NewVerdict struct {
	Verdict VerdictKind `json:"verdict"`
	// Link is an ID, and URL a short URL. With either, a wider ban applies to the link's space or creator.
	Link    int64    `json:"link,omitzero"`
	URL     string   `json:"url,omitzero"`
	Space   SpaceRef `json:"space,omitzero"`
	Account int64    `json:"account,omitzero"`
	// Seen is the Digest of the item that was looked at. A verdict that lets visitors through needs it.
	Seen string `json:"seen,omitzero"`
	Note string `json:"note,omitzero"`
}

// Verdict is a recorded decision. An ID is nil where there is none.
type Verdict struct {
	ID      int64       `json:"id"`
	Verdict VerdictKind `json:"verdict"`
	Link    *int64      `json:"link"`
	Space   *int64      `json:"space"`
	Account *int64      `json:"account"`
	Note    string      `json:"note"`
	// Actor is nil for the outside service.
	Actor     *int64     `json:"actor"`
	CreatedAt time.Time  `json:"created_at"`
	UndoneBy  *int64     `json:"undone_by"`
	UndoneAt  *time.Time `json:"undone_at"`
}

// VerdictQuery selects verdicts. Its zero value selects all.
type VerdictQuery struct {
	Verdict       VerdictKind
	Link, Account int64
	Space         SpaceRef
}

func idFilter(id int64) string {
	if id == 0 {
		return ""
	}
	return decimal(id)
}

// ReviewItems lists the queue, the longest waiting first. Like all calls about review, it needs an administrator's key.
func (c *Client) ReviewItems(q ReviewQuery) List[ReviewItem] {
	return listInSpace[ReviewItem](c, "/review/items", q.Space,
		map[string]string{"status": q.Status, "cause": q.Cause, "reason": q.Reason, "account": idFilter(q.Account)})
}

// ReviewItem reads any link by its ID, even one that nobody reported.
func (c *Client) ReviewItem(ctx context.Context, linkID int64) (ReviewItem, error) {
	return fetch[ReviewItem](ctx, c, get("/review/items/"+decimal(linkID), nil))
}

// ReviewItemAt is [Client.ReviewItem] for a short URL, or a code on the default domain.
func (c *Client) ReviewItemAt(ctx context.Context, shortURL string) (ReviewItem, error) {
	r := get("/review/items", parameters(map[string]string{"url": shortURL}))
	// Without a URL, the whole queue would be listed.
	_, r.invalid = segment("short URL", shortURL)
	items, err := fetchItems[ReviewItem](ctx, c, r, 1)
	if err != nil {
		return ReviewItem{}, err
	}
	return items[0], nil
}

// GiveVerdict takes effect at once.
func (c *Client) GiveVerdict(ctx context.Context, wanted NewVerdict) (_ Verdict, err error) {
	if wanted.Space, err = c.plainRef(ctx, wanted.Space); err != nil {
		return Verdict{}, err
	}
	return fetch[Verdict](ctx, c, create("/review/verdicts", wanted))
}

// Verdicts lists the newest first, with those that were undone.
func (c *Client) Verdicts(q VerdictQuery) List[Verdict] {
	return listInSpace[Verdict](c, "/review/verdicts", q.Space,
		map[string]string{"verdict": string(q.Verdict), "link": idFilter(q.Link), "account": idFilter(q.Account)})
}

// UndoVerdict takes a verdict back. Those on one link are undone latest first.
func (c *Client) UndoVerdict(ctx context.Context, id int64) (Verdict, error) {
	return fetch[Verdict](ctx, c, request{method: http.MethodDelete, path: "/review/verdicts/" + decimal(id)})
}
