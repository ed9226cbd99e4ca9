package api

import (
	"net/http"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/link"
	"github.com/jaunt/jaunt/internal/review"
)

type reviewQuery struct {
	Status  string `query:"status" doc:"open, decided or all. By default, open."`
	Cause   string `query:"cause" doc:"held, edited or reported."`
	Reason  string `query:"reason" doc:"Only links reported for phishing, malware, spam, illegal or other."`
	Space   string `query:"space" doc:"A space's ID or handle."`
	Account int64  `query:"account" minimum:"1" doc:"Only links that this account made."`
	URL     string `query:"url" doc:"A short URL. It gives that one link whatever the other filters say, even if it was never queued."`
	Paging
}

type reviewAddress struct {
	Link int64 `path:"link" example:"1" doc:"The link's ID."`
}

type verdictQuery struct {
	Verdict string `query:"verdict" doc:"Only verdicts of this kind."`
	Link    int64  `query:"link" minimum:"1" doc:"A link's ID."`
	Space   string `query:"space" doc:"A space's ID or handle."`
	Account int64  `query:"account" minimum:"1" doc:"An account's ID."`
	Paging
}

type verdictAddress struct {
	ID int64 `path:"id" example:"1"`
}

func (a *API) routeReview() {
	const tag = "Review"
	route(a, operation{
		route: "GET /review/items", id: "listReviewItems", tag: tag, summary: "List the review queue",
		description: "Review is for administrators. The link that has waited longest comes first.",
	}, func(c *call, q *reviewQuery) (Page[ReviewItem], error) {
		found, err := a.Review.List(c, c.caller, review.Query{
			Status: review.Status(q.Status), Cause: link.Cause(q.Cause), Reason: review.Reason(q.Reason), Space: spaceRef(q.Space),
			AccountID: q.Account, ShortURL: q.URL, Page: q.request(),
		})
		return pageOf(found, reviewItemOf), err
	})
	route(a, operation{route: "GET /review/items/{link}", id: "getReviewItem", tag: tag, summary: "Read any link as a moderator"},
		func(c *call, at *reviewAddress) (ReviewItem, error) {
			view, err := a.Review.Get(c, c.caller, at.Link)
			return reviewItemOf(&view), err
		})
	routeBody(a, operation{
		route: "POST /review/verdicts", id: "giveVerdict", tag: tag, summary: "Judge a link, a space or an account", status: http.StatusCreated,
		description: "The verdict takes effect at once. If the destinations are no longer those in seen, allow and warn get 409.",
		example:     `{"verdict": "warn", "url": "spring", "note": "Asks for a bank's password."}`,
	}, func(c *call, _ *none, body *NewVerdict) (Verdict, error) {
		given, err := a.Review.Decide(c, c.caller, review.Decision{
			Kind: review.Kind(body.Verdict), LinkID: body.Link, ShortURL: body.URL, Space: access.SpaceRef(body.Space), AccountID: body.Account,
			Seen: body.Seen, Note: body.Note,
		})
		return verdictOf(&given), err
	})
	route(a, operation{route: "GET /review/verdicts", id: "listVerdicts", tag: tag, summary: "List verdicts, newest first"},
		func(c *call, q *verdictQuery) (Page[Verdict], error) {
			found, err := a.Review.Verdicts(c, c.caller, review.VerdictQuery{
				Kind: review.Kind(q.Verdict), LinkID: q.Link, Space: spaceRef(q.Space), AccountID: q.Account, Page: q.request(),
			})
			return pageOf(found, verdictOf), err
		})
	route(a, operation{
		route: "DELETE /review/verdicts/{id}", id: "undoVerdict", tag: tag, summary: "Undo a verdict",
		description: "Its record stays. A link's verdicts are undone latest first.",
	}, func(c *call, at *verdictAddress) (Verdict, error) {
		undone, err := a.Review.Undo(c, c.caller, at.ID)
		return verdictOf(&undone), err
	})
}
