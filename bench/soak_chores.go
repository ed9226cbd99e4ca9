package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/jaunt/jaunt/client"
	"github.com/jaunt/jaunt/client/tcp"
	pb "github.com/jaunt/jaunt/proto"
)

const (
	visitsPerTurn = 10
	importedRows  = 20
)

func (s *soak) chores() []*chore {
	unknown := unknownCodes(s.codes)
	return []*chore{
		{name: "runs of ten redirects", every: 25 * time.Millisecond, do: s.redirect},
		{name: "misses", every: 25 * time.Millisecond, do: func(context.Context, int) error { return s.wantStatus(unknown(), http.StatusNotFound) }},
		{name: "links made, edited and deleted", every: 200 * time.Millisecond, do: s.cycleLink},
		{name: "lists", every: 500 * time.Millisecond, do: s.list},
		{name: "reports", every: 2 * time.Second, do: s.report},
		{name: "exports", every: 3 * time.Second, do: s.export},
		{name: "imports", every: 3 * time.Second, do: s.importSheet},
		{name: "live streams", every: time.Second, do: s.follow},
		{name: "TCP calls", every: 20 * time.Millisecond, do: s.takeID},
		{name: "spaces made and erased", every: 5 * time.Second, do: s.cycleSpace},
		{name: "dropped connections", every: 100 * time.Millisecond, do: s.hangUp},
	}
}

func (s *soak) redirect(_ context.Context, turn int) error {
	for i := range visitsPerTurn {
		number := rand.IntN(len(s.codes))
		if i%2 == 0 {
			number %= taggedLinks
		}
		header := http.Header{}
		for line := range strings.Lines(s.visitors[(turn*visitsPerTurn+i)%len(s.visitors)]) {
			name, value, _ := strings.Cut(strings.TrimSpace(line), ": ")
			header.Set(name, value)
		}
		answer, err := s.server.Visit(http.MethodGet, s.codes[number], header)
		if err != nil {
			return err
		}
		if location := answer.Header.Get("Location"); answer.Status != http.StatusFound || location != longDestination(number) {
			return fmt.Errorf("/%s gave %d to %.100q", s.codes[number], answer.Status, location)
		}
		s.clicks.Add(1)
	}
	return nil
}

func (s *soak) wantStatus(code string, want int) error {
	answer, err := s.server.Visit(http.MethodGet, code, nil)
	if err == nil && answer.Status != want {
		return fmt.Errorf("/%s gave %d, want %d", code, answer.Status, want)
	}
	return err
}

func (s *soak) cycleLink(ctx context.Context, turn int) error {
	link, _, err := s.api.CreateLink(ctx, client.NewLink{URL: destination(turn)})
	if err != nil {
		return err
	}
	if err := s.server.CheckRedirect(link.Code, destination(turn)); err != nil {
		return err
	}
	if _, err := s.server.Edit(link.Code, destination(turn+1)); err != nil {
		return err
	}
	if err := errors.Join(s.server.CheckRedirect(link.Code, destination(turn+1)), s.api.DeleteLink(ctx, link.Ref())); err != nil {
		return err
	}
	s.deletions.Add(1)
	return s.wantStatus(link.Code, http.StatusGone)
}

func (s *soak) list(ctx context.Context, turn int) error {
	const limit = 50
	queries := []client.LinkQuery{{}, {Tag: soakTag}, {Sort: "-clicks"}, {Sort: "code"}, {Search: "articles"}}
	query := queries[turn%len(queries)]
	page, err := s.api.Links(query).Page(ctx, "", limit)
	// A search that runs out of time gives a short page.
	if err == nil && (page.NextCursor == "" || len(page.Items) != limit && query.Search == "") {
		return fmt.Errorf("%+v gave %d links and the cursor %q", query, len(page.Items), page.NextCursor)
	}
	return err
}

func (s *soak) report(_ context.Context, turn int) error {
	groupings := []string{"hour", "country", "browser", "device", "language"}
	report, err := ask[struct {
		Clicks int64
		Rows   []struct{ Clicks int64 }
	}](s.server.Client, "/stats?limit=1000&group_by="+groupings[turn%len(groupings)])
	var sum int64
	for _, row := range report.Rows {
		sum += row.Clicks
	}
	// One redirect may be stored and not yet answered.
	if answered := s.clicks.Load(); err == nil && (sum != report.Clicks || sum > answered+1) {
		return fmt.Errorf("after %d redirects there are %d clicks, and the rows add up to %d", answered, report.Clicks, sum)
	}
	return err
}

func (s *soak) export(ctx context.Context, turn int) error {
	var links, clicks bytes.Buffer
	ofLink := client.StatsQuery{Code: s.codes[turn%taggedLinks]}
	before, err := s.api.Stats(ctx, ofLink)
	err = errors.Join(err,
		s.api.Export(ctx, &links, client.ExportQuery{Tag: soakTag}, client.JSONLines),
		s.api.ExportClicks(ctx, &clicks, client.ClickQuery{StatsQuery: ofLink}, client.CSV))
	linkRows, clickRows := bytes.Count(links.Bytes(), []byte("&state=")), bytes.Count(clicks.Bytes(), []byte("\n"))-1
	if err == nil && (linkRows != taggedLinks || int64(clickRows) < before.Clicks) {
		return fmt.Errorf("got %d of %d links and %d of %d clicks", linkRows, taggedLinks, clickRows, before.Clicks)
	}
	return err
}

func (s *soak) importSheet(ctx context.Context, turn int) error {
	sheet := bytes.NewBufferString("code,url\n")
	for row := range importedRows {
		fmt.Fprintf(sheet, "imported-%d-%d,%s\n", turn, row, destination(row))
	}
	summary, err := s.api.Import(ctx, sheet, client.FileOptions{}, client.ImportOptions{})
	if err != nil || summary.Added != importedRows {
		return errors.Join(fmt.Errorf("%d of %d rows were added", summary.Added, importedRows), err)
	}
	return s.server.CheckRedirect(fmt.Sprintf("imported-%d-0", turn), destination(0))
}

// follow lets every other stream run out, and leaves the rest at their first click.
func (s *soak) follow(ctx context.Context, turn int) error {
	for _, err := range s.api.FollowClicks(ctx, client.ClickQuery{}, 2*time.Second) {
		if err != nil {
			return err
		}
		if s.liveClicks.Add(1); turn%2 == 0 {
			break
		}
	}
	return nil
}

func (s *soak) takeID(ctx context.Context, _ int) error {
	id, err := s.tcp.NextID(ctx, soakSequence)
	if s.lastID++; err == nil && id != s.lastID {
		return fmt.Errorf("got the ID %d, want %d", id, s.lastID)
	}
	return err
}

func (s *soak) cycleSpace(ctx context.Context, turn int) error {
	connection, err := tcp.Dial(ctx, s.server.RPCAddress(), s.server.Key, tcp.Options{})
	if err != nil {
		return err
	}
	defer connection.Close()
	made, err := connection.RegisterSpace(ctx, &pb.RegisterSpace{Handle: fmt.Sprintf("guest-%d", turn)})
	if err != nil {
		return err
	}
	space := client.SpaceID(made.GetId())
	link, _, err := s.api.CreateLink(ctx, client.NewLink{URL: destination(turn), Space: space})
	if err != nil {
		return err
	}
	// The click gives the erasure something to find in the warehouse.
	if err := errors.Join(s.wantStatus(link.Code, http.StatusFound), s.api.DeleteSpace(ctx, space)); err != nil {
		return err
	}
	return s.wantStatus(link.Code, http.StatusGone)
}

// hangUp leaves in the middle of a request or of its answer. Every other round resets the connection.
func (s *soak) hangUp(_ context.Context, turn int) error {
	web := strings.TrimPrefix(s.server.URL, "http://")
	headers := fmt.Sprintf(" HTTP/1.1\r\nHost: %s\r\nAuthorization: Bearer %s\r\n", web, s.server.Key)
	halves := []struct {
		address, sent string
		awaitsAnswer  bool
	}{
		{web, "", false},
		{web, "GET /" + s.codes[0] + " HTTP/1.1\r\nHo", false},
		{web, "POST /api/v1/links" + headers + "Content-Type: application/json\r\nContent-Length: 100\r\n\r\n{\"url\":", false},
		{web, "POST /api/v1/imports" + headers + "Content-Length: 10000\r\n\r\ncode,url\n", false},
		{web, "GET /api/v1/export?tag=" + soakTag + headers + "\r\n", true},
		{web, "GET /api/v1/clicks/live" + headers + "\r\n", true},
		{s.server.RPCAddress(), "JT\x01\x00\x00\x00\x00\x01\x00\x00\x00\x40half", false},
	}
	half := halves[turn%len(halves)]
	conn, err := net.Dial("tcp", half.address)
	if err != nil {
		return err
	}
	defer conn.Close()
	if turn/len(halves)%2 == 0 {
		err = conn.(*net.TCPConn).SetLinger(0)
	}
	_, writeErr := conn.Write([]byte(half.sent))
	if err = errors.Join(err, writeErr, conn.SetDeadline(time.Now().Add(time.Minute))); err == nil && half.awaitsAnswer {
		_, err = conn.Read(make([]byte, 1))
	}
	return err
}
