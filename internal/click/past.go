package click

import (
	"strings"

	"github.com/dchest/siphash"

	"github.com/jaunt/jaunt/internal/geo"
)

// Past is a visit that another shortener served.
type Past struct {
	Visit
	// Place is what the source knows. Without one the address decides.
	Place geo.Place
	// Bot is the source's judgement, if BotKnown.
	Bot, BotKnown bool
}

// Replay turns past visits into rows, as the pipeline does with its own. In between they can wait as bytes:
//
//	judgement (1) | country, region and city, each after its size (1) | a journal record
type Replay struct{ enricher *enricher }

const (
	unjudged = iota
	judgedPerson
	judgedBot
)

func (p *Pipeline) NewReplay() *Replay {
	e := newEnricher(p.options.HashKey, p.options.Places)
	e.reset()
	return &Replay{e}
}

// Encode appends the visit, cutting oversize fields.
func (v *Past) Encode(data []byte) []byte {
	switch {
	case !v.BotKnown:
		data = append(data, unjudged)
	case v.Bot:
		data = append(data, judgedBot)
	default:
		data = append(data, judgedPerson)
	}
	for _, name := range [...]string{strings.ToUpper(v.Place.Country), v.Place.Region, v.Place.City} {
		name = cut(name, maxLabelBytes)
		data = append(append(data, byte(len(name))), name...)
	}
	var head [maxHeadBytes]byte
	for _, part := range encodeVisit(head[:0], &v.Visit) {
		data = append(data, part...)
	}
	return data
}

// Visitor is the VisitorHash that the visit's row will have.
func (r *Replay) Visitor(v *Past) uint64 {
	e := r.enricher
	visitor, _ := e.hashes(v.Address, siphash.Hash(e.key0, e.key1, cut(v.UserAgent, maxUserAgentBytes)))
	return visitor
}

// Add puts what Encode made into the batch. The row has no offset yet.
func (r *Replay) Add(data []byte) {
	judgement, data := data[0], data[1:]
	var place [3][]byte
	for i := range place {
		end := 1 + int(data[0])
		place[i], data = data[1:end], data[end:]
	}
	e := r.enricher
	e.add(0, data)
	row := &e.batch.Rows[len(e.batch.Rows)-1]
	if judgement != unjudged {
		row.Bot = judgement == judgedBot
	}
	country, region, city := e.label(place[0]), e.label(place[1]), e.label(place[2])
	// The address may still tell the city, if the source has only the country and the two agree.
	if region != 0 || city != 0 || country != 0 && country != row.Texts[countryText] {
		row.Texts[countryText], row.Texts[regionText], row.Texts[cityText] = country, region, city
	}
}

// Batch holds what was added since the last Reset.
func (r *Replay) Batch() *Batch { return &r.enricher.batch }

func (r *Replay) Reset() { r.enricher.reset() }
