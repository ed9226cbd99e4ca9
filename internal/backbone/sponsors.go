package backbone

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/jaunt/jaunt/internal/region"
)

const (
	// A newcomer knows no installation's name yet, so this subject has none.
	sponsorsSubject = "jaunt.regions.sponsors"
	hearSponsorsFor = 700 * time.Millisecond
)

// Sponsor is a region that admits others.
type Sponsor struct {
	Installation string
	Region       region.ID
}

// Advertise names the sponsor to those who look for one, unless that is 0.
func (l *Line) Advertise(sponsor func(context.Context) region.ID) {
	l.subscribe(func(conn *nats.Conn) error {
		_, err := conn.Subscribe(sponsorsSubject, func(call *nats.Msg) {
			if id := sponsor(l.running); call.Reply != "" && id != 0 {
				reply(conn, call.Reply, l.pack(call.Reply, fmt.Appendf(nil, "%s %d", l.installation, id)))
			}
		})
		return err
	})
}

// Sponsors returns those that are named with this line's secret, and whether any region answered with another.
func (l *Line) Sponsors(ctx context.Context) (sponsors []Sponsor, strangers bool) {
	ctx, cancel := context.WithTimeout(ctx, hearSponsorsFor)
	defer cancel()
	var mu sync.Mutex
	var asking sync.WaitGroup
	for _, server := range l.servers {
		if s := server.online(); s != nil {
			asking.Go(func() {
				gather(ctx, s.conn, func(answer *nats.Msg) {
					mu.Lock()
					defer mu.Unlock()
					var found Sponsor
					body, err := l.unpack(answer.Subject, answer.Data)
					if err == nil {
						_, err = fmt.Sscan(string(body), &found.Installation, &found.Region)
					}
					if strangers = strangers || err != nil; err == nil && !slices.Contains(sponsors, found) {
						sponsors = append(sponsors, found)
					}
				})
			})
		}
	}
	asking.Wait()
	return sponsors, strangers
}

// gather takes a failure for silence, since its caller asks again.
func gather(ctx context.Context, conn *nats.Conn, take func(*nats.Msg)) {
	answers, err := conn.SubscribeSync(conn.NewInbox())
	if err != nil {
		return
	}
	defer func() { _ = answers.Unsubscribe() }()
	for err = conn.PublishRequest(sponsorsSubject, answers.Subject, nil); err == nil; {
		var answer *nats.Msg
		if answer, err = answers.NextMsgWithContext(ctx); err == nil {
			take(answer)
		}
	}
}
