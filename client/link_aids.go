package client

import (
	"context"
	"strconv"
	"strings"
)

// Availability says whether a custom code could be taken when it was asked. Nothing is reserved.
type Availability struct {
	Available bool `json:"available"`
	// ShortURL is empty if the code or the domain cannot be used at all.
	ShortURL string `json:"short_url"`
	// Code and Detail are those of the [Problem] that creating the link would get.
	Code   string `json:"code,omitempty"`
	Detail string `json:"detail,omitempty"`
}

// Availability asks whether the key could make a link with this code in the space.
func (c *Client) Availability(ctx context.Context, space SpaceRef, ref LinkRef) (Availability, error) {
	space, err := c.plainRef(ctx, space)
	if err != nil {
		return Availability{}, err
	}
	query := parameters(map[string]string{"space": space.parameter(), "code": ref.Code, "domain": ref.Domain})
	return fetch[Availability](ctx, c, get("/availability", query))
}

// Tag is on at least one link that is not deleted.
type Tag struct {
	Tag string `json:"tag"`
}

// Tags lists those of a space that start with the prefix, in the order of their bytes.
func (c *Client) Tags(space SpaceRef, prefix string) List[Tag] {
	return listInSpace[Tag](c, "/tags", space, map[string]string{"prefix": prefix})
}

// SparklineQuery asks for the daily clicks of up to 100 links of one space.
type SparklineQuery struct {
	Space   SpaceRef
	LinkIDs []int64
	// Days is up to 90, and 14 by default. The last is today.
	Days int
	// Zone is an IANA name. The default is UTC.
	Zone string
}

// Sparkline has a link's clicks by people on each day, oldest first.
type Sparkline struct {
	LinkID int64   `json:"link_id"`
	Clicks []int64 `json:"clicks"`
}

// Sparklines answers in the order of the IDs.
func (c *Client) Sparklines(ctx context.Context, q SparklineQuery) ([]Sparkline, error) {
	space, err := c.plainRef(ctx, q.Space)
	if err != nil {
		return nil, err
	}
	ids := make([]string, len(q.LinkIDs))
	for i, id := range q.LinkIDs {
		ids[i] = strconv.FormatInt(id, 10)
	}
	query := parameters(map[string]string{"space": space.parameter(), "link_ids": strings.Join(ids, ","), "tz": q.Zone})
	if q.Days != 0 {
		query.Set("days", strconv.Itoa(q.Days))
	}
	return fetchItems[Sparkline](ctx, c, get("/sparklines", query), len(ids))
}
