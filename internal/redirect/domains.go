package redirect

import (
	"net/http"

	"github.com/jaunt/jaunt/internal/domain"
	"github.com/jaunt/jaunt/internal/listener"
)

// answerAtRoot leads to the dashboard, unless the domain has a root of its own.
func (h *Handler) answerAtRoot(req *listener.Request, home *domain.Domain, resp *listener.Response) {
	if !h.answerOwn(req, &home.Shown().Root, http.StatusOK, resp) {
		resp.Status, resp.Header, resp.Location = http.StatusFound, neverStored, append(resp.Location[:0], h.Domains.Default().ShortURL("-/")...)
	}
}

func (h *Handler) answerNotFound(req *listener.Request, home *domain.Domain, resp *listener.Response) {
	h.answerWith(req, &home.Shown().NotFound, notFoundPage, resp)
}

func (h *Handler) answerWith(req *listener.Request, own *domain.Page, standard *fixedPage, resp *listener.Response) {
	if !h.answerOwn(req, own, standard.status, resp) {
		standard.answer(req, resp)
	}
}

// answerOwn puts a domain's words into the server's own page, as text, so no owner can run a script.
func (h *Handler) answerOwn(req *listener.Request, own *domain.Page, status int, resp *listener.Response) (answered bool) {
	switch {
	case own.URL != "" && !h.Blocklist.Judge(own.URL).Blocked:
		resp.Status, resp.Header, resp.Location = http.StatusFound, neverStored, append(resp.Location[:0], own.URL...)
	case own.Title != "":
		newPage(status, words{Title: own.Title, Text: own.Text, Owners: true}, languageOf(req)).answer(resp)
	default:
		return false
	}
	return true
}
