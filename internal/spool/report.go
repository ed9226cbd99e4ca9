package spool

// Outcome is what became of a row that the caller should hear of.
type Outcome string

const (
	Refused Outcome = "refused"
	// Changed is a link that is there, but leads elsewhere than at its source.
	Changed Outcome = "changed"
	// Noted is a row that came in, but not quite as it was.
	Noted Outcome = "noted"
	// Missing and Different are found by verifying.
	Missing   Outcome = "missing"
	Different Outcome = "different"
)

// Row reports on one row of a file.
type Row struct {
	Line    int64   `json:"line"`
	Outcome Outcome `json:"outcome"`
	// Subject is what the row is about, such as a short link, if that is known.
	Subject string `json:"subject,omitzero"`
	// Code is stable, like that of a refusal.
	Code   string `json:"code"`
	Detail string `json:"detail"`
}

// Ledger remembers a pair of numbers for each of any number of keys, in bounded memory.
type Ledger interface {
	Get(key string) (value [2]int64, found bool, err error)
	Put(key string, value [2]int64) error
	Close() error
}
