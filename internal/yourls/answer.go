package yourls

import (
	"bufio"
	"cmp"
	"encoding/json"
	"encoding/xml"
	"net/http"
	"regexp"
	"strconv"
	"sync"
)

// answer is a payload in no format yet.
type answer struct {
	status int
	fields []field
	// simple is all that the simple format shows.
	simple     string
	retryAfter int
	// alwaysCallback adds the callback field even if it is empty.
	alwaysCallback bool
	// release, if it is set, ends the reading of a list.
	release func()
}

// field is a text, a number or an object. Its name is never a user's.
type field struct {
	name, value string
	// isJSON is for a number, or another value that needs no quotes.
	isJSON bool
	// members passes an object's fields to add. It may read them as it goes, so that a long list is never in memory.
	members func(add func(field)) error
}

func fields(all ...field) []field  { return all }
func str(name, value string) field { return field{name: name, value: value} }

func number(name string, value int64) field {
	return field{name: name, value: strconv.FormatInt(value, 10), isJSON: true}
}

func object(name string, members ...field) field {
	return field{name: name, members: func(add func(field)) error {
		for _, member := range members {
			add(member)
		}
		return nil
	}}
}

// output is how the caller wants the answer.
type output struct{ format, callback string }

var callbackRules = sync.OnceValues(func() (allowed, escape *regexp.Regexp) {
	return regexp.MustCompile(`^[A-Za-z0-9_$.]{0,128}$`), regexp.MustCompile(`u[0-9A-Fa-f]{4}`)
})

// outputFor falls back to JSON for a callback that is more than a name.
func outputFor(params parameters) (out output, usable bool) {
	out = output{format: "xml", callback: cmp.Or(params["callback"], params["jsonp"])}
	if params.has("format") {
		out.format = params["format"]
	}
	if out.format == "jsonp" {
		if allowed, escape := callbackRules(); !allowed.MatchString(out.callback) || escape.MatchString(out.callback) {
			return output{format: "json"}, false
		}
	}
	return out, true
}

var mediaTypes = map[string]string{"xml": "application/xml", "json": "application/json", "jsonp": "application/javascript"}

// write fails only if an object's members do. A client that is gone ends the request's context, and with it those.
func (o output) write(w http.ResponseWriter, a *answer) (err error) {
	if a.release != nil {
		defer a.release()
	}
	header := w.Header()
	header.Set("Content-Type", cmp.Or(mediaTypes[o.format], "text/plain")+"; charset=utf-8")
	header.Set("Cache-Control", "no-store")
	header.Set("X-Content-Type-Options", "nosniff")
	if a.retryAfter > 0 {
		header.Set("Retry-After", strconv.Itoa(a.retryAfter))
	}
	w.WriteHeader(a.status)
	if o.callback != "" || a.alwaysCallback {
		a.fields = append(a.fields, str("callback", o.callback))
	}
	body, root := encoder{Writer: bufio.NewWriter(w)}, object("root", a.fields...)
	switch o.format {
	case "xml":
		body.put(xml.Header)
		body.xml(root)
	case "json":
		body.json(root)
	case "jsonp":
		body.put(o.callback, "(")
		body.json(root)
		body.put(")")
	default:
		body.put(a.simple)
	}
	if body.err == nil {
		_ = body.Flush()
	}
	return body.err
}

// encoder writes nothing after its first error, so a list that breaks off is never closed.
type encoder struct {
	*bufio.Writer
	err error
}

func (e *encoder) put(texts ...string) {
	for i := 0; i < len(texts) && e.err == nil; i++ {
		_, _ = e.WriteString(texts[i])
	}
}

func (e *encoder) each(f field, add func(field)) {
	if err := f.members(add); err != nil {
		e.err = err
	}
}

func (e *encoder) xml(f field) {
	e.put("<", f.name, ">")
	if f.members != nil {
		e.each(f, e.xml)
	} else if e.err == nil {
		_ = xml.EscapeText(e, []byte(f.value))
	}
	e.put("</", f.name, ">")
}

func (e *encoder) json(f field) {
	switch {
	case f.members != nil:
		separator := ""
		e.put("{")
		e.each(f, func(member field) {
			e.put(separator, `"`, member.name, `":`)
			e.json(member)
			separator = ","
		})
		e.put("}")
	case f.isJSON:
		e.put(f.value)
	default:
		// This escapes what would end a script or a line of one, and cannot fail for a string.
		quoted, _ := json.Marshal(f.value)
		e.put(string(quoted))
	}
}
