package pull

import (
	"context"
	"encoding/json"
	"net/url"
	"strconv"

	"github.com/jaunt/jaunt/internal/optional"
	"github.com/jaunt/jaunt/internal/source"
)

// kutt lists the links of the key's owner, newest first.
type kutt struct {
	*caller
	linksOnly
}

// linksOnly is for a product whose list says all that there is.
type linksOnly struct{}

func (linksOnly) give(_ context.Context, e entry, each func(source.Item) error) error {
	return each(e.Item)
}

func newKutt(c *caller) *kutt {
	c.name = "Kutt"
	c.header.Set("X-Api-Key", c.key)
	c.trimBase("/links", "/api/v2", "/api")
	return &kutt{caller: c}
}

func (k *kutt) check(ctx context.Context) error {
	_, err := k.list(ctx, 0, 1)
	return err
}

func (k *kutt) list(ctx context.Context, offset, limit int) (listing, error) {
	a, err := k.call(ctx, "/api/v2/links", url.Values{"skip": {strconv.Itoa(offset)}, "limit": {strconv.Itoa(limit)}}, nil)
	if err != nil {
		return listing{}, err
	}
	body := struct {
		Total count `json:"total"`
		Data  rows  `json:"data"`
	}{Total: -1}
	if a.isMissing() || json.Unmarshal(a.body, &body) != nil || body.Data == nil || body.Total < 0 {
		return listing{}, k.foreign(a)
	}
	page := listing{start: offset, total: int(body.Total)}
	for _, row := range body.Data {
		page.entries = append(page.entries, kuttEntry(row))
	}
	return page, nil
}

type kuttLink struct {
	Address     string `json:"address"`
	Domain      string `json:"domain"`
	Target      string `json:"target"`
	Description string `json:"description"`
	Banned      bool   `json:"banned"`
	Password    bool   `json:"password"`
	ExpireIn    string `json:"expire_in"`
	VisitCount  count  `json:"visit_count"`
	CreatedAt   string `json:"created_at"`
	UpdatedAt   string `json:"updated_at"`
}

func kuttEntry(row []byte) entry {
	in, err := decodeRow[kuttLink](row)
	c := checker{err}
	l := &source.Link{
		Address:   source.Address{Host: in.Domain, Code: in.Address},
		CreatedAt: c.time("created_at", in.CreatedAt), UpdatedAt: c.time("updated_at", in.UpdatedAt),
		Visits: c.count("visit_count", in.VisitCount), Counted: true,
	}
	l.URL, l.Description = optional.Of(in.Target), unlessZero(in.Description)
	l.ExpiresAt = unlessZero(c.time("expire_in", in.ExpireIn))
	switch {
	case in.Banned:
		l.Withheld = "it is banned at its source"
	case in.Password:
		l.Withheld = "it has a password at its source"
	}
	return newEntry(row, l, c.refusal, in.CreatedAt)
}
