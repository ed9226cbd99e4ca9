// Package region holds what regions tell each other, and how two versions of a record become one.
// docs/design/regions.md has the rules.
package region

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"strings"
)

// ID is a region's number, or 0 for none.
type ID int64

const (
	First ID = 1
	// Last is also the number of seats that IDs are dealt to, so it never changes.
	Last ID = 16

	blockSize = 1000
)

// Block returns the first stretch of a sequence, from a number on, that belongs to the region.
func (id ID) Block(from int64) (start, end int64) {
	block := from / blockSize
	block += (int64(id) - 1 - block%int64(Last) + int64(Last)) % int64(Last)
	return max(from, block*blockSize), (block + 1) * blockSize
}

// SeatOf returns the region that a number is dealt to, if it was drawn after the second region joined.
func SeatOf(number int64) ID { return ID(number/blockSize)%Last + 1 }

// Stamp orders all writes. The zero Stamp stands for those from before the regions.
type Stamp struct {
	// Clock is a hybrid logical clock, in microseconds since 1970.
	Clock  int64
	Region ID
}

func (s Stamp) Compare(other Stamp) int {
	return cmp.Or(cmp.Compare(s.Clock, other.Clock), cmp.Compare(s.Region, other.Region))
}

// Digest stands for texts that are too long for a key, or must not outlast an erasure. It is stored.
func Digest(texts ...string) string {
	sum := sumOf(texts)
	return hex.EncodeToString(sum[:16])
}

const FirstDerivedID = 1 << 52

// DerivedID is an ID that every region gives the same thing. It is below 2^53, and far above those of a sequence.
func DerivedID(texts ...string) int64 {
	sum := sumOf(texts)
	return int64(binary.BigEndian.Uint64(sum[:])>>12) | FirstDerivedID
}

func sumOf(texts []string) [sha256.Size]byte {
	return sha256.Sum256([]byte(strings.Join(texts, "\x00")))
}
