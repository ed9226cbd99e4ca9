package api

import (
	"net/http"

	"github.com/jaunt/jaunt/internal/spool"
)

type recordsQuery struct {
	DryRun bool `query:"dry_run" doc:"If true, report what would happen, and store nothing."`
}

type recordsSummary struct {
	DryRun  bool  `json:"dry_run"`
	Added   int64 `json:"added"`
	Present int64 `json:"present"`
	Changed int64 `json:"changed"`
	Refused int64 `json:"refused"`
}

func (a *API) routeRecords() {
	const tag = "Accounts"
	routeStream(a, operation{
		route: "GET /records", id: "exportRecords", tag: tag, summary: "Export sequences, names, accounts and spaces",
		description: "For administrators. One JSON object to a line, with its kind and its ID. No password or key is among them.",
	}, []string{linesType}, a.exportRecords)
	routeUpload(a, operation{
		route: "POST /records", id: "importRecords", tag: tag, summary: "Import sequences, names, accounts and spaces",
		description: "For administrators. The body has the lines of an export. IDs are kept, sequences move past them, and nothing is overwritten. " +
			"Each line of the answer has progress, a row that was refused or differs, or at the end a summary or an error.",
		example: `{"kind": "account", "id": 42, "username": "imported"}`,
	}, []string{linesType}, a.importRecords)
}

func (a *API) exportRecords(c *call, _ *none) (stream, error) {
	return func(w http.ResponseWriter) error {
		w.Header().Set("Content-Type", linesType)
		w.Header().Set("Content-Disposition", `attachment; filename="records.jsonl"`)
		return a.Records.Export(c, c.caller, w)
	}, nil
}

func (a *API) importRecords(c *call, q *recordsQuery) (stream, error) {
	return func(w http.ResponseWriter) error {
		run, err := a.Records.Receive(c, c.caller, c.upload, q.DryRun)
		if err != nil {
			return err
		}
		defer run.Close()
		return narrate(a, w, run.Progress, func(report func(spool.Row) error) (recordsSummary, error) {
			summary, err := run.Run(c, report)
			return recordsSummary(summary), err
		})
	}, nil
}
