package exchange

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/jaunt/jaunt/internal/backbone"
	"github.com/jaunt/jaunt/internal/merge"
	"github.com/jaunt/jaunt/internal/pause"
	"github.com/jaunt/jaunt/internal/region"
	"github.com/jaunt/jaunt/internal/wake"
)

const cannotFollow = "cannot follow another region"

// readLog takes a position. A region that was retired may ask too, which is how it learns of that.
var readLog = &Method[int64, jsontext.Value]{Name: "log", Within: pageWithin, ForAll: true}

func (e *Exchange) serveLog() {
	readLog.Serve(e, func(ctx context.Context, _ region.ID, after int64) (jsontext.Value, error) {
		message, err := e.Read(ctx, after)
		if err != nil {
			return nil, err
		}
		return json.Marshal(&message)
	})
}

// keepFollowing reads a region's stream. While that cannot be had, it asks the region itself.
func (e *Exchange) keepFollowing(ctx context.Context, id region.ID) {
	// A region that has just joined takes a moment to make its stream, and one that has just started to reach NATS.
	began, wait := time.Now(), retryEvery/10
	e.levelAt[id].Store(began.UnixMicro())
	defer e.levelAt[id].Store(0)
	for again := true; again; again = pause.For(ctx, wait) {
		if time.Since(began) > heartbeat {
			wait = retryEvery
		}
		err := e.followStream(ctx, id)
		if ctx.Err() != nil {
			return
		}
		if asking := e.CatchUp(ctx, id); asking == nil {
			err = nil
		} else if errors.Is(err, backbone.ErrQuiet) {
			err = asking
		} else {
			err = fmt.Errorf("%w; %w", err, asking)
		}
		if wait == retryEvery {
			e.note(ctx, id, cannotFollow, err)
		}
	}
}

func (e *Exchange) followStream(ctx context.Context, id region.ID) error {
	peer, err := e.peer(ctx, id)
	if err != nil {
		return err
	}
	var askAt time.Time
	return e.Line.Follow(ctx, id, logTopic, peer.InStream, 2*heartbeat, func(d backbone.Delivery) error {
		// A later message says all that an old report does.
		if d.Behind > 0 && bringsNothing(d.Body, peer.Cursor) {
			return nil
		}
		receipt, err := e.receive(ctx, d.Body, d.Number)
		if errors.Is(err, merge.ErrStranger) {
			e.note(ctx, id, cannotFollow, err)
			return nil
		} else if err != nil {
			return err
		}
		if peer.Cursor = receipt.Cursor; !receipt.Gap {
			e.note(ctx, id, cannotFollow, nil)
		} else if time.Now().After(askAt) {
			// If the region is down, what its stream holds is still worth having.
			if err = e.CatchUp(ctx, id); err != nil {
				askAt = time.Now().Add(heartbeat)
			} else if caught, err := e.peer(ctx, id); err == nil {
				peer.Cursor = caught.Cursor
			}
			e.note(ctx, id, cannotFollow, err)
		}
		return nil
	})
}

func bringsNothing(body []byte, cursor int64) bool {
	var message region.Envelope
	return json.Unmarshal(body, &message) == nil && (len(message.Records) == 0 || message.Through <= cursor)
}

func (e *Exchange) receive(ctx context.Context, body []byte, inStream int64) (merge.Receipt, error) {
	receipt, err := e.Receive(ctx, body, inStream)
	if err == nil {
		if receipt.Level {
			e.levelAt[receipt.Region].Store(time.Now().UnixMicro())
		}
		if receipt.Carried {
			e.publisher.owed.Store(true)
		}
		wake.Up(e.publisher.wake)
	}
	return receipt, err
}

// CatchUp asks a region for its log, from this one's cursor to its end.
func (e *Exchange) CatchUp(ctx context.Context, id region.ID) error {
	peer, err := e.peer(ctx, id)
	for cursor := peer.Cursor; err == nil; {
		var body jsontext.Value
		var receipt merge.Receipt
		if body, err = readLog.Call(ctx, e, id, cursor); err == nil {
			receipt, err = e.receive(ctx, body, 0)
		}
		if !receipt.More {
			break
		}
		cursor = receipt.Cursor
	}
	return err
}
