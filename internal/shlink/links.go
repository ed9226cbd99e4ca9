package shlink

import (
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/link"
	"github.com/jaunt/jaunt/internal/optional"
	"github.com/jaunt/jaunt/internal/shlinkrule"
	"github.com/jaunt/jaunt/internal/source/jsonl"
	"github.com/jaunt/jaunt/internal/text"
)

func (c *call) address() link.Address {
	return link.Address{Domain: c.otherThanDefault(c.query.text("domain")), Code: c.named}
}

// find refuses a query that it cannot read, which could otherwise stand for the link on another domain.
func (c *call) find(need access.Role) (link.Link, error) {
	at := c.address()
	if err := c.query.err(); err != nil {
		return link.Link{}, err
	}
	return c.Links.Find(c, c.caller, at, need)
}

func (c *call) getLink() error {
	if _, err := c.find(access.Viewer); err != nil {
		return err
	}
	view, err := c.Links.Get(c, c.caller, c.address())
	return answer(c, shortURLOf(&view), err)
}

func (c *call) deleteLink() error {
	if _, err := c.find(access.Editor); err != nil {
		return err
	}
	return c.done(c.Links.Delete(c, c.caller, c.address()))
}

func (c *call) editLink() error {
	in, err := c.body()
	if err != nil {
		return err
	}
	patch := in.linkFields()
	if err := in.err(); err != nil {
		return err
	}
	l, err := c.find(access.Editor)
	if err != nil {
		return err
	}
	// Clients send back what they read, which must not change what was written in Jaunt's wider forms.
	patch.Tags.Value = normalTags(patch.Tags.Value, l.Details.Tags)
	if patch.Title.Value != l.Title {
		patch.Title.Value = cutTitle(patch.Title.Value)
	}
	view, err := c.Links.Edit(c, c.caller, c.address(), patch)
	return answer(c, shortURLOf(&view), err)
}

var linkOrders = map[string]link.Order{
	"longUrl": link.ByURL, "shortCode": link.ByCode, "dateCreated": link.ByCreation, "title": link.ByTitle,
	"visits": link.ByVisits, "nonBotVisits": link.ByClicks,
}

func (in *input) criteria() link.Criteria {
	criteria := link.Criteria{Order: link.ByCreation, Descending: true}
	if field, descending := in.order(); field != "" {
		if criteria.Order, criteria.Descending = linkOrders[field], descending; criteria.Order == "" {
			in.reject("orderBy", fmt.Sprintf(
				"must be longUrl, shortCode, dateCreated, title, visits or nonBotVisits, not %q", text.Excerpt(field)))
		}
	}
	criteria.Tags = link.TagSet{Names: in.list("tags"), All: in.choice("tagsMode", "any", "all") == "all"}
	criteria.WithoutTags = link.TagSet{Names: in.list("excludeTags"), All: in.choice("excludeTagsMode", "any", "all") == "all"}
	criteria.From, criteria.To = in.period()
	criteria.WithoutUsedUp, criteria.WithoutPast = in.flag("excludeMaxVisitsReached").Value, in.flag("excludePastValidUntil").Value
	if in.text("apiKeyName") != "" {
		in.reject("apiKeyName", "cannot be answered, since Jaunt does not record which key made a link")
	}
	return criteria
}

func (c *call) listLinks() error {
	in := c.query
	criteria, p, term, host := in.criteria(), in.paging(10, maxStreamed), in.trimmed("searchTerm"), in.text("domain")
	exported := in.flag(jsonl.Parameter).Value
	if err := in.err(); err != nil {
		return err
	}
	home, known, err := c.filterDomain(host)
	if err != nil {
		return err
	}
	if !known {
		return sendPage(c, "shortUrls", p, 0, oneBatch[link.View](nil), shortURLOf)
	}
	if home != nil {
		criteria.DomainID = home.ID
	}
	for _, tags := range [][]string{criteria.Tags.Names, criteria.WithoutTags.Names} {
		if err := c.respell(tags); err != nil {
			return err
		}
	}
	batches, total, err := c.Catalog.Select(c, c.caller, criteria, term, p.Span)
	if err != nil {
		return err
	}
	return sendPage(c, "shortUrls", p, total, batches, func(v *link.View) shortURL {
		shown := shortURLOf(v)
		if shown.Tags = slices.Sorted(slices.Values(shown.Tags)); exported {
			shown.Export = new(jsonl.LineOf(v, false))
		}
		return shown
	})
}

type ruleList struct {
	DefaultLongURL string            `json:"defaultLongUrl"`
	RedirectRules  []shlinkrule.Rule `json:"redirectRules"`
}

func rulesOf(l *link.Link) ruleList {
	shown, _ := shlinkrule.FromJaunt(l.Behaviour().Rules)
	return ruleList{l.URL, shown}
}

func (c *call) getRules() error {
	l, err := c.find(access.Viewer)
	return answer(c, rulesOf(&l), err)
}

func (c *call) setRules() error {
	l, err := c.find(access.Editor)
	if err != nil {
		return err
	}
	in, err := c.body()
	if err != nil {
		return err
	}
	var posted []shlinkrule.Rule
	if !in.isSet(shlinkrule.Field) || json.Unmarshal(in.fields[shlinkrule.Field], &posted) != nil {
		return invalidData("redirectRules must be a list of objects, each with a longUrl and a list of conditions whose parts are texts", shlinkrule.Field)
	}
	if _, hidden := shlinkrule.FromJaunt(l.Behaviour().Rules); hidden > 0 {
		return invalidData("the link has rules that this API cannot show, and that would be lost; edit them in Jaunt", shlinkrule.Field)
	}
	rules, err := shlinkrule.ToJaunt(posted)
	if err != nil {
		return err
	}
	view, err := c.Links.Edit(c, c.caller, c.address(), link.Fields{BehaviourFields: link.BehaviourFields{Rules: optional.Of(rules)}})
	return answer(c, rulesOf(&view.Link), err)
}
