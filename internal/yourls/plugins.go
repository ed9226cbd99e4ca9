package yourls

import (
	"net/http"
	"strings"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/link"
	"github.com/jaunt/jaunt/internal/optional"
)

// pluginAnswer has its status as a number, unlike the answers of YOURLS itself.
func pluginAnswer(status int, message, simple string) answer {
	a := answer{status: status, simple: simple, fields: fields(number("statusCode", int64(status)), str("message", message))}
	if status != http.StatusOK {
		a.fields = append(a.fields, str("status", "fail"))
	}
	return a
}

func missing(what string) answer {
	return pluginAnswer(http.StatusBadRequest, "error: missing param", "Need a "+what+" parameter")
}

func (c *call) pluginRefusal(err error) answer {
	known := c.explain(c, err)
	switch {
	case known.Kind == fault.NotFound:
		return pluginAnswer(http.StatusNotFound, "error: not found", notFoundMessage)
	case known.Code == "code_taken":
		return pluginAnswer(http.StatusConflict, "error: already exists", "Error: "+known.Detail)
	}
	a := pluginAnswer(statusOf(known), "error: "+known.Detail, "Error: "+known.Detail)
	a.retryAfter = known.RetryAfter()
	return a
}

func remove(c *call) answer {
	if !c.params.has("shorturl") {
		return missing("'shorturl'")
	}
	if err := c.Links.Delete(c, c.caller, c.address(c.params["shorturl"])); err != nil {
		return c.pluginRefusal(err)
	}
	return pluginAnswer(http.StatusOK, "success: deleted", "Shorturl "+c.params["shorturl"]+" deleted")
}

// patch holds the destination and the title, as far as they are given.
func (c *call) patch() link.Fields {
	title := oneLine(c.params["title"])
	keeps := !c.params.has("title") || strings.EqualFold(title, "keep") || strings.EqualFold(title, "auto")
	return link.Fields{
		URL:   optional.Value[string]{Given: c.params.has("url"), Value: c.params["url"]},
		Title: optional.Value[string]{Given: !keeps, Value: title},
	}
}

func update(c *call) answer {
	for _, name := range []string{"shorturl", "url"} {
		if !c.params.has(name) {
			return missing("'" + name + "'")
		}
	}
	v, err := c.Links.Edit(c, c.caller, c.address(c.params["shorturl"]), c.patch())
	if err != nil {
		return c.pluginRefusal(err)
	}
	return pluginAnswer(http.StatusOK, "success: updated", "Keyword "+v.Code+" updated to "+v.URL)
}

func changeKeyword(c *call) answer {
	old := c.address(c.params["oldshorturl"])
	switch {
	case !c.params.has("newshorturl"):
		return missing("'newshorturl'")
	case c.params.has("oldshorturl"):
	case !c.params.has("url"):
		return missing("'url' or 'oldshorturl'")
	default:
		alike, err := c.Rankings.PlainLinksTo(c, c.caller, c.home.ID, c.params["url"], access.Editor)
		switch {
		case err != nil:
			return c.pluginRefusal(err)
		case len(alike) == 0:
			return pluginAnswer(http.StatusNotFound, "error: not found", notFoundMessage)
		case len(alike) > 1:
			return pluginAnswer(http.StatusBadRequest, "error: ambiguous url", "Error: several keywords lead to this URL")
		}
		old.Code = alike[0].Code
	}
	patch := c.patch()
	patch.Code = optional.Of(c.address(c.params["newshorturl"]).Code)
	v, err := c.Links.Edit(c, c.caller, old, patch)
	if err != nil {
		return c.pluginRefusal(err)
	}
	return pluginAnswer(http.StatusOK, "success: updated", "Keyword "+old.Code+" updated to "+v.Code+" for "+v.URL)
}

func keywordOf(c *call) answer {
	if !c.params.has("url") {
		return missing("'url'")
	}
	alike, err := c.Rankings.PlainLinksTo(c, c.caller, c.home.ID, c.params["url"], access.Viewer)
	switch {
	case err != nil:
		return c.pluginRefusal(err)
	case len(alike) == 0:
		a := pluginAnswer(http.StatusNotFound, "error: not found", notFoundMessage)
		a.fields = append(a.fields, str("keyword", ""))
		return a
	}
	a := pluginAnswer(http.StatusOK, "success: found", "Keyword for "+alike[0].URL+" is "+alike[0].Code)
	a.fields = append(a.fields, str("keyword", alike[0].Code))
	return a
}
