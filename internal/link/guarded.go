package link

// Guarded reports whether a visitor needs more than the short URL to reach a destination.
func (l *Link) Guarded() bool { return false }
