package client

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/url"
	"strings"
)

// ImportOptions say where links go, and whether they are stored.
type ImportOptions struct {
	Space SpaceRef
	// Domain takes the links that name none. MapDomain gives a domain of the server for a host of the source.
	Domain    string
	MapDomain map[string]string
	// DryRun reports what an import would do. Verify compares every code, destination and count with the source.
	// Neither stores anything.
	DryRun, Verify bool
	Watcher
}

// FileOptions settle what a file leaves open. Each is found by itself if it is empty.
type FileOptions struct {
	Format, Encoding, Delimiter string
	// DateOrder is "dmy" or "mdy".
	DateOrder string
	// Zone is that of times without an offset, and by default UTC.
	Zone      string
	Worksheet string
	// Columns gives a header, or a column's number from 1, for a field such as "url".
	Columns map[string]string
}

// LiveSource is a running shortener, which the server calls.
type LiveSource struct {
	// Product is "shlink", "yourls" or "kutt".
	Product string `json:"product"`
	URL     string `json:"url"`
	Key     string `json:"key"`
}

// ImportSummary counts each link once: as added, existing, changed or refused, or when verifying as existing,
// missing, different or refused.
type ImportSummary struct {
	Format    string `json:"format"`
	Added     int64  `json:"added"`
	Existing  int64  `json:"existing"`
	Changed   int64  `json:"changed"`
	Refused   int64  `json:"refused"`
	Missing   int64  `json:"missing"`
	Different int64  `json:"different"`
	// Paused counts the added links that were protected or banned at the source.
	Paused int64 `json:"paused"`
	// Visits is what the source's totals, of people and bots, add to the links' counters.
	Visits int64 `json:"visits"`
	// Clicks counts the entries of the click log that were added or, when verifying, are missing.
	Clicks      int64 `json:"clicks"`
	KnownClicks int64 `json:"known_clicks"`
	// UnmatchedClicks are for codes that did not come in.
	UnmatchedClicks int64 `json:"unmatched_clicks"`
	// Notes hold for many rows, such as a domain that was added.
	Notes []string `json:"notes"`
}

// Import sends a file of links. Only ctx limits its time, and it is not retried. What was stored before an error
// stays, and calling it again adds only what is missing.
func (c *Client) Import(ctx context.Context, file io.Reader, reading FileOptions, o ImportOptions) (ImportSummary, error) {
	query, err := c.importQuery(ctx, &o, map[string]string{
		"format": reading.Format, "encoding": reading.Encoding, "delimiter": reading.Delimiter, "date_order": reading.DateOrder,
		"tz": reading.Zone, "worksheet": reading.Worksheet, "columns": jsonPairs(reading.Columns),
	})
	if err != nil {
		return ImportSummary{}, err
	}
	return watch[ImportSummary](ctx, c, upload("/imports", query, file), o.Watcher)
}

// ImportLive is [Client.Import] from another shortener's API.
func (c *Client) ImportLive(ctx context.Context, from LiveSource, o ImportOptions) (ImportSummary, error) {
	query, err := c.importQuery(ctx, &o, map[string]string{})
	if err != nil {
		return ImportSummary{}, err
	}
	body, _ := json.Marshal(from) // Strings always encode.
	return watch[ImportSummary](ctx, c, upload("/imports/live", query, strings.NewReader(string(body))), o.Watcher)
}

func (c *Client) importQuery(ctx context.Context, o *ImportOptions, values map[string]string) (url.Values, error) {
	space, err := c.plainRef(ctx, o.Space)
	values["space"], values["domain"], values["map_domain"] = space.parameter(), o.Domain, jsonPairs(o.MapDomain)
	values["dry_run"], values["verify"] = ifTrue(o.DryRun), ifTrue(o.Verify)
	return parameters(values), err
}

func ifTrue(on bool) string {
	if on {
		return "true"
	}
	return ""
}

func jsonPairs(pairs map[string]string) string {
	if len(pairs) == 0 {
		return ""
	}
	encoded, _ := json.Marshal(pairs) // Strings always encode.
	return string(encoded)
}

// ExportQuery selects links as a [LinkQuery] does, but without a Status it takes the archived ones too.
type ExportQuery struct {
	Space                                   SpaceRef
	Search, Domain, Tag, Source, ExternalID string
	Status                                  LinkStatus
	// BOM starts CSV with the byte order mark that Excel needs for text that is not ASCII.
	BOM bool
}

// Export writes links as [CSV] or [JSONLines], as they arrive. Only ctx limits its time, and it is not retried. After
// an error, what was written is incomplete.
func (c *Client) Export(ctx context.Context, w io.Writer, q ExportQuery, format ExportFormat) error {
	space, err := c.plainRef(ctx, q.Space)
	if err != nil {
		return err
	}
	return c.download(ctx, w, get("/export", parameters(map[string]string{
		"space": space.parameter(), "format": string(format), "q": q.Search, "domain": q.Domain, "tag": q.Tag, "source": q.Source,
		"external_id": q.ExternalID, "status": string(q.Status), "bom": ifTrue(q.BOM),
	})))
}

// download copies an answer in CSV or JSON Lines.
func (c *Client) download(ctx context.Context, w io.Writer, r request) error {
	body, err := c.openStream(ctx, r, "text/csv", linesType)
	if err != nil {
		return err
	}
	defer body.Close()
	if _, err = io.Copy(w, body); err != nil {
		return fmt.Errorf("the export is incomplete: %w", err)
	}
	return nil
}
