package web

import (
	"bytes"
	"cmp"
	"hash/maphash"
	"html/template"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"
	"unicode"

	"github.com/jaunt/jaunt/internal/locale"
	"github.com/jaunt/jaunt/internal/profile"
	"github.com/jaunt/jaunt/internal/text"
)

const profilePolicy = "default-src 'none'; style-src 'self'; img-src 'self'; form-action 'none'; frame-ancestors 'none'; base-uri 'none'"

var profileTemplates = locale.NewTemplates("profile.html", func(t *template.Template) (*template.Template, error) {
	return t.ParseFS(files, "pages/profile.html")
})

type profileView struct {
	profile.Page
	Base, Theme string
	Language    locale.Language
}

type drawnProfile struct {
	view profileView
	body []byte
}

// Drawing costs more than all the rest of a visit, so the pages drawn lately are kept.
var (
	drawnProfiles [128]atomic.Pointer[drawnProfile]
	drawnSeed     = maphash.MakeSeed()
)

// draw uses an earlier drawing only if all that went into it is the same.
func (v *profileView) draw() ([]byte, error) {
	key := [...]string{v.URL, v.Theme, v.Language.String()}
	slot := &drawnProfiles[maphash.Comparable(drawnSeed, key)%uint64(len(drawnProfiles))]
	if d := slot.Load(); d != nil && d.view.Base == v.Base && d.view.Theme == v.Theme && d.view.Language == v.Language &&
		d.view.Head == v.Head && slices.Equal(d.view.Links, v.Links) {
		return d.body, nil
	}
	var body bytes.Buffer
	if err := profileTemplates[v.Language]().Execute(&body, v); err != nil {
		return nil, err
	}
	slot.Store(&drawnProfile{view: *v, body: body.Bytes()})
	return body.Bytes(), nil
}

func (*profileView) Languages() []locale.Language { return locale.All[:] }

func (v *profileView) Title() string { return cmp.Or(strings.TrimSpace(v.Name), "@"+v.Handle) }

// Summary is the description in one line.
func (v *profileView) Summary() string {
	return text.Shorten(strings.Join(strings.Fields(v.Description), " "), 200)
}

// Initial stands in for a missing avatar.
func (v *profileView) Initial() string {
	for _, r := range v.Name + v.Handle {
		if unicode.IsLetter(r) || unicode.IsNumber(r) {
			return string(unicode.ToUpper(r))
		}
	}
	return "@"
}

// AvatarPath stays on the host that was asked, which may be one that no domain has.
func (v *profileView) AvatarPath() string {
	return v.Base + "/@" + url.PathEscape(v.Handle) + "/avatar"
}

// elsewhere serves /@handle and what lies below it, for which a ServeMux has no pattern.
func (s *Site) elsewhere(w http.ResponseWriter, r *http.Request) {
	path, isProfile := strings.CutPrefix(r.URL.Path, "/@")
	switch handle, below, _ := strings.Cut(path, "/"); {
	case !isProfile, r.Method != http.MethodGet && r.Method != http.MethodHead:
		s.refuse(w, r, errNoPage)
	case below == "":
		s.showProfile(w, r, handle)
	case below == "avatar":
		s.showAvatar(w, r, handle)
	default:
		s.refuse(w, r, errNoPage)
	}
}

func (s *Site) showProfile(w http.ResponseWriter, r *http.Request, handle string) {
	page, err := s.Profiles.Visit(r.Context(), s.Domains.Serving([]byte(r.Host)), handle)
	if err != nil {
		s.refuse(w, r, err)
		return
	}
	language := locale.From(r.Context())
	view := &profileView{Page: page, Base: s.basePath, Theme: themeOf(r), Language: language}
	body, err := view.draw()
	if err != nil {
		s.refuse(w, r, err)
		return
	}
	setPageHeaders(w, r, profilePolicy)
	// The page's links may be on other domains, and their clicks should name it there too.
	w.Header().Set("Referrer-Policy", "no-referrer-when-downgrade")
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	_, _ = w.Write(body) // It fails only when the client is gone.
}

func (s *Site) showAvatar(w http.ResponseWriter, r *http.Request, handle string) {
	avatar, err := s.Profiles.VisitAvatar(r.Context(), s.Domains.Serving([]byte(r.Host)), handle)
	if err != nil {
		s.refuse(w, r, err)
		return
	}
	header := w.Header()
	header.Set("Content-Type", avatar.ContentType)
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("ETag", `"`+avatar.Version+`"`)
	// A ban must reach the copies in caches soon.
	header.Set("Cache-Control", "max-age=600")
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(avatar.Image))
}
