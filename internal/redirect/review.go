package redirect

import (
	"html/template"
	"net/http"

	"github.com/jaunt/jaunt/internal/destination"
	"github.com/jaunt/jaunt/internal/link"
	"github.com/jaunt/jaunt/internal/listener"
)

var heldPage = newPage(http.StatusForbidden, "This link is waiting for review",
	"It will work once the people who run this service have approved it. Try again later.")

func (v *visit) isWarned() bool { return v.route.Restraint == link.ShowsWarning }

// answerWarning shows the Location instead of sending it. It counts no click, since the visitor may turn back.
func answerWarning(v *visit, resp *listener.Response) {
	p := linkPage{Title: "This link may be unsafe", Destination: takeLocation(resp), Text: "Go on only if you trust this address."}
	p.Host, _, _, _ = destination.Locate(p.Destination)
	p.Onward = template.URL(p.Destination)
	p.render(v, http.StatusOK).answer(resp)
}
