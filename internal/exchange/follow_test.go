package exchange_test

import (
	"bytes"
	"crypto/rand"
	"database/sql"
	"errors"
	"net/http"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/jaunt/jaunt/client"
	"github.com/jaunt/jaunt/internal/testkit"
	"github.com/jaunt/jaunt/internal/testkit/apitest"
	"github.com/jaunt/jaunt/internal/testkit/servers"
)

// noise does not compress.
func noise(size int) string {
	var text strings.Builder
	for text.Len() < size {
		text.WriteString(rand.Text())
	}
	return text.String()
}

func TestTheStreamHoldsWhatAStoppedRegionWrote(t *testing.T) {
	t.Parallel()
	regions, network := apitest.StartRegions(t, 2)
	regions[1].Stop()
	regions[0].Create(t, `{"url": "https://example.com/last", "code": "last"}`)
	regions[0].Stop()
	_, stream := logStream(t, network.Own(1))
	last, err := stream.GetLastMsgForSubject(t.Context(), stream.CachedInfo().Config.Subjects[0])
	if err != nil || bytes.Contains(last.Data, []byte("example.com")) {
		t.Errorf("the stream's last message is not sealed, or cannot be read: %v", err)
	}
	regions[1].Restart()
	await(t, regions[1], "/links/last", http.StatusOK, "example.com/last")
}

func TestARegionThatOutstayedTheStreamCatchesUp(t *testing.T) {
	for _, loss := range []string{"purged", "deleted"} {
		t.Run(loss, func(t *testing.T) {
			t.Parallel()
			regions, network := apitest.StartRegions(t, 2)
			one, two := regions[0], regions[1]
			one.Create(t, `{"url": "https://example.com/", "code": "doomed"}`)
			await(t, two, "/links/doomed", http.StatusOK, "")
			two.Stop()
			one.Delete(t, "doomed")
			one.Create(t, `{"url": %s, "code": "missed"}`, "https://example.com/"+noise(3000))
			js, stream := logStream(t, network.Own(1))
			awaitPublished(t, stream, 3000)
			err := stream.Purge(t.Context())
			if loss == "deleted" {
				err = js.DeleteStream(t.Context(), stream.CachedInfo().Config.Name)
			}
			if err != nil {
				t.Fatal(err)
			}
			two.Restart()
			await(t, two, "/links/missed", http.StatusOK, "")
			await(t, two, "/links/doomed", http.StatusNotFound, "")
			one.Create(t, `{"url": "https://example.com/", "code": "later"}`)
			await(t, two, "/links/later", http.StatusOK, "")
		})
	}
}

func TestRecordsThatAreTooLargeForNATSArrive(t *testing.T) {
	t.Parallel()
	network := servers.NewNetwork(t, 2, "max_payload: 20000")
	one := apitest.Start(t, "", apitest.InRegion(network, 1))
	early, late := noise(60_000), noise(60_000)
	one.Register(t, `{"handle": "early", "attributes": {"a": %q}}`, early)
	two := apitest.Start(t, "", apitest.InRegion(network, 2))
	one.Register(t, `{"handle": "late", "attributes": {"a": %q}}`, late)
	two.Call(t, "GET /spaces/@early", "").Shows(t, http.StatusOK, early)
	await(t, two, "/spaces/@late", http.StatusOK, late)
}

func TestAForgedMessageStopsNothing(t *testing.T) {
	t.Parallel()
	regions, network := apitest.StartRegions(t, 2)
	js, stream := logStream(t, network.Own(1))
	forged := &nats.Msg{Subject: stream.CachedInfo().Config.Subjects[0], Data: []byte(`{"version": 1, "region": 1, "after": 0, "through": 9000000000000000}`)}
	if _, err := js.PublishMsg(t.Context(), forged); err != nil {
		t.Fatal(err)
	}
	regions[1].Stop()
	regions[0].Create(t, `{"url": "https://example.com/", "code": "after"}`)
	regions[0].Stop()
	regions[1].Restart()
	await(t, regions[1], "/links/after", http.StatusOK, "")
}

func TestARegionWhoseStampsAreAheadStillLags(t *testing.T) {
	t.Parallel()
	regions, _ := apitest.StartRegions(t, 2)
	one, two := regions[0], regions[1]
	one.Stop()
	db, err := sql.Open("sqlite3", filepath.Join(one.Data, "jaunt.db"))
	if err == nil {
		_, err = db.Exec("UPDATE region_state SET clock = clock + ?", (4 * time.Minute).Microseconds())
		err = errors.Join(err, db.Close())
	}
	if err != nil {
		t.Fatal(err)
	}
	one.Restart()
	one.Create(t, `{"url": "https://example.com/", "code": "ahead"}`)
	await(t, two, "/links/ahead", http.StatusOK, "")
	one.Stop()
	testkit.Until(t, "the stopped region lags", func() bool {
		return *apitest.Decode[client.Regions](t, two.Call(t, "GET /regions", ""), http.StatusOK).Items[0].LagSeconds > 0.5
	})
}
