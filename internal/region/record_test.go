package region_test

import (
	"math/rand/v2"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/jaunt/jaunt/internal/region"
)

// someRecord draws from so few names, stamps and values that ties are common.
func someRecord(random *rand.Rand) region.Record {
	r := region.Record{Ref: region.Ref{Kind: "thing", Key: "a\tb"}, Fields: map[string]region.Field{}}
	for range random.IntN(5) {
		name := []string{"plain", "flag!1", "flag!2", "count+", "claim" + region.FirstMark}[random.IntN(5)]
		r.Fields[name] = region.Field{
			Stamp:  region.Stamp{Clock: random.Int64N(3), Region: region.ID(random.IntN(3))},
			Amends: random.Int64N(2), Value: []string{"", "1", "é\"\x00"}[random.IntN(3)],
		}
	}
	r.Sealed = random.IntN(6) == 0
	r.FromRow = random.IntN(6) == 0
	return r
}

func TestMergeIsCommutativeAssociativeAndIdempotent(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 20_000 {
		a, b, c := someRecord(random), someRecord(random), someRecord(random)
		before, both := a.Clone(), region.Merge(a, b)
		for law, sides := range map[string][2]region.Record{
			"commutative": {both, region.Merge(b, a)},
			"associative": {region.Merge(both, c), region.Merge(a, region.Merge(b, c))},
			"idempotent":  {both, region.Merge(both, b)},
			"pure":        {a, before},
		} {
			if !sides[0].Equal(&sides[1]) {
				t.Fatalf("it is not %s for %v, %v and %v", law, a, b, c)
			}
		}
	}
}

func TestRecordsSurviveEncodingAndHaveTheirOwnSums(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 2000 {
		r, other := someRecord(random), someRecord(random)
		var back region.Record
		encoded, err := json.Marshal(r)
		if err == nil {
			err = json.Unmarshal(encoded, &back)
		}
		if err != nil || !back.Equal(&r) || back.Ref != r.Ref || back.FromRow != r.FromRow || back.Sum() != r.Sum() {
			t.Fatalf("%v came back from %s as %v, %v", r, encoded, back, err)
		}
		if (r.Sum() == other.Sum()) != r.Equal(&other) {
			t.Fatalf("%v and %v have the sums %d and %d", r, other, r.Sum(), other.Sum())
		}
	}
}

func TestHowFieldsMerge(t *testing.T) {
	early, late := region.Stamp{Clock: 10, Region: 2}, region.Stamp{Clock: 20, Region: 1}
	for _, c := range []struct{ name, start, early, late, want string }{
		{"title", "old", "early", "late", "late"},
		{"title", "old", "early", "", ""},
		{"banned!", region.On, region.On, "", region.On},
		{"spent+", "1", "10", "9", "10"},
		{"claim" + region.FirstMark, "", "early", "late", "early"},
	} {
		start := region.Record{Fields: map[string]region.Field{}}
		if c.start != "" {
			start.Set(c.name, c.start, region.Stamp{Clock: 1, Region: 1})
		}
		a, b := start.Clone(), start.Clone()
		a.Set(c.name, c.early, early)
		b.Set(c.name, c.late, late)
		if merged := region.Merge(a, b); merged.Values()[c.name] != c.want {
			t.Errorf("%+v gives %v", c, merged)
		}
	}
}

func TestBlocksAreDisjointAndLeaveNothingOut(t *testing.T) {
	const from, to = 12_345, 100_000
	dealt := map[int64]region.ID{}
	for id := region.First; id <= region.Last; id++ {
		for start, end := id.Block(from); start < to; start, end = id.Block(end) {
			for n := start; n < end; n++ {
				if dealt[n] != 0 || region.SeatOf(n) != id {
					t.Fatalf("%d is dealt to %d and %d", n, dealt[n], id)
				}
				dealt[n] = id
			}
		}
	}
	if len(dealt) != to-from {
		t.Errorf("%d of %d numbers are dealt", len(dealt), to-from)
	}
}
