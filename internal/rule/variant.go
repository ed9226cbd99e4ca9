package rule

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/dchest/siphash"

	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/text"
)

const (
	maxVariants = 50
	maxWeight   = 1_000_000
	// maxName is in characters, and keeps a name whole in a click's record.
	maxName = 32
)

// Variant is stored as the API shows it, so its JSON never changes.
type Variant struct {
	Name   string `json:"name" doc:"Up to 32 characters. The statistics show it, and a visitor sticks to it."`
	URL    string `json:"url"`
	Weight int64  `json:"weight" doc:"From 0 to 1,000,000. Its share of the visitors is its share of all weights."`
}

// CheckVariants checks all but the URLs.
func CheckVariants(variants []Variant) error {
	if len(variants) > maxVariants {
		return fault.Field("variants", fmt.Sprintf("there are %d variants; the limit is %d", len(variants), maxVariants))
	}
	var sum int64
	for i, v := range variants {
		field, cause := "name", ""
		switch err := text.Line("it", v.Name, maxName); {
		case err != nil:
			cause = err.Error()
		case strings.TrimSpace(v.Name) == "":
			cause = "a variant needs a name"
		case slices.ContainsFunc(variants[:i], func(earlier Variant) bool { return earlier.Name == v.Name }):
			cause = fmt.Sprintf("two variants are named %q", v.Name)
		case v.Weight < 0 || v.Weight > maxWeight:
			field, cause = "weight", fmt.Sprintf("it must be from 0 to %d, not %d", maxWeight, v.Weight)
		}
		if cause != "" {
			path := fmt.Sprintf("variants.%d.%s", i, field)
			return fault.Field("variants", path+": "+cause).On(path)
		}
		sum += v.Weight
	}
	if len(variants) > 0 && sum == 0 {
		return fault.Field("variants", "the weights of the variants sum to zero, so nobody would get one")
	}
	return nil
}

// Pick returns a visitor's variant, or nil if there are none. Each variant draws a waiting time at the rate of its
// weight, and the shortest wins. So raising one weight moves visitors only to that variant, and order plays no part.
// Visitors must keep their variants across releases, so the draw never changes.
func Pick(variants []Variant, linkID int64, visitor uint64) (picked *Variant) {
	shortest := math.Inf(1)
	for i := range variants {
		v := &variants[i]
		var space [8 + 4*maxName]byte
		draw := siphash.Hash(visitor, 0, append(binary.LittleEndian.AppendUint64(space[:0], uint64(linkID)), v.Name...))
		uniform := (float64(draw>>12) + 0.5) / (1 << 52)
		if wait := -math.Log(uniform) / float64(v.Weight); wait < shortest {
			picked, shortest = v, wait
		}
	}
	return picked
}
