package change

// Progress says how far a lane has been written, and how far published to other programs.
type Progress struct {
	Lane, Head, Published int64
}
