package quota

import (
	"context"
	"time"
)

// nearShare is the part of a quota from which its holder is near it.
const nearShare = 0.8

// Class is one quota of all holders of a kind.
type Class struct {
	Kind    Kind
	Measure Measure
}

// Pressure is how the holders that have a limit stand with it.
type Pressure struct {
	// Fullest is the largest share that any has used.
	Fullest float64
	// Near leaves out the Full.
	Near, Full int64
}

// Census lists what each holder has used of each measure, in any order.
type Census func(ctx context.Context, visit func(Count)) error

// Pressures takes the census only if some limit is set.
func (s *Service) Pressures(ctx context.Context, census Census, now time.Time) (map[Class]Pressure, error) {
	pressures := map[Class]Pressure{}
	s.mu.RLock()
	limits := len(s.overrides) + len(s.defaults[OfSpace]) + len(s.defaults[OfAccount])
	s.mu.RUnlock()
	if limits == 0 {
		return pressures, nil
	}
	return pressures, census(ctx, func(c Count) {
		limit, _ := s.limit(c.Counter)
		// A limit of 0 turns a feature off, which is no pressure.
		if limit <= 0 {
			return
		}
		class, share := Class{c.Kind, c.Measure}, float64(c.on(DayOf(now)).Used)/float64(limit)
		p := pressures[class]
		if p.Fullest = max(p.Fullest, share); share >= 1 {
			p.Full++
		} else if share >= nearShare {
			p.Near++
		}
		pressures[class] = p
	})
}
