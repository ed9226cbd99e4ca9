package server

import (
	"strings"

	"github.com/jaunt/jaunt/internal/api"
	"github.com/jaunt/jaunt/internal/metrics"
	"github.com/jaunt/jaunt/internal/shlink"
	"github.com/jaunt/jaunt/internal/yourls"
)

// traffic is the kind of a request for one of Jaunt's own paths. It decides which roles answer, and under what limit.
type traffic uint8

const (
	// aboutNode asks about the node itself, or for a file that is the same on all.
	aboutNode traffic = iota
	visitorPage
	// memberPage is the dashboard, or a form around it.
	memberPage
	call
	// heavyCall may run long, or read a great deal.
	heavyCall
	// liveStream mostly waits, and the click pipeline bounds their number.
	liveStream
)

func trafficOf(path string) traffic {
	if operation, below := strings.CutPrefix(path, api.Prefix+"/"); below {
		return trafficOfOperation(operation)
	}
	switch {
	case path == "/-/healthy", path == "/-/ready", path == metrics.Path, path == "/-/app/icon.svg", path == "/robots.txt", path == "/favicon.ico",
		strings.HasPrefix(path, "/-/assets/"), strings.HasPrefix(path, "/.well-known/acme-challenge/"):
		return aboutNode
	case path == "/-/report", path == "/-/report/sent", strings.HasPrefix(path, "/@"), strings.HasPrefix(path, "/.well-known/"):
		return visitorPage
	case path == api.SharedPrefix+"/stats", shlink.Serves(path) && (strings.Contains(path, "/visits") || strings.HasSuffix(path, "/stats")):
		return heavyCall
	case strings.HasPrefix(path, "/api/"), strings.HasPrefix(path, api.SharedPrefix+"/"), path == yourls.Path, shlink.Serves(path):
		return call
	}
	return memberPage
}

func trafficOfOperation(operation string) traffic {
	switch operation {
	case "status", "blocklist/status", "blocklist/accepted":
		return aboutNode
	case "clicks/live":
		return liveStream
	case "stats", "sparklines", "clicks", "clicks/export", "audit/export", "export", "imports", "imports/live", "records",
		"campaigns", "campaigns/preview", "regions/check", "check", "snapshot":
		return heavyCall
	}
	return call
}
