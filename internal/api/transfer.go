package api

import (
	"cmp"
	stdjson "encoding/json"
	"fmt"
	"io"
	"net/http"

	"github.com/danielgtaylor/huma/v2"
	"github.com/go-json-experiment/json"

	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/link"
	"github.com/jaunt/jaunt/internal/source"
	"github.com/jaunt/jaunt/internal/source/pull"
	"github.com/jaunt/jaunt/internal/spool"
	"github.com/jaunt/jaunt/internal/text"
	"github.com/jaunt/jaunt/internal/transfer"
	"github.com/jaunt/jaunt/internal/zone"
)

// ImportTarget is exported because huma reads only such embedded types.
type ImportTarget struct {
	Space     string `query:"space" doc:"A space's ID or handle. By default, the key's space."`
	Domain    string `query:"domain" doc:"For the links that name no domain. By default, the server's default domain."`
	MapDomain string `query:"map_domain" doc:"A JSON object that gives a domain of this server for a host of the source."`
	DryRun    bool   `query:"dry_run" doc:"If true, report what would happen, and store nothing."`
	Verify    bool   `query:"verify" doc:"If true, compare every code, destination and count with the source, and store nothing."`
}

type importQuery struct {
	ImportTarget
	Format    string `query:"format" doc:"By default it is recognised."`
	Encoding  string `query:"encoding" doc:"Such as utf-8, windows-1252, gbk or big5. By default it is recognised."`
	Delimiter string `query:"delimiter" doc:"What stands between cells. By default it is recognised."`
	DateOrder string `query:"date_order" doc:"dmy or mdy, for dates such as 03/04/2025."`
	TZ        string `query:"tz" doc:"The IANA zone of times without an offset. UTC by default."`
	Worksheet string `query:"worksheet" doc:"The name of a workbook's sheet."`
	Columns   string `query:"columns" doc:"A JSON object that gives a header, or a column's number as a string, for a field such as url."`
}

type LiveSource struct {
	Product string `json:"product" enum:"shlink,yourls,kutt"`
	URL     string `json:"url" doc:"The address of the installation."`
	Key     string `json:"key" doc:"Its API key or signature token, which is not stored."`
}

type linkExportQuery struct {
	Format     string `query:"format" doc:"csv or jsonl. By default, csv."`
	BOM        bool   `query:"bom" doc:"If true, CSV starts with the byte order mark that Excel needs for text that is not ASCII."`
	Q          string `query:"q" doc:"As in a list of links."`
	Tag        string `query:"tag" doc:"Only links with this tag."`
	Status     string `query:"status" doc:"As in a list of links, but by default all."`
	Source     string `query:"source" doc:"Only links of this channel."`
	ExternalID string `query:"external_id" doc:"Only links with this external ID."`
	Space      string `query:"space" doc:"A space's ID or handle. By default, the key's space."`
	Domain     string `query:"domain" doc:"Only links on this domain."`
}

func (a *API) routeTransfer() {
	const tag = "Import and export"
	const answer = " The answer is JSON Lines. Each line has one field: progress, from 0 to 1; row, a report with line, outcome, " +
		"subject, code and detail; and last either summary or error. Repeating the call adds only what is missing."
	routeUpload(a, operation{
		route: "POST /imports", id: "importLinks", tag: tag, summary: "Import links from a file",
		description: "The body is the file itself." + answer,
		example:     "code,url\nautumn,https://example.com/autumn-sale\n",
	}, []string{linesType}, a.importFile)
	routeUpload(a, operation{
		route: "POST /imports/live", id: "pullLinks", tag: tag, summary: "Import links from a live Shlink, YOURLS or Kutt",
		description: "This server calls the other's API. Only for an administrator may that be at a private address." + answer,
	}, []string{linesType}, a.importLive)
	schemas := a.huma.OpenAPI().Components.Schemas
	a.listed[len(a.listed)-1].RequestBody.Content = map[string]*huma.MediaType{"application/json": {
		Schema: schemaOf[LiveSource](schemas), Example: stdjson.RawMessage(`{"product": "shlink", "url": "https://s.example", "key": "its-api-key"}`),
	}}
	routeStream(a, operation{
		route: "GET /export", id: "exportLinks", tag: tag, summary: "Export links as CSV or JSON Lines",
		description: "The oldest come first. JSON Lines keep every field, and for an owner the hashes of passwords.",
	}, []string{csvType, linesType}, a.exportLinks)
}

func (q *ImportTarget) request() (transfer.Request, error) {
	domains, err := pairs("map_domain", q.MapDomain)
	return transfer.Request{Space: spaceRef(q.Space), Domain: q.Domain, DomainMap: domains, DryRun: q.DryRun, Verify: q.Verify}, err
}

func pairs(parameter, written string) (read map[string]string, err error) {
	if written != "" && json.Unmarshal([]byte(written), &read) != nil {
		return nil, fault.Field(parameter, fmt.Sprintf("%s must be a JSON object of strings, not %q", parameter, text.Excerpt(written)))
	}
	return read, nil
}

func (a *API) importFile(c *call, q *importQuery) (stream, error) {
	request, err := q.request()
	if err != nil {
		return nil, err
	}
	options := source.Options{Format: q.Format, Encoding: q.Encoding, Delimiter: q.Delimiter, DateOrder: q.DateOrder, Worksheet: q.Worksheet}
	if options.Columns, err = pairs("columns", q.Columns); err != nil {
		return nil, err
	}
	if q.TZ != "" {
		if options.Zone, err = zone.Load(q.TZ); err != nil {
			return nil, fault.Field("tz", err.Error())
		}
	}
	return a.runImport(c, func() (*transfer.Import, error) { return a.Transfer.OpenFile(c, c.caller, request, options, c.upload) }), nil
}

func (a *API) importLive(c *call, q *ImportTarget) (stream, error) {
	const maxBody = 64 << 10
	request, err := q.request()
	if err != nil {
		return nil, err
	}
	body, _ := io.ReadAll(io.LimitReader(c.upload.Body, maxBody)) // A part of a body does not decode.
	var from LiveSource
	if err := decode(body, &from); err != nil {
		return nil, err
	}
	return a.runImport(c, func() (*transfer.Import, error) { return a.Transfer.OpenLive(c, c.caller, request, pull.Request(from)) }), nil
}

func (a *API) runImport(c *call, open func() (*transfer.Import, error)) stream {
	return func(w http.ResponseWriter) error {
		m, err := open()
		if err != nil {
			return err
		}
		defer m.Close()
		return narrate(a, w, m.Progress, func(report func(spool.Row) error) (transfer.Summary, error) { return m.Run(c, report) })
	}
}

func (a *API) exportLinks(c *call, q *linkExportQuery) (stream, error) {
	format := cmp.Or(q.Format, "csv")
	if format != "csv" && format != "jsonl" {
		return nil, fault.Field("format", fmt.Sprintf("format must be csv or jsonl, not %q", text.Excerpt(format)))
	}
	export, err := a.Transfer.OpenExport(c, c.caller, spaceRef(q.Space), link.Filter{
		Text: q.Q, Domain: q.Domain, Tag: q.Tag, Source: q.Source, ExternalID: q.ExternalID, Status: link.Status(q.Status),
	})
	if err != nil {
		return nil, err
	}
	return func(w http.ResponseWriter) error {
		w.Header().Set("Content-Disposition", `attachment; filename="links.`+format+`"`)
		if format == "csv" {
			w.Header().Set("Content-Type", csvType+"; charset=utf-8")
			return export.WriteCSV(c, w, q.BOM)
		}
		w.Header().Set("Content-Type", linesType)
		return export.WriteLines(c, w)
	}, nil
}
