package redirect

import (
	"net/http"

	"github.com/jaunt/jaunt/internal/domain"
	"github.com/jaunt/jaunt/internal/listener"
)

func (h *Handler) answerAtRoot(req *listener.Request, home *domain.Domain, resp *listener.Response) {
	h.answerWith(req, &home.Shown().Root, homePage, resp)
}

func (h *Handler) answerNotFound(req *listener.Request, home *domain.Domain, resp *listener.Response) {
	h.answerWith(req, &home.Shown().NotFound, notFoundPage, resp)
}

// answerWith puts a domain's words into the server's own page, as text, so no owner can run a script.
func (h *Handler) answerWith(req *listener.Request, own *domain.Page, standard *fixedPage, resp *listener.Response) {
	switch {
	case own.URL != "" && !h.Blocklist.Judge(own.URL).Blocked:
		resp.Status, resp.Header, resp.Location = http.StatusFound, neverStored, append(resp.Location[:0], own.URL...)
	case own.Title != "":
		newPage(standard.status, words{Title: own.Title, Text: own.Text, Owners: true}, languageOf(req)).answer(resp)
	default:
		standard.answer(req, resp)
	}
}
