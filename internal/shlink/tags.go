package shlink

import (
	"cmp"
	"net/http"

	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/link"
)

// maxRespelled is more tags than a filter may have.
const maxRespelled = 101

var tagOrders = map[string]link.TagOrder{"shortUrlsCount": link.TagsByLinks, "visits": link.TagsByVisits, "nonBotVisits": link.TagsByClicks}

func sendTags[Shown any](c *call, counted bool, show func(*link.TagCount) Shown) error {
	field, descending := c.query.order()
	q := link.TagQuery{Term: c.query.trimmed("searchTerm"), Order: cmp.Or(tagOrders[field], link.TagsByName), Descending: descending, Counted: counted}
	p := c.query.paging(everything, maxHeld)
	if err := c.query.err(); err != nil {
		return err
	}
	tags, total, err := c.Catalog.Tags(c, c.caller, q, p.Span)
	if err != nil {
		return err
	}
	return sendPage(c, "tags", p, total, oneBatch(tags), show)
}

func (c *call) listTags() error {
	return sendTags(c, false, func(t *link.TagCount) string { return t.Tag })
}

func (c *call) tagStats() error {
	type shown struct {
		Tag            string  `json:"tag"`
		ShortURLsCount int64   `json:"shortUrlsCount"`
		VisitsSummary  summary `json:"visitsSummary"`
	}
	return sendTags(c, true, func(t *link.TagCount) shown { return shown{t.Tag, t.Links, summaryOf(t.Clicks, t.Bots)} })
}

func (c *call) renameTag() error {
	in, err := c.body()
	if err != nil {
		return err
	}
	from, to := in.required("oldName"), in.required("newName")
	if err := in.err(); err != nil {
		return err
	}
	err = c.Catalog.RenameTag(c, c.caller, from, to)
	if codeOf(err) == "tag_taken" {
		p := newProblem(http.StatusConflict, "tag-conflict", "Tag conflict", fault.From(err).Detail)
		p.OldName, p.NewName = from, to
		return p
	}
	return c.done(aboutTag(from, err))
}

func (c *call) deleteTags() error {
	tags := c.query.list("tags")
	if err := c.query.err(); err != nil {
		return err
	}
	return c.done(aboutTag("", c.Catalog.RemoveTags(c, c.caller, tags)))
}

func aboutTag(tag string, err error) error {
	switch {
	case codeOf(err) == "tag_not_found":
		p := newProblem(http.StatusNotFound, "tag-not-found", "Tag not found", fault.From(err).Detail)
		p.Tag = tag
		return p
	case codeOf(err) == "forbidden":
		return newProblem(http.StatusForbidden, "forbidden-tag-operation", "Forbidden tag operation", fault.From(err).Detail)
	}
	return err
}

// respell gives a filter's tags the form that creation would, except those that the space has as they are written.
func (c *call) respell(tags []string) error {
	for i, tag := range tags[:min(len(tags), maxRespelled)] {
		if normal := normalTag(tag); normal != tag {
			if exists, err := c.Catalog.HasTag(c, c.caller, tag); err != nil {
				return err
			} else if !exists {
				tags[i] = normal
			}
		}
	}
	return nil
}
