package redirect

import (
	"html/template"
	"net/http"

	"github.com/jaunt/jaunt/internal/destination"
	"github.com/jaunt/jaunt/internal/link"
	"github.com/jaunt/jaunt/internal/listener"
	"github.com/jaunt/jaunt/internal/locale"
)

var heldPage = newFixedPage(http.StatusForbidden, locale.Say("This link is waiting for review"),
	locale.Say("It will work once the people who run this service have approved it. Try again later."))

func (v *visit) isWarned() bool { return v.route.Restraint == link.ShowsWarning }

// answerWarning shows the Location instead of sending it. It counts no click, since the visitor may turn back.
func answerWarning(v *visit, resp *listener.Response) {
	p := linkPage{Destination: takeLocation(resp)}
	p.words = v.say(locale.Say("This link may be unsafe"), locale.Say("Go on only if you trust this address."))
	p.Host, _, _, _ = destination.Locate(p.Destination)
	p.Onward = template.URL(p.Destination)
	p.render(v, http.StatusOK).answer(resp)
}
