package main

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"time"

	"github.com/jaunt/jaunt/client"
	pb "github.com/jaunt/jaunt/proto"
)

// fillWarehouse clicks a link of another space. DuckDB takes more memory with each click until it has all of its share,
// which at the soak's own pace would last longer than the soak.
func (s *soak) fillWarehouse(ctx context.Context, clicks int) error {
	const atOnce = 50
	log.Printf("filling the warehouse's memory with %d clicks", clicks)
	space, err := s.tcp.RegisterSpace(ctx, &pb.RegisterSpace{Handle: "earlier"})
	if err != nil {
		return err
	}
	link, _, err := s.api.CreateLink(ctx, client.NewLink{URL: destination(0), Space: client.SpaceID(space.GetId())})
	if err != nil {
		return err
	}
	c, err := dialCaller(s.server, time.Now().Add(10*time.Minute))
	if err != nil {
		return err
	}
	defer c.conn.Close()
	for sent := 0; sent < clicks; sent += atOnce {
		c.request = c.request[:0]
		for i := range atOnce {
			c.request = fmt.Appendf(c.request, "GET /%s HTTP/1.1\r\nHost: soak\r\n%s\r\n", link.Code, s.visitors[(sent+i)%len(s.visitors)])
		}
		if _, err := c.conn.Write(c.request); err != nil {
			return err
		}
		for range atOnce {
			answer, err := http.ReadResponse(c.answers, nil)
			if err != nil {
				return err
			}
			if answer.Body.Close(); answer.StatusCode != http.StatusFound {
				return fmt.Errorf("/%s gave %d", link.Code, answer.StatusCode)
			}
		}
	}
	_, err = s.server.WaitStored(ctx)
	return err
}
