package api

import (
	"io"
	"net/http"
)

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
			_, err = io.Copy(w, snapshot)
			return err
		}, nil
	})
}
