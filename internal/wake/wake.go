// Package wake tells a waiting worker that there is something to do.
package wake

// Up never waits. The channel must have room for one, so that a call is kept while the worker is busy, and further
// ones merge with it.
func Up(worker chan<- struct{}) {
	select {
	case worker <- struct{}{}:
	default:
	}
}
