package test

import (
	"fmt"
	"net/http"
	"os"
	"runtime"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/jaunt/jaunt/internal/testkit"
	"github.com/jaunt/jaunt/internal/testkit/process"
)

func TestARollingRestartBehindNginxFailsNoRequest(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only on Linux does a drain lose no connection")
	}
	onPostgres(t, func(t *testing.T, database string) {
		const key = "the-key-of-the-rolling-restart"
		addresses := []string{freeAddress(t), freeAddress(t)}
		var nodes [2]*process.Server
		for i, address := range addresses {
			nodes[i] = start(t, process.Options{Key: key, Args: []string{
				"--listen", address, "--database", database, "--base-url", "https://go.example.com", "--drain-time", "1s",
			}})
		}
		front, link := process.NewClient(startExampleProxy(t, addresses, addresses), key), create(t, nodes[0], "https://example.com/rolling")

		var clicks, creates atomic.Int64
		var over atomic.Bool
		var load sync.WaitGroup
		stopLoad := func() {
			over.Store(true)
			load.Wait()
		}
		defer stopLoad()
		repeat := func(senders int, rest time.Duration, send func() error) {
			for range senders {
				load.Go(func() {
					for sent := 0; sent < 50_000 && !over.Load(); sent++ {
						if err := send(); err != nil {
							t.Error(err)
							return
						}
						time.Sleep(rest)
					}
				})
			}
		}
		repeat(2, 5*time.Millisecond, func() error { return click(front, link, clicks.Add(1)) })
		// nginx does not repeat a POST that it has sent. The cheap ones come so fast that a careless close meets one.
		repeat(2, 5*time.Millisecond, func() error {
			_, err := front.Create("", process.Draft{URL: fmt.Sprint("https://example.com/", creates.Add(1))})
			return err
		})
		repeat(12, 0, func() error {
			answer, err := front.Visit(http.MethodPost, link.Code, nil)
			if err == nil && answer.Status != http.StatusMethodNotAllowed {
				return &process.Refusal{Request: "a POST to a plain link", Answer: answer}
			}
			return err
		})

		for i, node := range nodes {
			nodes[i] = restart(t, node)
			testkit.Until(t, "the restarted node gets visitors", func() bool {
				status, err := nodes[i].Status()
				check(t, err)
				return status.Clicks.Recorded > 0 || t.Failed()
			})
		}
		stopLoad()

		// A stop adds a node's clicks to the link's count.
		check(t, nodes[0].Stop())
		waitStored(t, nodes[1])
		counted, err := process.Call[process.Link](front, process.Request{Method: http.MethodGet, Path: "/links/" + link.Code})
		check(t, err)
		links, err := front.Links()
		check(t, err)
		if counted.Clicks != clicks.Load() || int64(len(links)) != creates.Load()+1 {
			t.Errorf("%d of %d clicks and %d of %d new links are there", counted.Clicks, clicks.Load(), len(links)-1, creates.Load())
		}
		t.Logf("%d redirects and %d creates", clicks.Load(), creates.Load())
	})
}

func TestADrainingNodeServesButIsNotReady(t *testing.T) {
	testkit.Slow(t)
	t.Parallel()
	node := start(t, process.Options{Args: []string{"--drain-time", "1h"}})
	link := create(t, node, "https://example.com/before")
	running, err := os.FindProcess(node.PID())
	check(t, err)
	check(t, running.Signal(syscall.SIGTERM))
	for _, path := range []string{"-/ready", "-/ready?role=redirect"} {
		eventually(t, "a 503 from "+path, func() (bool, error) {
			answer, err := node.Visit(http.MethodGet, path, nil)
			return answer.Status == http.StatusServiceUnavailable, err
		})
	}
	check(t, click(node.Client, link, 1))
	check(t, click(node.Client, create(t, node, "https://example.com/during"), 2))
	if answer, err := node.Visit(http.MethodGet, "-/healthy", nil); answer.Status != http.StatusOK {
		t.Errorf("/-/healthy gave %d, %v", answer.Status, err)
	}
}
