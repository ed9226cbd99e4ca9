package client

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"mime/multipart"
	"net/url"
	"time"
)

// SheetReading settles what the server cannot tell from a file. It finds out each that is empty.
type SheetReading struct{ Encoding, Delimiter, Worksheet string }

func (r SheetReading) query(more map[string]string) url.Values {
	more["encoding"], more["delimiter"], more["worksheet"] = r.Encoding, r.Delimiter, r.Worksheet
	return parameters(more)
}

// Campaign asks for a link for each row of a sheet. It names columns by their headers, or by their numbers from 1.
type Campaign struct {
	// Template is a URL with columns in braces. Without it or a URLColumn, the column of URLs is looked for.
	Template, URLColumn string
	// IDColumn gives each link its ExternalID.
	IDColumn string
	// Link has what all links share, and no URL or code.
	Link   NewLink
	DryRun bool
	SheetReading
}

// CampaignSummary counts the rows. In a dry run it says what would happen.
type CampaignSummary struct {
	DryRun bool  `json:"dry_run"`
	Made   int64 `json:"made"`
	// Present rows had their links from an earlier run. Those keep their settings.
	Present int64 `json:"present"`
	Refused int64 `json:"refused"`
	// ExpiresAt is that of the first new link. It is nil for never, and in a dry run.
	ExpiresAt *time.Time `json:"expires_at"`
	// Workbook says that the sheet is xlsx.
	Workbook        bool   `json:"workbook"`
	GuessedEncoding string `json:"guessed_encoding,omitzero"`
}

// RunCampaign gives each row of a CSV, TSV or xlsx file its own link, and writes the sheet with them to out.
// After an error out may have a part of it. Running the campaign again gives the same links.
func (c *Client) RunCampaign(ctx context.Context, campaign Campaign, file io.Reader, out io.Writer, w Watcher) (_ CampaignSummary, err error) {
	if campaign.Link.Space, err = c.plainRef(ctx, campaign.Link.Space); err != nil {
		return CampaignSummary{}, err
	}
	settings, err := json.Marshal(campaign.Link)
	if err = cmp.Or(checkUTF8(campaign.Link), err); err != nil {
		return CampaignSummary{}, err
	}
	// The form is written without its file, which is then streamed in at its place. A buffer takes every write.
	var frame bytes.Buffer
	form := multipart.NewWriter(&frame)
	_ = form.WriteField("link", string(settings))
	_, _ = form.CreateFormFile("file", "sheet")
	place := frame.Len()
	_ = form.Close()

	r := upload("/campaigns", campaign.query(map[string]string{
		"template": campaign.Template, "url_column": campaign.URLColumn, "id_column": campaign.IDColumn, "dry_run": ifTrue(campaign.DryRun),
	}), io.MultiReader(bytes.NewReader(frame.Bytes()[:place]), file, bytes.NewReader(frame.Bytes()[place:])))
	r.fileType = form.FormDataContentType()
	return watchFile[CampaignSummary](ctx, c, r, out, w)
}

// SheetPreview is the start of a sheet.
type SheetPreview struct {
	Columns []string   `json:"columns"`
	Rows    [][]string `json:"rows"`
	// URLColumn counts from 1, and is 0 if no column is clearly that of the URLs.
	URLColumn       int    `json:"url_column"`
	Workbook        bool   `json:"workbook"`
	GuessedEncoding string `json:"guessed_encoding,omitzero"`
}

// PreviewSheet returns a sheet's headers and first rows, to one who may make links in the space.
func (c *Client) PreviewSheet(ctx context.Context, space SpaceRef, file io.Reader, reading SheetReading) (preview SheetPreview, err error) {
	if space, err = c.plainRef(ctx, space); err != nil {
		return preview, err
	}
	body, err := c.openStream(ctx, upload("/campaigns/preview", reading.query(map[string]string{"space": space.parameter()}), file), "application/json")
	if err != nil {
		return preview, err
	}
	defer body.Close()
	err = json.NewDecoder(body).Decode(&preview)
	return preview, err
}
