package pull

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"time"

	"github.com/jaunt/jaunt/internal/source"
	"github.com/jaunt/jaunt/internal/text"
)

const visitsPerPage = 2000

type shlinkVisit struct {
	Date         string `json:"date"`
	Referer      string `json:"referer"`
	UserAgent    string `json:"userAgent"`
	PotentialBot *bool  `json:"potentialBot"`
	Location     struct {
		CountryCode string `json:"countryCode"`
		RegionName  string `json:"regionName"`
		CityName    string `json:"cityName"`
	} `json:"visitLocation"`
}

// giveWithVisits gives the link, and then its visits in the order in which Shlink stored them.
func (s *shlink) giveWithVisits(ctx context.Context, e entry, each func(source.Item) error) error {
	l := e.Link
	v := visitReader{shlink: s, address: l.Address, each: each}
	v.path, v.query = about(l, "visits")
	var newest *shlinkPage
	if l.Visits > 0 {
		var err error
		if newest, err = v.fetch(ctx, 1); err != nil {
			return err
		}
		if newest == nil {
			l.Losses = append(l.Losses, "Shlink answered 404 when asked for its visits, so only their number is kept")
		} else {
			l.Visits = max(l.Visits, int64(newest.total()))
		}
	}
	if l.MaxClicks.Given && !e.exported {
		l.ClicksSpent = min(l.Visits, l.MaxClicks.Value)
	}
	if err := each(source.Item{Link: l}); err != nil || newest == nil {
		return err
	}
	if len(newest.Data) >= newest.total() {
		return v.giveRows(newest.Data)
	}
	return v.givePages(ctx, newest)
}

// total is also right for the oldest servers, which give all visits without pagination.
func (p *shlinkPage) total() int { return max(len(p.Data), int(p.Pagination.TotalItems)) }

type visitReader struct {
	*shlink
	address source.Address
	path    string
	query   url.Values
	each    func(source.Item) error
}

func (v *visitReader) fetch(ctx context.Context, number int) (*shlinkPage, error) {
	return v.page(ctx, v.path, v.query, number, visitsPerPage)
}

// givePages reads from the last page to the first. Visits have no ID and come newest first, so one is known by its
// distance from the oldest, which new visits do not change.
func (v *visitReader) givePages(ctx context.Context, newest *shlinkPage) error {
	wanted, size := newest.total(), max(1, len(newest.Data))
	if err := v.freeze(ctx, newest); err != nil {
		return err
	}
	given, total := 0, wanted
	for idle := 0; given < wanted && idle < maxIdlePages; idle++ {
		number := (total-given-1)/size + 1
		page, err := v.fetch(ctx, number)
		if err != nil {
			return err
		}
		if page == nil || page.total() < wanted {
			// The link or its visits have just been deleted.
			return nil
		}
		total = page.total()
		// The row at index i has above-1-i visits before it.
		above := total - (number-1)*size
		from, to := max(0, above-wanted), above-given
		if to > len(page.Data) || to <= from {
			continue
		}
		if err := v.giveRows(page.Data[from:to]); err != nil {
			return err
		}
		given, idle = given+to-from, 0
	}
	if given < wanted {
		return unavailable(fmt.Sprintf("Shlink counts %d visits of %q, but its pages gave %d", wanted, text.Excerpt(v.address.Code), given))
	}
	return nil
}

// freeze keeps new visits off the pages, since Shlink counts and lists in two queries, between which a busy link gets
// more. It does without if that would hide any, as when the last stored were imported ones with old dates.
func (v *visitReader) freeze(ctx context.Context, newest *shlinkPage) error {
	var latest time.Time
	for _, row := range newest.Data {
		visit, _ := decodeRow[shlinkVisit](row)
		// The date goes back as it came, because some versions ignore its offset.
		if at := new(checker).time("date", visit.Date); at.After(latest) {
			latest = at
			v.query.Set("endDate", visit.Date)
		}
	}
	frozen, err := v.page(ctx, v.path, v.query, 1, 1)
	if frozen == nil || frozen.total() < newest.total() {
		v.query.Del("endDate")
	}
	return err
}

func (v *visitReader) giveRows(newestFirst rows) error {
	for _, row := range slices.Backward(newestFirst) {
		if err := v.each(visitItem(v.address, row)); err != nil {
			return err
		}
	}
	return nil
}

func visitItem(address source.Address, row []byte) source.Item {
	in, err := decodeRow[shlinkVisit](row)
	c := checker{err}
	click := &source.Click{
		Address: address, At: c.time("date", in.Date), UserAgent: in.UserAgent, Referrer: in.Referer,
		Country: in.Location.CountryCode, Region: in.Location.RegionName, City: in.Location.CityName,
		Bot: in.PotentialBot != nil && *in.PotentialBot, BotKnown: in.PotentialBot != nil,
	}
	if click.At.IsZero() {
		c.refuse("it has no date")
	}
	if c.refusal != nil {
		return source.Item{Refusal: badRow(fmt.Sprintf("a visit of %q: %v", text.Excerpt(address.Code), c.refusal))}
	}
	return source.Item{Click: click}
}
