package listener

import (
	"io"
	"net"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jaunt/jaunt/internal/testkit"
)

func TestADrainingServerAnnouncesEachClose(t *testing.T) {
	inEachHistory(t, func(t *testing.T, prepare func(*client)) {
		s := start(t, Options{})
		visitor, caller := s.dial(), s.dial()
		prepare(visitor)
		prepare(caller)
		go s.Drain(time.Hour)
		testkit.Until(t, "the drain begins", s.parting.Load)
		if !visitor.send(get("/a")).wantRedirect("/a").closes || !caller.send(post("/api/b", "x")).wantBody("POST /api/b x").closes {
			t.Error("an answer keeps its connection")
		}
		visitor.wantClosed()
		caller.wantClosed()
		s.dial().send(get("/new")).wantRedirect("/new")
	})
}

// lateListener is slow to accept, so that connections are in its queue when the drain ends.
type lateListener struct{ net.Listener }

func (l lateListener) Accept() (net.Conn, error) {
	time.Sleep(5 * time.Millisecond)
	return l.Listener.Accept()
}

func TestADrainAnswersEveryConnectionThatOpened(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux can keep a port from filling its queue")
	}
	testkit.Slow(t)
	t.Parallel()
	socket, err := Listen(t.Context(), "127.0.0.1:0", true)
	if err != nil {
		t.Fatal(err)
	}
	s := startOn(t, lateListener{socket}, Options{})
	var clients sync.WaitGroup
	for range 8 {
		clients.Go(func() {
			for range 1000 {
				// A dropped request for a connection is as good as a refused one.
				c, err := net.DialTimeout("tcp", s.addr, 200*time.Millisecond)
				if err != nil {
					return
				}
				_ = c.SetDeadline(time.Now().Add(patience))
				_, _ = io.WriteString(c, with(post("/api/a", "x"), "Connection: close"))
				answer, err := io.ReadAll(c)
				if c.Close(); !strings.HasSuffix(string(answer), "POST /api/a x") {
					t.Errorf("an open connection got %q and %v", answer, err)
					return
				}
			}
			t.Error("the port stayed open")
		})
	}
	s.Drain(100*time.Millisecond, socket)
	<-s.shutDown()
	clients.Wait()
}

func TestIdleConnectionsGiveWayAtTheLimit(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	const limit = 4
	s := start(t, Options{MaxConnections: limit})
	uploader := s.dial()
	uploader.send(postHead("/api/slow", 2), "a")
	var idle []*client
	for range limit - 2 {
		c := s.dial()
		if idle = append(idle, c); c.send(get("/a")).wantRedirect("/a").closes {
			t.Error("an answer closed its connection below the limit")
		}
	}
	last := s.dial()
	if !last.send(get("/a")).wantRedirect("/a").closes {
		t.Error("an answer kept its connection at the limit")
	}
	last.wantClosed()

	idle = append(idle, s.dial())
	s.dial().send(get("/late")).wantRedirect("/late")
	// The oldest is gone whenever a sweep came, and nothing else made room.
	idle[0].wantClosed()
	uploader.send("b").wantBody("POST /api/slow ab")
}
