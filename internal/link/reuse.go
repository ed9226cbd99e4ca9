package link

import (
	"crypto/sha256"
	"encoding/binary"
	"slices"
	"strconv"
	"time"

	"github.com/jaunt/jaunt/internal/destination"
)

// Digest is equal for links that reuse takes for the same. It is stored, so for a given link it must never change:
// a new setting may add to the fingerprint only when it is not at its default.
func (l *Link) Digest() int64 {
	sum := sha256.Sum256(l.fingerprint(true))
	return int64(binary.BigEndian.Uint64(sum[:]))
}

// fingerprint spells out the space, domain, canonical destination and settings.
func (l *Link) fingerprint(withFormat bool) []byte {
	text := make([]byte, 0, 64+len(l.URL)+len(l.Title))
	text = binary.AppendVarint(binary.AppendVarint(text, l.SpaceID), l.DomainID)
	add := func(label byte, value string) {
		if value != "" {
			text = append(binary.AppendUvarint(append(text, label), uint64(len(value))), value...)
		}
	}
	add('u', destination.Canonical(l.URL))
	if !l.Flags.Has(TitleFound) {
		add('t', l.Title)
	}
	add('d', l.Details.Description)
	add('s', l.Source)
	add('x', l.ExternalID)
	if len(l.Details.Tags) > 0 {
		for _, tag := range slices.Sorted(slices.Values(l.Details.Tags)) {
			add('g', tag)
		}
	}
	if l.Flags.Has(IgnoresQuery) {
		add('q', "ignored")
	}
	add('b', l.Behaviour().encoded())
	if l.Flags.Has(Paused) {
		add('p', "paused")
	}
	if l.Flags.Has(Archived) {
		add('r', "archived")
	}
	// Two links with the default expiry are alike, although they were made at different times.
	if l.Flags.Has(ExpiresByDefault) {
		add('e', "default")
	} else if !l.ExpiresAt.IsZero() {
		add('e', strconv.FormatInt(l.ExpiresAt.UnixMicro(), 10))
	}
	if withFormat {
		if l.Flags.Has(Hashed) {
			add('h', "hashed")
		}
		add('a', string(l.Details.Alphabet))
		if l.Details.Length != 0 {
			add('l', strconv.Itoa(l.Details.Length))
		}
	}
	return text
}

// standsFor reports whether l is live and can be given in place of the wanted link.
func (l *Link) standsFor(wanted *Link, withFormat bool, now time.Time) bool {
	ended := l.Flags.Has(UsedUp) || !l.ExpiresAt.IsZero() && !now.Before(l.ExpiresAt)
	return l.DeletedAt.IsZero() && !ended && slices.Equal(l.fingerprint(withFormat), wanted.fingerprint(withFormat))
}
