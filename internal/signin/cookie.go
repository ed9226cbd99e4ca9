package signin

import (
	"net/http"
	"net/url"
	"time"
)

// Cookie reads and writes one cookie, which only the base URL gets, and no script.
type Cookie struct {
	name, path string
	secure     bool
}

func newCookie(baseURL, name string) Cookie {
	base, _ := url.Parse(baseURL) // The settings have checked it.
	c := Cookie{name: name, path: base.EscapedPath() + "/", secure: base.Scheme == "https"}
	if c.secure && c.path == "/" {
		// The prefix keeps a neighbouring subdomain from planting its own.
		c.name = "__Host-" + name
	}
	return c
}

// Sibling is another cookie with the same reach.
func (c Cookie) Sibling(suffix string) Cookie {
	c.name += "_" + suffix
	return c
}

// In finds the value in a Cookie header, whatever other programs on the host have put there.
func (c Cookie) In(header string) string {
	found, err := (&http.Request{Header: http.Header{"Cookie": {header}}}).Cookie(c.name)
	if err != nil {
		return ""
	}
	return found.Value
}

func (c Cookie) Of(r *http.Request) string { return c.In(r.Header.Get("Cookie")) }

func (c Cookie) Set(w http.ResponseWriter, value string, lifetime time.Duration) {
	http.SetCookie(w, &http.Cookie{
		Name: c.name, Value: value, Path: c.path, MaxAge: int(lifetime / time.Second),
		Secure: c.secure, HttpOnly: true, SameSite: http.SameSiteLaxMode,
	})
}

func (c Cookie) Clear(w http.ResponseWriter) { c.Set(w, "", -time.Second) }
