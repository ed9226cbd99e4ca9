package api

import (
	"cmp"
	"fmt"
	"net/http"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/jaunt/jaunt/internal/audit"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/stats"
	"github.com/jaunt/jaunt/internal/text"
)

type AuditEntry struct {
	ID      string    `json:"id"`
	At      time.Time `json:"at"`
	Actor   *int64    `json:"actor" doc:"The account that asked. Null is Jaunt itself."`
	Kind    string    `json:"kind" doc:"Such as link.edited."`
	Subject *int64    `json:"subject" doc:"The ID of the thing that the kind names. For a member it is the space's, and for an identity the account's."`
	Name    string    `json:"name" doc:"A link's code now, or the name that a domain, sequence, namespace or blocklist entry had."`
	Space   *int64    `json:"space"`
	Account *int64    `json:"account" doc:"An account that the change concerns, such as the member who joined."`
	Fields  []string  `json:"fields" nullable:"false" doc:"What an edit changed."`
}

func auditEntryOf(e *audit.Entry) AuditEntry {
	return AuditEntry{
		ID: e.ID(), At: e.Time(), Actor: orNull(e.Actor), Kind: string(e.Kind), Subject: orNull(e.SubjectID), Name: e.Name,
		Space: orNull(e.SpaceID), Account: orNull(e.AccountID), Fields: e.Fields,
	}
}

type AuditFilters struct {
	Space   string `query:"space" doc:"A space's ID or handle. Without it, an administrator reads the whole log, and others that of the key's space."`
	Actor   int64  `query:"actor" minimum:"0" doc:"An account's ID, or 0 for Jaunt itself."`
	Kind    string `query:"kind" doc:"Such as link.edited, or link.*."`
	Subject int64  `query:"subject" minimum:"1" doc:"The ID of the thing that was changed. Give its kind too, since a link and a key may have the same ID."`
	ClickRange
}

type auditQuery struct {
	AuditFilters
	Paging
}

type auditExportQuery struct {
	Format string `query:"format" doc:"csv or jsonl. By default, csv."`
	AuditFilters
}

func (a *API) searchAudit(c *call, f *AuditFilters) (*audit.Search, error) {
	from, to, err := stats.Range(f.From, f.To, f.TZ)
	if err != nil {
		return nil, err
	}
	actor := ifGiven(c, "actor", f.Actor)
	actor.Given = c.query.Get("actor") != ""
	return a.Audit.Open(c, c.caller, audit.Query{
		Space: spaceRef(f.Space), Actor: actor, Kind: f.Kind, SubjectID: f.Subject, From: from, To: to,
	})
}

func (a *API) routeAudit() {
	const tag = "Audit log"
	route(a, operation{
		route: "GET /audit", id: "listAudit", tag: tag, summary: "List who changed what, newest first",
		description: "For a space's owners and for administrators. A page whose search takes long ends short, or even empty, with a next_cursor.",
	}, func(c *call, q *auditQuery) (Page[AuditEntry], error) {
		search, err := a.searchAudit(c, &q.AuditFilters)
		if err != nil {
			return Page[AuditEntry]{}, err
		}
		found, err := search.Page(c, q.request())
		return pageOf(found, auditEntryOf), err
	})
	routeStream(a, operation{
		route: "GET /audit/export", id: "exportAudit", tag: tag, summary: "Export the audit log as CSV or JSON Lines",
		description: "The newest come first, with the fields of an entry.",
	}, []string{csvType, linesType}, a.exportAudit)
}

func (a *API) exportAudit(c *call, q *auditExportQuery) (stream, error) {
	format := cmp.Or(q.Format, "csv")
	if format != "csv" && format != "jsonl" {
		return nil, fault.Field("format", fmt.Sprintf("format must be csv or jsonl, not %q", text.Excerpt(format)))
	}
	search, err := a.searchAudit(c, &q.AuditFilters)
	if err != nil {
		return nil, err
	}
	return func(w http.ResponseWriter) error {
		w.Header().Set("Content-Disposition", `attachment; filename="audit.`+format+`"`)
		if format == "csv" {
			w.Header().Set("Content-Type", csvType+"; charset=utf-8")
			return search.WriteCSV(c, w)
		}
		w.Header().Set("Content-Type", linesType)
		lines := jsontext.NewEncoder(w)
		return search.Each(c, func(e *audit.Entry) error { return json.MarshalEncode(lines, auditEntryOf(e)) })
	}, nil
}
