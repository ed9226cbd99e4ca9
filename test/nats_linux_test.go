package test

import (
	"net/http"
	"syscall"
	"testing"

	"github.com/jaunt/jaunt/client"
	"github.com/jaunt/jaunt/internal/testkit/process"
	"github.com/jaunt/jaunt/internal/testkit/servers"
)

// A frozen server's connections stay open and answer nothing.
func TestNATSHoldsUpNothingWhileFrozen(t *testing.T) {
	t.Parallel()
	broker, database := servers.OwnNATS(t), servers.PostgresDatabase(t)
	stopped, other := natsNode(t, broker.URL, database), natsNode(t, broker.URL, database)
	awaitNATS(t, stopped, "the streams", healthy)
	awaitNATS(t, other, "the streams", healthy)
	check(t, syscall.Kill(broker.PID(), syscall.SIGSTOP))

	link := wantEditToSpread(t, other, stopped)
	clickTimes(t, stopped, link, 0, 30)
	wantClicks(t, stopped, link.Code, 30)
	// Erasing waits until the warehouse and the counters are level.
	_, err := process.Call[struct{}](stopped.Client, process.Request{Method: http.MethodDelete, Path: "/links/" + link.Code + "/clicks"})
	check(t, err)
	stopped = restart(t, stopped)
	clickTimes(t, stopped, link, 30, 5)
	awaitNATS(t, other, "a time-out", func(s client.NATSStatus) bool { return s.Error != "" })

	check(t, syscall.Kill(broker.PID(), syscall.SIGCONT))
	sub := subscribe(t, broker, other)
	sub.changesOf(t, "link.edited", link)
	sub.wantClicks(t, link, 35)
}
