package region

import "github.com/go-json-experiment/json/jsontext"

// Version is that of the messages which this release writes, and the newest that it reads.
const Version = 1

// Head is the part of a message that every version has.
type Head struct {
	Version int    `json:"version"`
	Region  ID     `json:"region"`
	Token   string `json:"token"`
	// The message holds the writer's log from beyond After up to Through.
	After   int64 `json:"after"`
	Through int64 `json:"through"`
}

// Envelope is a message of any version.
type Envelope struct {
	Head
	Records jsontext.Value `json:"records,omitzero"`
}

// Message is a stretch of a region's log.
type Message struct {
	Head
	Records []Record `json:"records,omitempty"`
	// Report is there if the message reaches the end of the log.
	Report *Report `json:"report,omitzero"`
}

// Report is what a region knows at one point of its log.
type Report struct {
	// Heard has, for each region that it knows of, the clock up to which it has all of that one's writes.
	Heard map[ID]int64 `json:"heard"`
	// Settled is the clock up to which all regions have seen its own claims.
	Settled int64 `json:"settled"`
}
