package config

import (
	"fmt"
	"strings"
)

type RegionClicks struct {
	// OwnClicksOnly keeps a region from gathering the clicks of the others, which still get its own.
	OwnClicksOnly bool
}

var regionClickSettings = []setting{
	{name: "region-clicks", preset: "all", help: "`WHOSE` clicks this region stores and counts: all regions', or its own",
		set: into(parseRegionClicks, func(s *Settings) *bool { return &s.OwnClicksOnly })},
}

func parseRegionClicks(text string) (own bool, err error) {
	if own = strings.EqualFold(text, "own"); !own && !strings.EqualFold(text, "all") {
		return false, fmt.Errorf("%q is neither all nor own", text)
	}
	return own, nil
}
