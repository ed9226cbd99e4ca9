package gather

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/jaunt/jaunt/internal/click"
)

const someJournal = "5e0c1a52-8d0b-4f3e-9c55-0b6f1d2a7e44"

// sent is the message with the clicks from one number to before another. Click n lies at 10n, and has n as a text.
func sent(t *testing.T, from, to uint64) *parcel {
	t.Helper()
	b := &click.Batch{Journal: someJournal, From: 10 * from, To: 10 * to, Earlier: from, Texts: []string{"", "unused"}}
	for n := from; n < to; n++ {
		row := click.Row{Offset: 10 * n, AddressHash: ^n}
		row.Texts[3], b.Texts = uint32(len(b.Texts)), append(b.Texts, fmt.Sprint(n))
		b.Rows = append(b.Rows, row)
	}
	body, err := encode(b, "")
	if err != nil {
		t.Fatal(err)
	}
	p, err := decode(body)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestRepeatsInOtherCutsAreDroppedAndGapsCounted(t *testing.T) {
	journals := map[string]progress{someJournal: {20, 2}}
	joined, missing := join([]*parcel{sent(t, 0, 1), sent(t, 1, 4), sent(t, 2, 3), sent(t, 3, 5), sent(t, 8, 9)}, journals)
	if len(joined) != 1 || missing != 3 || journals[someJournal] != (progress{90, 9}) {
		t.Fatalf("%d parcels, %d clicks missing, progress %v", len(joined), missing, journals)
	}
	var got []string
	for _, row := range joined[0].Rows {
		got = append(got, fmt.Sprintf("%d %d %s%s", row.Offset, ^row.AddressHash, joined[0].Texts[row.Texts[3]], joined[0].Texts[row.Texts[0]]))
	}
	if want := []string{"20 2 2", "30 3 3", "40 4 4", "80 8 8"}; !slices.Equal(got, want) || joined[0].To != 90 {
		t.Errorf("got %q up to %d; want %q", got, joined[0].To, want)
	}
}

func TestMessagesOfOtherReleasesAndBrokenOnes(t *testing.T) {
	const head = `{"version": 1, "journal": "` + someJournal + `", "to": 9, "texts": ["", "DE"], `
	for body, want := range map[string]string{
		head + `"later": true, "rows": [{"o": 1, "x": [1,0,0,0,0,0,0,0,0,0,0,0,0,0,0,7], "later": 1}]}`: "read",
		`{"rows": "of another shape", "version": 2}`:                                                    "newer",
		`{"version": 2}`:                                   "newer",
		head + `"rows": [{"o": 1, "x": [2]}]}`:             "broken",
		head + `"rows": [{"o": 2}, {"o": 2}]}`:             "broken",
		head + `"rows": [{"o": 9}]}`:                       "broken",
		`{"version": 1, "journal": "none", "texts": [""]}`: "broken",
		`{`: "broken",
	} {
		got := "read"
		if _, err := decode([]byte(body)); errors.Is(err, errNewer) {
			got = "newer"
		} else if err != nil {
			got = "broken"
		}
		if got != want {
			t.Errorf("%s is %s; want %s", body, got, want)
		}
	}
}
