package exchange_test

import (
	"context"
	"log/slog"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/jaunt/jaunt/internal/config"
	"github.com/jaunt/jaunt/internal/server"
	"github.com/jaunt/jaunt/internal/testkit"
	"github.com/jaunt/jaunt/internal/testkit/apitest"
	"github.com/jaunt/jaunt/internal/testkit/servers"
)

func TestMain(m *testing.M) { servers.Main(m) }

// await waits until a region answers a read with a status, and with a text in its body.
func await(t *testing.T, s *apitest.Server, path string, status int, text string) {
	t.Helper()
	testkit.Until(t, path+" gives "+http.StatusText(status)+" "+text, func() bool {
		answer := s.Call(t, "GET "+path, "")
		return answer.Status == status && strings.Contains(answer.Body, text)
	})
}

func withoutWorker(s *config.Settings) { s.Roles.Worker = false }

func settingsOf(t *testing.T, adjust ...func(*config.Settings)) config.Settings {
	settings := config.Defaults()
	settings.Listen, settings.Data, settings.DNSResolver, settings.MemoryBytes = "127.0.0.1:0", t.TempDir(), "", 256<<20
	for _, change := range adjust {
		change(&settings)
	}
	return settings
}

func wantRefusedStart(t *testing.T, mention string, adjust ...func(*config.Settings)) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	running, err := server.Start(ctx, settingsOf(t, adjust...), slog.New(slog.DiscardHandler))
	if err == nil {
		t.Fatalf("the server started, and stopped with %v; want a refusal that mentions %q", running.Stop(), mention)
	}
	if !strings.Contains(err.Error(), mention) {
		t.Errorf("the refusal is %q, want it to mention %q", err, mention)
	}
}

// logStream returns the one region's log that a NATS server holds.
func logStream(t *testing.T, url string) (jetstream.JetStream, jetstream.Stream) {
	t.Helper()
	conn, err := nats.Connect(url)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(conn.Close)
	js, err := jetstream.New(conn)
	if err != nil {
		t.Fatal(err)
	}
	var stream jetstream.Stream
	testkit.Until(t, "the log has its stream", func() bool {
		for name := range js.StreamNames(t.Context()).Name() {
			if strings.HasSuffix(name, "_LOG") {
				stream, _ = js.Stream(t.Context(), name)
			}
		}
		return stream != nil
	})
	return js, stream
}

// awaitPublished waits until a stream has a message that is much larger than a report.
func awaitPublished(t *testing.T, stream jetstream.Stream, size int) {
	t.Helper()
	testkit.Until(t, "the records are in the stream", func() bool {
		info, err := stream.Info(t.Context())
		for number := uint64(1); err == nil && number <= info.State.LastSeq; number++ {
			if message, err := stream.GetMsg(t.Context(), number); err == nil && len(message.Data) > size {
				return true
			}
		}
		return false
	})
}
