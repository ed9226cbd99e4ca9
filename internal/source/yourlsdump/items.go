package yourlsdump

import (
	"fmt"
	"net/netip"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/optional"
	"github.com/jaunt/jaunt/internal/source"
	"github.com/jaunt/jaunt/internal/text"
)

func (r *row) link() source.Item {
	l := &source.Link{Address: source.Address{Code: r.text(linkKeyword)}}
	return source.Item{Link: l, Refusal: r.fill(l)}
}

func (r *row) fill(l *source.Link) error {
	if err := r.flaw(linkKeyword, linkURL, linkTitle, linkTime, linkClicks); err != nil {
		return err
	}
	if l.Address.Code == "" {
		return fault.Field("code", "the keyword is empty")
	}
	l.URL = optional.Of(r.text(linkURL))
	if title := r.text(linkTitle); title != "" {
		l.Title = optional.Of(title)
	}
	if !utf8.ValidString(l.Address.Code) || !utf8.ValidString(l.URL.Value) || !utf8.ValidString(l.Title.Value) {
		l.Address.Code = strings.ToValidUTF8(l.Address.Code, "\ufffd")
		return fault.Field("encoding", "the row is not valid UTF-8; name the dump's encoding with --encoding")
	}
	var valid bool
	if l.CreatedAt, valid = parseTime(r.text(linkTime), r.zone); !valid && r.text(linkTime) != "" {
		return r.notTime("created_at", linkTime)
	}
	if clicks := r.text(linkClicks); clicks != "" {
		count, err := strconv.ParseUint(clicks, 10, 63)
		if err != nil {
			return fault.Field("clicks", fmt.Sprintf("clicks is %q, which is not a count", text.Excerpt(clicks)))
		}
		l.Visits, l.Counted = int64(count), true
	}
	return nil
}

func (r *row) click() source.Item {
	if err := r.flaw(clickTime, clickKeyword, clickReferrer, clickAgent, clickAddress, clickCountry); err != nil {
		return source.Item{Refusal: err}
	}
	at, _ := parseTime(string(r.values[clickTime].bytes), r.zone)
	if at.IsZero() {
		return source.Item{Refusal: r.notTime("click_time", clickTime)}
	}
	// YOURLS cuts headers by bytes, also in the middle of a character.
	c := &source.Click{
		Address: source.Address{Code: r.text(clickKeyword)}, At: at,
		UserAgent: wellFormed(r.text(clickAgent)), Country: strings.ToUpper(r.text(clickCountry)),
	}
	if string(r.values[clickReferrer].bytes) != "direct" {
		c.Referrer = wellFormed(r.text(clickReferrer))
	}
	// Plug-ins for privacy store a hash or nothing here, which leaves the click without an address.
	c.IP, _ = netip.ParseAddr(string(r.values[clickAddress].bytes))
	return source.Item{Click: c}
}

func wellFormed(s string) string {
	if utf8.ValidString(s) {
		return s
	}
	return strings.ToValidUTF8(s, "")
}

func (r *row) flaw(places ...int) error {
	for _, place := range places {
		if flaw := r.values[place].flaw; flaw != "" {
			return fault.New(fault.Invalid, "invalid_row", r.table.role.columns[place]+" "+flaw)
		}
	}
	return nil
}

func (r *row) notTime(field string, place int) error {
	return fault.Field(field, fmt.Sprintf("%s is %q, which is not a time such as 2026-01-02 15:04:05",
		r.table.role.columns[place], text.Excerpt(r.text(place))))
}

// parseTime takes MySQL's date of zeros for valid, and gives the zero time for it.
func parseTime(written string, zone *time.Location) (_ time.Time, valid bool) {
	at, err := time.ParseInLocation(time.DateTime, written, zone)
	if err != nil {
		return time.Time{}, strings.HasPrefix(written, "0000-00-00")
	}
	return at.UTC(), true
}

// text gives a value in UTF-8, as far as the dump tells how.
func (r *row) text(place int) string {
	raw := r.values[place].bytes
	switch {
	case r.latin1 && !utf8.Valid(raw):
		return fromLatin1(raw)
	case r.table.latin1[place]:
		return undouble(string(raw))
	}
	return string(raw)
}

// fromLatin1 reads MySQL's latin1: Windows-1252, whose five gaps are control characters.
func fromLatin1(raw []byte) string {
	var decoded strings.Builder
	for _, b := range raw {
		r := charmap.Windows1252.DecodeByte(b)
		if r == utf8.RuneError {
			r = rune(b)
		}
		decoded.WriteRune(r)
	}
	return decoded.String()
}

// undouble mends "Ã©". Old versions of YOURLS put UTF-8 into latin1 columns, and a dump encodes each byte of it again.
// Real latin1 text is hardly ever valid UTF-8.
func undouble(s string) string {
	if utf8.RuneCountInString(s) == len(s) {
		return s
	}
	stored := make([]byte, 0, len(s))
	for _, r := range s {
		b, found := charmap.Windows1252.EncodeRune(r)
		if !found {
			if r > 0x9f {
				return s
			}
			b = byte(r)
		}
		stored = append(stored, b)
	}
	if !utf8.Valid(stored) {
		return s
	}
	return string(stored)
}
