// Package checkup visits destinations in the background, to find their titles and to flag those that are dead.
package checkup

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"log/slog"
	"net"
	"strings"
	"time"

	"github.com/jaunt/jaunt/internal/destination"
	"github.com/jaunt/jaunt/internal/link"
	"github.com/jaunt/jaunt/internal/outbound"
)

const (
	linksPerPage = 256
	// afterStoreFailure is the pause before work that the store refused is tried again.
	afterStoreFailure = 30 * time.Second
)

type Options struct {
	Store  Store
	Client *outbound.Client
	// Pacer is shared, so that titles and health checks together stay polite.
	Pacer *Pacer
	// Barred says that a space's links do not redirect.
	Barred func(spaceID int64) bool
	// Blocked, if it is set, says that the blocklist or a ban stops a link.
	Blocked func(*link.Link) bool
	Log     *slog.Logger
}

type Store interface {
	// LinksToCheck pages through all links by ID, deleted ones included.
	LinksToCheck(ctx context.Context, afterID int64, limit int) ([]link.Link, error)
	LinksToCheckAgain(ctx context.Context, ids []int64) ([]link.Link, error)
	Lookups(ctx context.Context, linkIDs []int64) (map[int64]Lookup, error)
	Failures(ctx context.Context, linkIDs []int64) (map[int64]Failures, error)
	// WriteCheckups reads the rows of the links in one go. It may run apply more than once.
	WriteCheckups(ctx context.Context, linkIDs []int64, apply func(Tx) error) error
}

// Tx gives the zero value for what has no row.
type Tx interface {
	link.Tx
	Lookup(linkID int64) Lookup
	PutLookup(Lookup)
	Failures(linkID int64) Failures
	// PutFailures removes the row if there are no streaks.
	PutFailures(Failures)
	Round() Round
	PutRound(Round)
}

// mayVisit spares guarded links, since a visit could use up a destination that works only once.
func (o *Options) mayVisit(l *link.Link) bool {
	return l.DeletedAt.IsZero() && !l.Guarded() && !o.Barred(l.SpaceID) && (o.Blocked == nil || !o.Blocked(l))
}

// target is a web destination.
type target struct {
	// url is what a browser would ask for, which net/url does not always make of the destination itself.
	url, host string
}

func targetOf(cleaned string) (t target, isWeb bool) {
	host, port, path, isWeb := destination.Locate(cleaned)
	if !isWeb {
		return t, false
	}
	scheme, _, _ := strings.Cut(cleaned, ":")
	t.host = host
	t.url = strings.ToLower(scheme) + "://" + strings.TrimSuffix(net.JoinHostPort(host, port), ":") + escapeStrayPercents(path)
	unfragmented, _, _ := strings.Cut(cleaned, "#")
	if _, query, found := strings.Cut(unfragmented, "?"); found {
		t.url += "?" + query
	}
	return t, true
}

func escapeStrayPercents(path string) string {
	parts := strings.Split(path, "%")
	for i := 1; i < len(parts); i++ {
		if len(parts[i]) < 2 || strings.Trim(parts[i][:2], "0123456789abcdefABCDEF") != "" {
			parts[i] = "25" + parts[i]
		}
	}
	return strings.Join(parts, "%")
}

// digestOf is stored, so it must never change.
func digestOf(url string) int64 {
	sum := sha256.Sum256([]byte(url))
	return int64(binary.BigEndian.Uint64(sum[:]))
}

func idsOf(links []link.Link) []int64 {
	ids := make([]int64, len(links))
	for i := range links {
		ids[i] = links[i].ID
	}
	return ids
}
