package test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/jaunt/jaunt/client"
	"github.com/jaunt/jaunt/internal/testkit/process"
	"github.com/jaunt/jaunt/internal/testkit/servers"
)

// These types follow docs/nats.md and share nothing with the server, so a renamed field fails a test.

type publishedChange struct {
	ID, Kind, Name        string
	At                    time.Time
	Subject, Space, Actor int64
	Fields                []string
}

type publishedClick struct {
	ID, Visitor string
	LinkID      int64 `json:"link_id"`
}

// subscriber is another program, which reads one installation's streams.
type subscriber struct {
	js           jetstream.JetStream
	installation string
}

func natsNode(t *testing.T, urls, database string, args ...string) *process.Server {
	t.Helper()
	return start(t, process.Options{
		Key: "the-key-that-all-nodes-share", Args: append([]string{"--nats", urls, "--database", database}, args...),
	})
}

func awaitNATS(t *testing.T, node *process.Server, what string, done func(client.NATSStatus) bool) (status client.NATSStatus) {
	t.Helper()
	err := process.Poll(t.Context(), 25*time.Millisecond, func() (bool, error) {
		all, err := process.Call[client.ServerStatus](node.Client, process.Request{Method: http.MethodGet, Path: "/status"})
		if err != nil || all.NATS == nil {
			return false, fmt.Errorf("no status of NATS: %w", err)
		}
		status = *all.NATS
		return done(status), nil
	})
	if err != nil {
		t.Fatalf("waiting for %s (%+v): %v", what, status, err)
	}
	return status
}

func healthy(s client.NATSStatus) bool { return s.Connected && s.Error == "" }

// subscribe waits until the node has made its streams.
func subscribe(t *testing.T, broker *servers.NATS, node *process.Server) subscriber {
	t.Helper()
	status := awaitNATS(t, node, "the streams", healthy)
	conn, err := nats.Connect(broker.URL, nats.Timeout(time.Minute), nats.NoReconnect())
	check(t, err)
	t.Cleanup(conn.Close)
	js, err := jetstream.New(conn, jetstream.WithDefaultTimeout(time.Minute))
	check(t, err)
	return subscriber{js, status.Installation}
}

func (s subscriber) stream(t *testing.T, topic string) jetstream.Stream {
	t.Helper()
	stream, err := s.js.Stream(t.Context(), "JAUNT_"+s.installation+"_"+topic)
	check(t, err)
	return stream
}

// readUntil visits a stream's messages from its first, waiting for more until visit reports true.
func (s subscriber) readUntil(t *testing.T, topic string, visit func(*jetstream.RawStreamMsg) bool) {
	t.Helper()
	stream, next := s.stream(t, topic), uint64(1)
	eventually(t, "the last of the "+topic, func() (bool, error) {
		info, err := stream.Info(t.Context())
		for ; err == nil && next <= info.State.LastSeq; next++ {
			var message *jetstream.RawStreamMsg
			if message, err = stream.GetMsg(t.Context(), next); err == nil && visit(message) {
				return true, nil
			}
		}
		return false, err
	})
}

// changesOf waits for a change of the kind to each link, and fails if the stream has any change twice.
func (s subscriber) changesOf(t *testing.T, kind string, links ...process.Link) map[int64]publishedChange {
	t.Helper()
	missing, found, seen := map[int64]bool{}, map[int64]publishedChange{}, map[string]bool{}
	for _, link := range links {
		missing[link.ID] = true
	}
	s.readUntil(t, "CHANGES", func(m *jetstream.RawStreamMsg) bool {
		var c publishedChange
		check(t, json.Unmarshal(m.Data, &c))
		if seen[c.ID] || m.Header.Get("Nats-Msg-Id") != c.ID || m.Subject != "jaunt."+s.installation+".v1.changes."+c.Kind {
			t.Errorf("repeated or mislabelled: %s %v %s", m.Subject, m.Header, m.Data)
		}
		if seen[c.ID] = true; c.Kind == kind {
			found[c.Subject] = c
			delete(missing, c.Subject)
		}
		return len(missing) == 0
	})
	return found
}

// wantClicks waits for the clicks of so many visitors to the link, who came once each and so have one ID each.
func (s subscriber) wantClicks(t *testing.T, link process.Link, visitors int64) {
	t.Helper()
	byID, distinct := map[string]string{}, map[string]bool{}
	s.readUntil(t, "CLICKS", func(m *jetstream.RawStreamMsg) bool {
		var body struct{ Clicks []publishedClick }
		check(t, json.Unmarshal(m.Data, &body))
		for _, c := range body.Clicks {
			if earlier, repeated := byID[c.ID]; c.LinkID != link.ID || repeated && earlier != c.Visitor {
				t.Fatalf("%+v is another link's click, or has another's ID", c)
			}
			byID[c.ID], distinct[c.Visitor] = c.Visitor, true
		}
		return int64(len(distinct)) >= visitors
	})
	if int64(len(byID)) != visitors {
		t.Errorf("%d visitors' clicks have %d IDs", visitors, len(byID))
	}
}
