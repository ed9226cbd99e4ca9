package click

import (
	"encoding/binary"
	"net/netip"

	"github.com/dchest/siphash"

	"github.com/jaunt/jaunt/internal/agent"
	"github.com/jaunt/jaunt/internal/geo"
)

// The last microsecond of the year 2299, which every warehouse can hold.
const latestTime = 10413792000_000000 - 1

// enricher turns journal records into the rows of a batch. Within a batch it works out each distinct text once.
type enricher struct {
	key0, key1 uint64
	classifier *agent.Classifier
	geography  *geo.Database

	batch      Batch
	unreadable int64

	agents    map[string]agentTexts
	places    map[geo.Place][3]uint32
	referrers map[string][2]uint32
	campaigns map[string][3]uint32
	languages map[string]uint32
	labels    map[string]uint32
}

type agentTexts struct {
	hash                       uint64
	whole, device, os, browser uint32
	bot                        bool
}

func newEnricher(key [16]byte, places *geo.Database) *enricher {
	return &enricher{
		key0: binary.LittleEndian.Uint64(key[:8]), key1: binary.LittleEndian.Uint64(key[8:]),
		classifier: agent.NewClassifier(), geography: places,
		agents: map[string]agentTexts{}, places: map[geo.Place][3]uint32{}, referrers: map[string][2]uint32{},
		campaigns: map[string][3]uint32{}, languages: map[string]uint32{}, labels: map[string]uint32{},
	}
}

func (e *enricher) reset() {
	e.batch.reset()
	e.unreadable = 0
	clear(e.agents)
	clear(e.places)
	clear(e.referrers)
	clear(e.campaigns)
	clear(e.languages)
	clear(e.labels)
}

func (e *enricher) add(position uint64, data []byte) {
	var r record
	if !r.decode(data) {
		e.unreadable++
		return
	}
	client, place := e.agent(r.userAgent), e.place(r.address)
	referrer, campaign := e.referrer(r.referrer), e.campaign(r.campaign)
	visitorHash, addressHash := e.hashes(r.address, client.hash)

	e.batch.Rows = append(e.batch.Rows, Row{
		Offset: position, At: min(max(r.at, 0), latestTime),
		LinkID: r.linkID, SpaceID: r.spaceID, DomainID: r.domainID, Bot: client.bot,
		VisitorHash: visitorHash, AddressHash: addressHash,
		Texts: [...]uint32{
			countryText: place[0], regionText: place[1], cityText: place[2],
			deviceText: client.device, osText: client.os, browserText: client.browser, userAgentText: client.whole,
			referrerURLText: referrer[0], referrerText: referrer[1],
			utmSourceText: campaign[0], utmMediumText: campaign[1], utmCampaignText: campaign[2],
			languageText: e.language(r.acceptLanguage), sourceText: e.label(r.source), variantText: e.label(r.variant),
		},
	})
}

// Stored hashes are compared across releases, so their input never changes.
func (e *enricher) hashes(address netip.Addr, agentHash uint64) (ofVisitor, ofAddress uint64) {
	var identity [24]byte
	*(*[16]byte)(identity[:]) = address.As16()
	binary.LittleEndian.PutUint64(identity[16:], agentHash)
	return siphash.Hash(e.key0, e.key1, identity[:]), siphash.Hash(e.key0, e.key1, identity[:16])
}

func (e *enricher) agent(header []byte) agentTexts {
	texts, known := e.agents[string(header)]
	if !known {
		whole, client := string(header), e.classifier.Classify(header)
		texts = agentTexts{
			hash: siphash.Hash(e.key0, e.key1, header), bot: client.Bot || whole == "",
			whole:  e.batch.addText(clean(whole, maxUserAgentBytes)),
			device: e.name(client.Device), os: e.name(client.OS), browser: e.name(client.Browser),
		}
		e.agents[whole] = texts
	}
	return texts
}

func (e *enricher) place(address netip.Addr) [3]uint32 {
	if e.geography == nil || !address.IsValid() {
		return [3]uint32{}
	}
	place := e.geography.Locate(address)
	texts, known := e.places[place]
	if !known {
		texts = [3]uint32{e.name(place.Country), e.name(place.Region), e.name(place.City)}
		e.places[place] = texts
	}
	return texts
}

func (e *enricher) referrer(header []byte) [2]uint32 {
	texts, known := e.referrers[string(header)]
	if !known {
		whole := string(header)
		texts = [2]uint32{e.batch.addText(clean(whole, maxReferrerBytes)), e.batch.addText(ReferrerHost(whole))}
		e.referrers[whole] = texts
	}
	return texts
}

func (e *enricher) campaign(query []byte) (texts [3]uint32) {
	if len(query) == 0 {
		return texts
	}
	texts, known := e.campaigns[string(query)]
	if !known {
		whole := string(query)
		for i, value := range campaignValues(whole) {
			texts[i] = e.batch.addText(value)
		}
		e.campaigns[whole] = texts
	}
	return texts
}

func (e *enricher) language(header []byte) uint32 {
	text, known := e.languages[string(header)]
	if !known {
		whole := string(header)
		text = e.name(preferredLanguage(whole))
		e.languages[whole] = text
	}
	return text
}

// label is name for bytes, which it copies only when they are new.
func (e *enricher) label(label []byte) uint32 {
	if len(label) == 0 {
		return 0
	}
	if text, known := e.labels[string(label)]; known {
		return text
	}
	return e.name(string(label))
}

func (e *enricher) name(name string) uint32 {
	text, known := e.labels[name]
	if !known {
		text = e.batch.addText(clean(name, maxLabelBytes))
		e.labels[name] = text
	}
	return text
}
