package shlink

import (
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/observe"
	"github.com/jaunt/jaunt/internal/text"
)

const typePrefix = "https://shlink.io/api/error/"

// problem is an error as Shlink writes it. Clients branch on its type.
type problem struct {
	Type   string `json:"type"`
	Title  string `json:"title"`
	Status int    `json:"status"`
	Detail string `json:"detail"`

	InvalidElements []string `json:"invalidElements,omitzero"`
	ExpectedHeaders []string `json:"expectedHeaders,omitzero"`
	Param           string   `json:"param,omitzero"`
	ShortCode       string   `json:"shortCode,omitzero"`
	CustomSlug      string   `json:"customSlug,omitzero"`
	Domain          string   `json:"domain,omitzero"`
	Authority       string   `json:"authority,omitzero"`
	Tag             string   `json:"tag,omitzero"`
	OldName         string   `json:"oldName,omitzero"`
	NewName         string   `json:"newName,omitzero"`
	// Code is Jaunt's, for a refusal that Shlink has no type for.
	Code string `json:"code,omitzero"`
}

func (p *problem) Error() string { return p.Detail }

func newProblem(status int, slug, title, detail string) *problem {
	return &problem{Type: typePrefix + slug, Title: title, Status: status, Detail: detail}
}

func invalidData(detail string, elements ...string) *problem {
	p := newProblem(http.StatusBadRequest, "invalid-data", "Invalid data", detail)
	p.InvalidElements = append([]string{}, elements...)
	return p
}

func malformedBody(detail string) *problem {
	return newProblem(http.StatusBadRequest, "malformed-request-body", "Malformed request body", detail)
}

func missingKey(place keyPlace) *problem {
	p := newProblem(http.StatusUnauthorized, "missing-authentication", "Invalid authorization", "")
	if place == keyInQuery {
		p.Detail, p.Param = "send an API key in the parameter "+keyParameter, keyParameter
	} else {
		p.Detail, p.ExpectedHeaders = "send an API key in the header "+keyHeader, []string{keyHeader}
	}
	return p
}

func (c *call) noSuchRoute() *problem {
	return newProblem(http.StatusNotFound, "not-found", "Not Found",
		fmt.Sprintf("there is no route %s %q", text.Excerpt(c.r.Method), text.Excerpt(c.r.URL.Path)))
}

// codeOf is empty unless the error is a service's refusal.
func codeOf(err error) string {
	if known, ok := errors.AsType[*fault.Error](err); ok {
		return known.Code
	}
	return ""
}

// elements gives Shlink's names for the fields that services blame.
var elements = map[string]string{
	"url": "longUrl", "code": "customSlug", "length": "shortCodeLength", "starts_at": "validSince", "expires_at": "validUntil",
	"max_clicks": "maxVisits", "rules": "redirectRules", "q": "searchTerm", "new_name": "newName", "host": "domain",
	"root": "baseUrlRedirect", "not_found": "invalidShortUrlRedirect",
}

func (c *call) translate(known *fault.Error) *problem {
	switch {
	case known.Code == "link_not_found":
		p := newProblem(http.StatusNotFound, "short-url-not-found", "Short URL not found", known.Detail)
		p.ShortCode, p.Domain = c.named, c.address().Domain
		return p
	case known.Kind == fault.Unauthenticated:
		return newProblem(http.StatusUnauthorized, "invalid-api-key", "Invalid API key", known.Detail)
	case known.Kind == fault.Internal:
		return newProblem(http.StatusInternalServerError, "internal-server-error", "Internal Server Error", known.Detail)
	case known.Kind == fault.Invalid && known.Field == "":
		return invalidData(known.Detail)
	case known.Kind == fault.Invalid:
		field, _, _ := strings.Cut(known.Field, ".")
		if element, differs := elements[field]; differs {
			field = element
		}
		return invalidData(known.Detail, field)
	}
	status := known.Kind.Status()
	return &problem{Type: "about:blank", Title: http.StatusText(status), Status: status, Detail: known.Detail, Code: known.Code}
}

func (c *call) refuse(err error) {
	p, translated := errors.AsType[*problem](err)
	if !translated {
		c.report(err)
		known := fault.From(err)
		if p = c.translate(known); known.RetryAfter() > 0 {
			c.w.Header().Set("Retry-After", strconv.Itoa(known.RetryAfter()))
		}
	}
	send(c, p.Status, "application/problem+json", p)
}

// report logs an error that is the server's. It leaves the request out, whose query may hold a key.
func (c *call) report(err error) {
	known := fault.From(err)
	switch observe.Refuse(c, known.Code); {
	case c.Err() != nil:
	case known.Kind == fault.Internal:
		c.Log.ErrorContext(c, "a request failed", "error", err)
	case known.Kind == fault.Unavailable && c.outages.Open(time.Now(), 10*time.Second):
		c.Log.ErrorContext(c, "requests are being refused", "code", known.Code, "error", err)
	}
}

func domainNotFound(host string) *problem {
	p := newProblem(http.StatusNotFound, "domain-not-found", "Domain not found", fmt.Sprintf("the space has no domain %q", text.Excerpt(host)))
	p.Authority = host
	return p
}
