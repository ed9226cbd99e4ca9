package metrics

import (
	"slices"
	"sync"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/jaunt/jaunt/internal/sequence"
)

const (
	// maxNamedSequences are labelled with their names, beside Jaunt's own.
	maxNamedSequences = 20
	otherSequences    = "(other)"
)

var (
	headroomIDs   = describe("jaunt_segment_headroom_ids", "IDs that this node can hand out without the database.", "sequence")
	headroomRatio = describe("jaunt_segment_headroom_ratio", "Those IDs as a share of a segment. A refill begins below 0.5.", "sequence")

	ownSequences = []string{sequence.Links, sequence.Domains, sequence.Accounts, sequence.Spaces, sequence.Keys, sequence.Namespaces}
)

// Segments gives the first sequences that it sees a label for good. Of all others it shows the emptiest.
func Segments(headrooms func() []sequence.Headroom) prometheus.Collector {
	var mu sync.Mutex
	named := slices.Clone(ownSequences)
	return collector(func(to chan<- prometheus.Metric) {
		mu.Lock()
		defer mu.Unlock()
		emptiest := map[string]sequence.Headroom{}
		for _, h := range headrooms() {
			label := h.Sequence
			switch {
			case slices.Contains(named, label):
			case len(named) < len(ownSequences)+maxNamedSequences:
				named = append(named, label)
			default:
				label = otherSequences
			}
			if least, found := emptiest[label]; !found || shareHeld(h) < shareHeld(least) {
				emptiest[label] = h
			}
		}
		for label, h := range emptiest {
			gauge(to, headroomIDs, float64(h.Held), label)
			gauge(to, headroomRatio, shareHeld(h), label)
		}
	})
}

func shareHeld(h sequence.Headroom) float64 { return float64(h.Held) / float64(h.Segment) }
