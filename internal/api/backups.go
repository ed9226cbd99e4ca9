package api

import (
	"errors"
	"io"
	"net/http"
	"time"
)

// snapshotPatience is long, since the reader stops while it stores a part in a place that may be slow.
const snapshotPatience = 15 * time.Minute

func (a *API) routeBackups() {
	const snapshotType = "application/octet-stream"
	routeStream(a, operation{
		route: "GET /snapshot", id: "getSnapshot", tag: "Server", summary: "Take a snapshot of the data folder",
		description: "For administrators. It holds the records, clicks and secrets of one moment, in a form that is meant for the command jaunt backup alone.",
	}, []string{snapshotType}, func(c *call, _ *none) (stream, error) {
		return func(w http.ResponseWriter) error {
			snapshot, err := a.Backups.Snapshot(c, c.caller)
			if err != nil {
				return err
			}
			defer snapshot.Close()
			w.Header().Set("Content-Type", snapshotType)
			for control := http.NewResponseController(w); err == nil; {
				_ = control.SetWriteDeadline(time.Now().Add(snapshotPatience)) // Without it, the usual limit holds.
				_, err = io.CopyN(w, snapshot, 1<<20)
			}
			if errors.Is(err, io.EOF) {
				return nil
			}
			return err
		}, nil
	})
}
