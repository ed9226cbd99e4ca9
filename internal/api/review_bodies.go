package api

import (
	"time"

	"github.com/jaunt/jaunt/internal/link"
	"github.com/jaunt/jaunt/internal/review"
)

type ReviewItem struct {
	Link         int64                `json:"link" doc:"The link's ID."`
	Status       string               `json:"status" doc:"open, decided, or none for a link that was never queued or judged."`
	Causes       []string             `json:"causes" nullable:"false" doc:"Why it last entered the queue: held, edited or reported."`
	OpenedAt     *time.Time           `json:"opened_at"`
	ShortURL     string               `json:"short_url"`
	Code         string               `json:"code"`
	Domain       string               `json:"domain"`
	Title        string               `json:"title"`
	LinkStatus   string               `json:"link_status" doc:"As the link's owners see it."`
	Warned       bool                 `json:"warned" doc:"Whether visitors get a warning page."`
	CreatedAt    time.Time            `json:"created_at" doc:"The link's."`
	Destinations []ReviewDestination  `json:"destinations" nullable:"false" doc:"With those of rules and variants, and the fallback."`
	ForwardPath  bool                 `json:"forward_path"`
	Digest       string               `json:"digest" doc:"Stands for these destinations. Send it as seen with a verdict."`
	Space        ReviewSpace          `json:"space"`
	Creator      maybe[ReviewCreator] `json:"creator" doc:"Null for an anonymous link."`
	ReportCount  int64                `json:"report_count"`
	Reasons      map[string]int64     `json:"reasons" doc:"The number of reports for each reason."`
	Reports      []ReviewReport       `json:"reports" nullable:"false" doc:"The latest 20, newest first."`
	Verdict      *int64               `json:"verdict" doc:"The ID of the verdict that stands on the link itself."`
	Outside      maybe[ReviewOpinion] `json:"outside" doc:"Null until the outside service has been asked."`
}

type ReviewDestination struct {
	Field string `json:"field" doc:"Such as url, rules.0.url or expired_url."`
	URL   string `json:"url"`
}

type ReviewSpace struct {
	ID     int64  `json:"id"`
	Handle string `json:"handle" doc:"Empty once the space is reclaimed."`
	Banned bool   `json:"banned"`
}

type ReviewCreator struct {
	ID       int64  `json:"id"`
	Username string `json:"username"`
	Banned   bool   `json:"banned"`
}

type ReviewReport struct {
	Reason string    `json:"reason"`
	Note   string    `json:"note" doc:"Written by anyone: show it as text."`
	URL    string    `json:"url" doc:"The link's url at the time."`
	At     time.Time `json:"at"`
}

type ReviewOpinion struct {
	Verdict string `json:"verdict" doc:"allow, warn, ban_link or undecided. Empty while calls fail."`
	Note    string `json:"note"`
	Error   string `json:"error" doc:"Why the last call failed."`
}

func reviewItemOf(v *review.View) ReviewItem {
	l, details := &v.Link, &v.Details
	item := ReviewItem{
		Link: l.ID, Status: string(v.Status), Causes: each(details.Causes, func(c *link.Cause) string { return string(*c) }),
		OpenedAt: timeOrNull(v.OpenedAt), ShortURL: l.ShortURL, Code: l.Code, Domain: l.Domain, Title: l.Title,
		LinkStatus: string(l.Status), Warned: l.Flags.Has(link.Warned), CreatedAt: l.CreatedAt,
		ForwardPath: l.Behaviour().ForwardPath, Digest: l.ReachDigest(),
		Space:       ReviewSpace{ID: l.SpaceID, Handle: v.SpaceHandle, Banned: v.SpaceBanned},
		ReportCount: v.ReportCount(), Reasons: map[string]int64{}, Verdict: orNull(details.VerdictID),
		Reports: each(details.Reports, func(r *review.Report) ReviewReport {
			return ReviewReport{Reason: string(r.Reason), Note: r.Note, URL: r.URL, At: r.At}
		}),
	}
	l.EachDestination(func(field, url string) {
		item.Destinations = append(item.Destinations, ReviewDestination{Field: field, URL: url})
	})
	for reason, count := range details.Reasons {
		item.Reasons[string(reason)] = count
	}
	if !l.Flags.Has(link.ByAnonymous) {
		item.Creator.value = &ReviewCreator{ID: l.Creator, Username: v.Username, Banned: v.CreatorBanned}
	}
	if o := details.Opinion; o != (review.Opinion{}) {
		item.Outside.value = &ReviewOpinion{Verdict: string(o.Verdict), Note: o.Note, Error: o.Failure}
	}
	return item
}

// NewVerdict has exactly one of link, url, space and account.
type NewVerdict struct {
	Verdict string     `json:"verdict" enum:"allow,warn,ban_link,ban_space,ban_account"`
	Link    int64      `json:"link,omitzero" doc:"A link's ID. ban_space and ban_account then apply to its space and its creator."`
	URL     string     `json:"url,omitzero" doc:"In place of link: its short URL, or its code on the default domain."`
	Space   spaceInput `json:"space,omitzero" doc:"For ban_space: an ID or a handle."`
	Account int64      `json:"account,omitzero" doc:"For ban_account."`
	Seen    string     `json:"seen,omitzero" doc:"The digest of the review item. Required for allow, and for warn on a held or banned link."`
	Note    string     `json:"note,omitzero" doc:"For administrators only. Up to 1,000 characters."`
}

type Verdict struct {
	ID        int64      `json:"id"`
	Verdict   string     `json:"verdict"`
	Link      *int64     `json:"link" doc:"The link that was judged, or that led to a wider ban."`
	Space     *int64     `json:"space" doc:"The banned space, or that of the judged link."`
	Account   *int64     `json:"account" doc:"The banned account, or the creator of the judged link."`
	Note      string     `json:"note"`
	Actor     *int64     `json:"actor" doc:"The administrator, or null for the outside service."`
	CreatedAt time.Time  `json:"created_at"`
	UndoneBy  *int64     `json:"undone_by"`
	UndoneAt  *time.Time `json:"undone_at"`
}

func verdictOf(v *review.Verdict) Verdict {
	return Verdict{
		ID: v.ID, Verdict: string(v.Kind), Link: orNull(v.LinkID), Space: orNull(v.SpaceID), Account: orNull(v.AccountID), Note: v.Note,
		Actor: orNull(v.Actor), CreatedAt: v.CreatedAt, UndoneBy: orNull(v.UndoneBy), UndoneAt: timeOrNull(v.UndoneAt),
	}
}
