package cli

import (
	"context"
	"net/http"
	"time"

	"github.com/jaunt/jaunt/client"
	"github.com/jaunt/jaunt/internal/pause"
)

const settleWithin, settlePoll = 5 * time.Second, 200 * time.Millisecond

// awaitSettled returns the link as it last was. The link is made, so nothing here may fail the command.
func awaitSettled(ctx context.Context, api *client.Client, link client.Link) client.Link {
	ctx, cancel := context.WithTimeout(ctx, settleWithin)
	defer cancel()
	for link.Provisional && pause.For(ctx, settlePoll) {
		now, err := api.Link(ctx, link.Ref())
		if err == nil && now.ID == link.ID && !now.Provisional {
			// The server reads the link before the verdict, and the code may have been lost in between.
			now, err = api.Link(ctx, link.Ref())
		}
		if hasStatus(err, http.StatusNotFound) || err == nil && now.ID != link.ID {
			now, err = followLoss(ctx, api, link)
		}
		if err == nil && now.ID == link.ID {
			now.Warnings = link.Warnings
			link = now
		}
	}
	return link
}

// followLoss finds a link whose code leads to another now. It gives the zero Link until a conflict says where it went.
func followLoss(ctx context.Context, api *client.Client, link client.Link) (client.Link, error) {
	for c, err := range api.Conflicts(client.ConflictQuery{Space: client.SpaceID(link.Space), WithDismissed: true}).All(ctx) {
		if err != nil {
			return client.Link{}, err
		}
		if c.Kind == client.ConflictCode && c.Subject == link.ID && c.Wanted == link.Code {
			return api.Link(ctx, client.LinkRef{Code: c.Given, Domain: link.Domain})
		}
	}
	return client.Link{}, nil
}

func (p *Program) noteProvisional(link client.Link) {
	if link.Provisional {
		p.notef("warning: the code %q is provisional: another region may have given it out first. "+
			"Do not print it until 'jaunt links show' stops saying so", link.Code)
	}
}

// provisionalField is empty, and so left out, for what is settled.
func provisionalField(provisional bool) [2]string {
	if provisional {
		return [2]string{"Provisional", "yes, until every region has seen it"}
	}
	return [2]string{}
}

func statusCell(link client.Link) string {
	if link.Provisional {
		return string(link.Status) + ",provisional"
	}
	return string(link.Status)
}
