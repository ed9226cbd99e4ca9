package sequence

// Headroom is what a process can still hand out of a sequence without the database.
type Headroom struct {
	Sequence string
	// Held is refilled once it falls below half of Segment.
	Held, Segment int64
}

// Headrooms covers the sequences that this process has drawn from, in any order.
func (a *Allocator) Headrooms() (all []Headroom) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for name, p := range a.pools {
		if p.size > 0 {
			all = append(all, Headroom{Sequence: name, Held: total(p.held), Segment: p.size})
		}
	}
	return all
}
