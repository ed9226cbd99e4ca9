package page

// Span is a stretch of a list, for callers who page by number. Such a list is counted for each call.
type Span struct{ Offset, Limit int64 }

// Has reports whether the item with this index, from 0, is in the span.
func (s Span) Has(index int64) bool { return index >= s.Offset && index-s.Offset < s.Limit }
