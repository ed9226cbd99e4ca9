package api

import (
	"bufio"
	"cmp"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/jaunt/jaunt/internal/campaign"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/sheet"
	"github.com/jaunt/jaunt/internal/spool"
)

const (
	formType = "multipart/form-data"
	// maxSettingsBytes has room for a hundred rules with long URLs.
	maxSettingsBytes = 2 << 20
	partBytes        = 48 << 10
)

var errBadForm = fault.New(fault.Unreadable, "unreadable_body", "the form must have a part named file, and before it nothing but one named link")

// SheetReading is exported because huma reads only such embedded types.
type SheetReading struct {
	Encoding    string `query:"encoding" doc:"Of a text file, such as windows-1252. By default it is found out."`
	Delimiter   string `query:"delimiter" doc:"comma, semicolon, tab, pipe, space, none or one character. By default it is found out."`
	Worksheet   string `query:"worksheet" doc:"The name of one in a workbook."`
	ContentType string `header:"Content-Type" hidden:"true"`
}

func (p *SheetReading) options() sheet.Options {
	return sheet.Options{Encoding: p.Encoding, Delimiter: p.Delimiter, Worksheet: p.Worksheet}
}

type campaignQuery struct {
	Template  string `query:"template" doc:"A URL with columns in braces, such as https://example.com/?c={id}."`
	URLColumn string `query:"url_column" doc:"The header, or the number from 1, of the column of URLs. Without it or a template, that is looked for."`
	IDColumn  string `query:"id_column" doc:"The column that gives each link its external_id."`
	DryRun    bool   `query:"dry_run" doc:"If true, report what would happen, and make no link and no sheet."`
	SheetReading
}

type previewQuery struct {
	Space string `query:"space" doc:"The ID or handle of a space in which the caller may make links. By default, the key's space."`
	SheetReading
}

type campaignSummary struct {
	DryRun          bool       `json:"dry_run"`
	Made            int64      `json:"made"`
	Present         int64      `json:"present"`
	Refused         int64      `json:"refused"`
	ExpiresAt       *time.Time `json:"expires_at"`
	Workbook        bool       `json:"workbook"`
	GuessedEncoding string     `json:"guessed_encoding,omitzero"`
}

type SheetPreview struct {
	Columns         []string   `json:"columns" nullable:"false" doc:"The headers. A sheet without any has column 1, column 2 and so on."`
	Rows            [][]string `json:"rows" nullable:"false" doc:"Up to 10, with a cell for each column."`
	URLColumn       int        `json:"url_column" doc:"The number, from 1, of the column of URLs. It is 0 if there is no clear one."`
	Workbook        bool       `json:"workbook" doc:"True for xlsx."`
	GuessedEncoding string     `json:"guessed_encoding,omitzero" doc:"Set if the file does not say its encoding, and is not UTF-8."`
}

func (a *API) routeCampaigns() {
	const tag, example = "Links", "name,url\nAda,https://example.com/welcome\n"
	routeUpload(a, operation{
		route: "POST /campaigns", id: "runCampaign", tag: tag, summary: "Give each row of a sheet its own link", example: example,
		description: "The body is a CSV, TSV or xlsx file, or a form with the links' settings in link and then the file. A second run gives the same links. " +
			"Each line of the answer has progress, a refused row, a part of the returned sheet in base64, or at the end a summary or an error.",
	}, []string{linesType}, a.runCampaign)
	a.listed[len(a.listed)-1].RequestBody.Content[formType] = &huma.MediaType{Schema: &huma.Schema{
		Type: "object", Required: []string{"file"}, Properties: map[string]*huma.Schema{
			"link": {Type: "string", Description: "JSON, as for POST /links but without url and code. It must come before the file."},
			"file": {Type: "string", Format: "binary"},
		},
	}}
	preview := operation{
		route: "POST /campaigns/preview", id: "previewSheet", tag: tag, summary: "Read a sheet's headers and first rows", example: example,
		description: "The body is a CSV, TSV or xlsx file. Nothing is stored.",
	}
	route(a, preview, a.previewSheet)
	a.takeUpload(preview)
}

// unpack returns the file of a body that may be a form, whose settings it decodes.
func (p *SheetReading) unpack(body spool.Upload, settings *NewLink) (spool.Upload, error) {
	mediaType, parameters, _ := mime.ParseMediaType(p.ContentType)
	if mediaType != formType {
		return body, nil
	}
	form := multipart.NewReader(body.Body, parameters["boundary"])
	part, err := form.NextPart()
	if err == nil && part.FormName() == "link" {
		encoded, readErr := io.ReadAll(io.LimitReader(part, maxSettingsBytes+1))
		if len(encoded) > maxSettingsBytes {
			return body, fault.New(fault.TooLarge, "body_too_large", "the links' settings are larger than the limit of 2 MiB")
		}
		if readErr != nil {
			return body, errBadForm
		}
		if err := decode(encoded, settings); err != nil {
			return body, err
		}
		part, err = form.NextPart()
	}
	if err != nil || part.FormName() != "file" {
		return body, errBadForm
	}
	return spool.Upload{Body: io.MultiReader(part, formEnd{form}), Size: -1}, nil
}

// formEnd fails on a part after the file, since settings that came there would be dropped in silence.
type formEnd struct{ form *multipart.Reader }

func (e formEnd) Read([]byte) (int, error) {
	_, err := e.form.NextPart()
	return 0, cmp.Or[error](err, errBadForm)
}

func (a *API) runCampaign(c *call, q *campaignQuery) (stream, error) {
	var settings NewLink
	file, err := q.unpack(c.upload, &settings)
	request := campaign.Request{
		Options: q.options(), Template: q.Template, URLColumn: q.URLColumn, IDColumn: q.IDColumn, Link: settings.draft(), DryRun: q.DryRun,
	}
	return func(w http.ResponseWriter) error {
		run, err := a.Campaigns.Receive(c, c.caller, request, file)
		if err != nil {
			return err
		}
		defer run.Close()
		return narrateFile(a, w, run.Progress, func(to io.Writer, report func(spool.Row) error) (campaignSummary, error) {
			parts := bufio.NewWriterSize(to, partBytes)
			s, err := run.Work(c, parts, report)
			if err == nil {
				err = parts.Flush()
			}
			return campaignSummary{
				DryRun: s.DryRun, Made: s.Made, Present: s.Present, Refused: s.Refused, ExpiresAt: timeOrNull(s.ExpiresAt),
				Workbook: s.Workbook, GuessedEncoding: s.GuessedEncoding,
			}, err
		})
	}, err
}

func (a *API) previewSheet(c *call, q *previewQuery) (SheetPreview, error) {
	file, err := q.unpack(c.upload, new(NewLink))
	if err != nil {
		return SheetPreview{}, err
	}
	preview, err := a.Campaigns.Preview(c, c.caller, spaceRef(q.Space), file, q.options())
	return SheetPreview(preview), err
}
