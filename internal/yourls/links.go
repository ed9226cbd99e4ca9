package yourls

import (
	"cmp"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/link"
	"github.com/jaunt/jaunt/internal/optional"
)

const notFoundMessage = "Error: short URL not found"

// address reads a short URL or a keyword. YOURLS drops the characters that it dislikes, which here could name another link.
func (c *call) address(typed string) link.Address {
	typed = strings.TrimSpace(typed)
	if at, ours := c.Links.ExactAddress(typed); ours {
		return at
	}
	return link.Address{Domain: c.home.Host, Code: typed}
}

// oneLine is for titles, which bookmarklets send as pages have them.
func oneLine(title string) string { return strings.Join(strings.Fields(title), " ") }

func date(at time.Time) string { return at.UTC().Format(time.DateTime) }

func shorten(c *call) answer {
	url, keyword := strings.TrimSpace(c.params["url"]), strings.TrimSpace(c.params["keyword"])
	if url == "" || url == "http://" || url == "https://" {
		return c.notShortened(fault.Field("url", "Missing or malformed URL"))
	}
	if at, ours := c.Links.ExactAddress(url); ours {
		if _, err := c.Links.Find(c, c.caller, at, access.Viewer); err == nil {
			return c.notShortened(fault.New(fault.Invalid, "url_loop", "URL is a short URL"))
		}
	}
	alike, err := c.Rankings.PlainLinksTo(c, c.caller, c.home.ID, url, access.Editor)
	if err != nil {
		return c.notShortened(err)
	}
	for i := range alike {
		if keyword == "" || keyword == alike[i].Code {
			return shortenedBefore(&alike[i])
		}
	}
	// Reuse settles a race between two such calls.
	draft := link.Draft{Domain: c.home.Host, Reuse: true, Fields: link.Fields{
		URL: optional.Of(url), Code: optional.Value[string]{Given: keyword != "", Value: keyword},
		Title: optional.Of(oneLine(c.params["title"])), ExpiresAt: optional.Of(c.Links.Policy.LatestExpiry()),
	}}
	made, reused, err := c.Links.Create(c, c.caller, draft)
	switch {
	case err != nil:
		return c.notShortened(err)
	case reused:
		return shortenedBefore(&made)
	}
	return answer{status: http.StatusOK, simple: made.ShortURL, fields: fields(
		str("status", "success"), str("code", ""), str("message", made.URL+" added to database"), str("errorCode", ""), str("statusCode", "200"),
		object("url", stored(&made)...), str("title", made.Title), str("shorturl", made.ShortURL),
	)}
}

func stored(v *link.View) []field {
	return fields(str("keyword", v.Code), str("url", v.URL), str("title", v.Title), str("date", date(v.CreatedAt)), str("ip", ""))
}

func failure(status int, code, message string) answer {
	return answer{status: status, fields: fields(
		str("status", "fail"), str("code", code), str("message", message),
		str("errorCode", strconv.Itoa(status)), str("statusCode", strconv.Itoa(status)),
	)}
}

func shortenedBefore(v *link.View) answer {
	a := failure(http.StatusBadRequest, "error:url", v.URL+" already exists in database (short URL: "+v.ShortURL+")")
	a.fields = append(a.fields, object("url", append(stored(v), number("clicks", v.Clicks))...), str("title", v.Title), str("shorturl", v.ShortURL))
	a.simple = v.ShortURL
	return a
}

// notShortened never says error:url, on which clients go on to read the short URL.
func (c *call) notShortened(err error) answer {
	known := c.explain(c, err)
	var code string
	switch {
	case known.Code == "url_loop":
		code = "noloop"
	case known.Field == "url" && known.Code != "blocked":
		code = "nourl"
	case known.Field == "code":
		code = "keyword"
	case !fault.Settled(err):
		code = "db"
	}
	a := failure(statusOf(known), "error:"+cmp.Or(code, known.Code), known.Detail)
	a.retryAfter = known.RetryAfter()
	return a
}

func expand(c *call) answer {
	at := c.address(c.params["shorturl"])
	v, err := c.Links.Get(c, c.caller, at)
	if fault.Is(err, fault.NotFound) {
		return answer{status: http.StatusNotFound, simple: "not found", fields: fields(
			str("keyword", at.Code), str("message", notFoundMessage), str("errorCode", "404"),
		)}
	} else if err != nil {
		return c.refusal(c, err)
	}
	return answer{status: http.StatusOK, simple: v.URL, fields: fields(
		str("keyword", v.Code), str("shorturl", v.ShortURL), str("longurl", v.URL), str("title", v.Title),
		str("message", "success"), str("statusCode", "200"),
	)}
}
