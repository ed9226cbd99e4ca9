package bus

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/jaunt/jaunt/internal/click"
)

const (
	someJournal = "5e0c1a52-8d0b-4f3e-9c55-0b6f1d2a7e44"
	// Each text is its column's name, so a text in the wrong field shows.
	releasedMessage = `{"clicks":[{"id":"` + someJournal + `:4294967308","clicked_at":"2027-01-15T08:00:00.000001Z",` +
		`"space":7,"domain_id":1,"link_id":42,"visitor":"00000000000000ff","bot":true,"country":"country","region":"region",` +
		`"city":"city","device":"device","os":"os","browser":"browser","language":"language","referrer":"referrer",` +
		`"source":"source","utm_source":"utm_source","utm_medium":"utm_medium","utm_campaign":"utm_campaign",` +
		`"variant":"variant","user_agent":"user_agent","referrer_url":"referrer_url"}]}`
)

func TestTheFormOfClicksNeverChanges(t *testing.T) {
	row := click.Row{Offset: 1<<32 + 12, At: 1800000000_000001, LinkID: 42, SpaceID: 7, DomainID: 1, VisitorHash: 255, AddressHash: 9, Bot: true}
	for i := range row.Texts {
		row.Texts[i] = uint32(i + 1)
	}
	batch := &click.Batch{Journal: someJournal, Rows: []click.Row{row}, Texts: append([]string{""}, click.TextColumns[:]...)}
	if got := string(packClicks(batch, maxMessageBytes)[0].body); got != releasedMessage {
		t.Errorf("got  %s\nwant %s", got, releasedMessage)
	}
	read, err := unpackClicks([]byte(releasedMessage))
	if row.AddressHash = 0; err != nil || read.Journal != someJournal || read.Rows[0] != row || !slices.Equal(read.Texts, batch.Texts) {
		t.Errorf("read %+v, %v", read, err)
	}
}

func TestMessagesKeepToTheLimitAndToOneSpace(t *testing.T) {
	// Quotes double in JSON, and only one of a click's texts is longer than this.
	batch := &click.Batch{Journal: someJournal, Texts: []string{"", strings.Repeat(`"`, 256), strings.Repeat(`"`, 1024)}}
	for i := range 300 {
		row := click.Row{Offset: math.MaxUint64 - 300 + uint64(i), SpaceID: int64(i % 3)}
		for column := range i % (len(row.Texts) + 1) {
			row.Texts[column] = uint32(1 + column/(len(row.Texts)-2))
		}
		batch.Rows = append(batch.Rows, row)
	}
	const limit = minMessageBytes - headBytes
	var offsets []uint64
	for _, p := range packClicks(batch, limit) {
		read, err := unpackClicks(p.body)
		if err != nil || len(p.body) > limit {
			t.Fatalf("a message of %d bytes: %v", len(p.body), err)
		}
		if read.Rows[0].Offset != p.first || read.Rows[len(read.Rows)-1].Offset != p.last {
			t.Errorf("a message's ID names %d to %d, which it does not hold", p.first, p.last)
		}
		for _, row := range read.Rows {
			if offsets = append(offsets, row.Offset); row.SpaceID != p.spaceID {
				t.Errorf("a click of space %d went to space %d", row.SpaceID, p.spaceID)
			}
		}
	}
	slices.Sort(offsets)
	if !slices.EqualFunc(offsets, batch.Rows, func(offset uint64, row click.Row) bool { return offset == row.Offset }) {
		t.Errorf("the messages hold %d clicks, which are not the batch's %d", len(offsets), len(batch.Rows))
	}
}

func FuzzUnpackClicks(f *testing.F) {
	f.Add([]byte(releasedMessage))
	f.Add([]byte(`{"clicks":[{"id":"a:1","visitor":"0"},{"id":"b:2","visitor":"0"}]}`))
	f.Fuzz(func(t *testing.T, body []byte) {
		batch, err := unpackClicks(body)
		if err != nil {
			return
		}
		for _, row := range batch.Rows {
			if int(slices.Max(row.Texts[:])) >= len(batch.Texts) {
				t.Errorf("%+v points beyond the %d texts", row, len(batch.Texts))
			}
		}
	})
}
