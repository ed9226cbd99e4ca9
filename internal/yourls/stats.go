package yourls

import (
	"cmp"
	"fmt"
	"iter"
	"net/http"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/link"
	"github.com/jaunt/jaunt/internal/source/jsonl"
	"github.com/jaunt/jaunt/internal/text"
)

const (
	maxLimit  = 100_000
	statsHint = "Need either XML or JSON format for stats"
)

func statsAnswer(members ...field) answer {
	return answer{status: http.StatusOK, simple: statsHint, fields: append(members, str("statusCode", "200"), str("message", "success"))}
}

func counted(v *link.View) []field {
	return fields(str("shorturl", v.ShortURL), str("url", v.URL), str("title", v.Title),
		str("timestamp", date(v.CreatedAt)), str("ip", ""), number("clicks", v.Clicks))
}

// listed attaches the link's export for another Jaunt that asks for it.
func (c *call) listed(rank int, v *link.View) (_ field, err error) {
	members := counted(v)
	if c.params[jsonl.Parameter] == "1" {
		var line []byte
		line, err = json.Marshal(jsonl.LineOf(v, false), jsontext.EscapeForHTML(true), jsontext.EscapeForJS(true))
		members = append(members, field{name: "jaunt", value: string(line), isJSON: true})
	}
	return object("link_"+strconv.Itoa(rank), members...), err
}

func totals(name string, tally link.Tally) field {
	return object(name, number("total_links", tally.Links), number("total_clicks", tally.Clicks))
}

func linkStats(c *call) answer {
	v, err := c.Links.Get(c, c.caller, c.address(c.params["shorturl"]))
	if fault.Is(err, fault.NotFound) {
		return answer{status: http.StatusNotFound, simple: statsHint, fields: fields(str("statusCode", "404"), str("message", notFoundMessage))}
	} else if err != nil {
		return c.refusal(c, err)
	}
	return statsAnswer(object("link", counted(&v)...))
}

func totalStats(c *call) answer {
	tally, err := c.Rankings.Tally(c, c.caller)
	if err != nil {
		return c.refusal(c, err)
	}
	return statsAnswer(totals("db-stats", tally))
}

func stats(c *call) answer {
	limit, limitErr := c.params.count("limit")
	start, startErr := c.params.count("start")
	tally, err := c.Rankings.Tally(c, c.caller)
	if err := cmp.Or(err, limitErr, startErr); err != nil {
		return c.refusal(c, err)
	}
	// Scripts ask for a huge number to get all links, and would take a part for all.
	if min(limit, tally.Links-start) > maxLimit {
		return c.refusal(c, fault.Field("limit", fmt.Sprintf("limit can be at most %d; get the other links with start", maxLimit)))
	}
	window := windowOf(c.params["filter"])
	window.Offset, window.Limit = start, int(min(limit, maxLimit))

	// The first batch decides the status, and whether there is a list at all.
	next, stop := iter.Pull2(c.Rankings.Read(c, c.caller, window))
	batch, err, _ := next()
	if err != nil {
		stop()
		return c.refusal(c, err)
	} else if len(batch) == 0 {
		stop()
		return statsAnswer(totals("stats", tally))
	}
	a := statsAnswer(field{name: "links", members: func(add func(field)) error {
		for rank, more := 0, true; more && err == nil; batch, err, more = next() {
			for i := range batch {
				rank++
				member, err := c.listed(rank, &batch[i])
				if err != nil {
					return err
				}
				add(member)
			}
		}
		return err
	}}, totals("stats", tally))
	a.release = stop
	return a
}

func windowOf(filter string) link.Window {
	switch filter {
	case "last":
		return link.Window{Order: link.ByCreation, Descending: true}
	case "bottom":
		return link.Window{Order: link.ByClicks}
	case "rand", "random":
		return link.Window{Shuffled: true}
	}
	return link.Window{Order: link.ByClicks, Descending: true}
}

// count is 0 for a parameter that is absent or empty.
func (p parameters) count(name string) (int64, error) {
	count, err := strconv.ParseInt(cmp.Or(strings.TrimSpace(p[name]), "0"), 10, 64)
	if err != nil || count < 0 {
		return 0, fault.Field(name, fmt.Sprintf("%s must be a whole number from 0, not %q", name, text.Excerpt(p[name])))
	}
	return count, nil
}
