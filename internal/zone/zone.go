// Package zone loads the time zones that users name.
package zone

import (
	"fmt"
	"path"
	"sync"
	"time"
	_ "time/tzdata" // A container may have no zone files.

	"github.com/jaunt/jaunt/internal/text"
)

// loaded is bounded by the number of zones that exist.
var loaded sync.Map

// Load takes an IANA name, or none for UTC. It refuses the machine's own zone, which nodes may not share.
func Load(name string) (*time.Location, error) {
	if known, found := loaded.Load(name); found {
		return known.(*time.Location), nil
	}
	zone, err := time.LoadLocation(name)
	if err != nil || name == "Local" || name == "localtime" || name != "" && path.Clean(name) != name {
		return nil, fmt.Errorf("%q is not a time zone, such as Europe/Berlin", text.Excerpt(name))
	}
	loaded.Store(name, zone)
	return zone, nil
}
