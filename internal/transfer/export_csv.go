package transfer

import (
	"context"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/jaunt/jaunt/internal/domain"
	"github.com/jaunt/jaunt/internal/link"
	"github.com/jaunt/jaunt/internal/sheet"
)

// Programs read these columns, so new ones go at the end.
var csvHeader = strings.Fields(`short_url domain code url title description tags source external_id clicks bots last_click_at
	status created_at expires_at guarded`)

// WriteCSV starts with a byte order mark if asked to, without which Excel misreads all that is not ASCII.
func (e *Export) WriteCSV(ctx context.Context, w io.Writer, bom bool) error {
	out := sheet.NewWriter(w, sheet.Form{BOM: bom})
	if err := out.Write(csvHeader...); err != nil {
		return err
	}
	err := e.each(ctx, func(v *link.View) error {
		host := v.Domain
		if v.DomainID == domain.DefaultID {
			host = ""
		}
		return out.Write(v.ShortURL, host, v.Code, v.URL, v.Title, v.Details.Description, sheet.JoinTags(v.Details.Tags), v.Source,
			v.ExternalID, strconv.FormatInt(v.Clicks, 10), strconv.FormatInt(v.Bots, 10), timeCell(v.LastClickAt), string(v.Status),
			timeCell(v.CreatedAt), timeCell(v.ExpiresAt), guards(&v.Link))
	})
	if err != nil {
		return err
	}
	return out.Close()
}

func timeCell(at time.Time) string {
	if at.IsZero() {
		return ""
	}
	return at.UTC().Format(time.RFC3339Nano)
}

// guards names what keeps visitors from a link and has no column, so that an import can pause it.
func guards(l *link.Link) string {
	var names []string
	b := l.Behaviour()
	for _, guard := range [...]struct {
		name string
		set  bool
	}{
		{"password", b.PasswordHash != ""}, {"private", b.Private}, {"max_clicks", b.MaxClicks > 0},
		{"starts_at", b.StartsAt.After(time.Now())}, {"review", l.Restraint() != link.Unrestrained},
	} {
		if guard.set {
			names = append(names, guard.name)
		}
	}
	return strings.Join(names, ", ")
}
