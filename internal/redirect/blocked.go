package redirect

import (
	"net/http"

	"github.com/jaunt/jaunt/internal/link"
	"github.com/jaunt/jaunt/internal/listener"
	"github.com/jaunt/jaunt/internal/locale"
)

var blockedPage = newFixedPage(http.StatusForbidden, locale.Say("This link has been blocked"),
	locale.Say("It leads to a place that this service does not send people to, and that may be unsafe."))

// isBlocked judges the link, and then this visitor's Location if the visitor has a part in it.
func (h *Handler) isBlocked(v *visit, resp *listener.Response) bool {
	blocked, open := v.route.Screen(h.Blocklist)
	forwards := v.restOfPath != "" || len(v.Query) > 0 && v.route.ForwardQuery
	if !open || !forwards || v.route.Status(v.Now) != link.Active {
		return blocked
	}
	h.locate(v, resp)
	v.blockedForVisitor = h.Blocklist.Judge(takeLocation(resp)).Blocked
	return v.blockedForVisitor
}
