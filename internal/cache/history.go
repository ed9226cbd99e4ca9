package cache

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/sha256"
	"encoding/binary"
	"sync"
	"sync/atomic"

	"github.com/dchest/siphash"

	"github.com/jaunt/jaunt/internal/change"
)

// Keys share this many slots, 2 MiB, so a change also outdates a few other entries.
const historySlots = 1 << 18

// history sums up, for each slot, the changes of an era that this node knows of. Nodes that know of the same changes
// have the same sum, in whatever order they heard of them.
type history struct {
	era
	seal    cipher.AEAD
	hashKey [2]uint64
	sums    []atomic.Uint64
	// whole says that the changes from before this node listened are in the sums.
	whole atomic.Bool

	mu sync.Mutex
	// firstHeard is the number of the first change of each lane that came by the subscription.
	firstHeard map[int64]int64
}

func newHistory(e era, secret []byte) *history {
	key := derive(secret, "hash:"+e.ID)
	return &history{
		era: e, seal: newSeal(derive(secret, "entries:"+e.ID)), sums: make([]atomic.Uint64, historySlots), firstHeard: map[int64]int64{},
		hashKey: [2]uint64{binary.LittleEndian.Uint64(key), binary.LittleEndian.Uint64(key[8:])},
	}
}

func derive(secret []byte, purpose string) []byte {
	sum := sha256.Sum256(append([]byte("second cache:"+purpose+":"), secret...))
	return sum[:]
}

func newSeal(key []byte) cipher.AEAD {
	// These fail only for a key of the wrong size.
	block, _ := aes.NewCipher(key)
	seal, _ := cipher.NewGCMWithRandomNonce(block)
	return seal
}

func (h *history) hash(data []byte) uint64 { return siphash.Hash(h.hashKey[0], h.hashKey[1], data) }

func (h *history) slot(key string) *atomic.Uint64 { return &h.sums[h.hash([]byte(key))%historySlots] }

// stamp is what an entry is sealed with. It opens only for the same key after the same changes.
func (h *history) stamp(key string) []byte {
	return binary.LittleEndian.AppendUint64([]byte(key), h.slot(key).Load())
}

func (h *history) hear(changes []change.Change) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for i := range changes {
		c := &changes[i]
		if h.firstHeard[c.Lane] == 0 {
			h.firstHeard[c.Lane] = c.Number
		}
		if c.Number > h.Base[c.Lane] {
			h.add(c)
		}
	}
}

// replay takes changes that the subscription will not bring any more.
func (h *history) replay(changes []change.Change) {
	for i := range changes {
		c := &changes[i]
		// Commits wait for this lock, so it is not held for a whole batch.
		h.mu.Lock()
		first := h.firstHeard[c.Lane]
		h.mu.Unlock()
		if first == 0 || c.Number < first {
			h.add(c)
		}
	}
}

func (h *history) add(c *change.Change) {
	var identity [16]byte
	binary.LittleEndian.PutUint64(identity[:], uint64(c.Lane))
	binary.LittleEndian.PutUint64(identity[8:], uint64(c.Number))
	switch c.Kind.Subject() {
	case "link":
		for _, text := range c.Names {
			h.slot(secondRouteKey(c.DomainID, text)).Add(h.hash(identity[:]))
		}
	case "space", "member":
		h.slot(secondSpaceKey(c.ID)).Add(h.hash(identity[:]))
	}
}
