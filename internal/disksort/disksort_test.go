package disksort

import (
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"testing"
)

func TestRecordsComeBackSortedAndStable(t *testing.T) {
	type record struct {
		key  Key
		data string
	}
	for _, count := range []int{0, 1, 5000} {
		folder := t.TempDir()
		s, err := New(folder, 2000)
		if err != nil {
			t.Fatal(err)
		}
		var want, got []record
		for n := range count {
			r := record{Key{rand.Int64N(9) - 4, rand.Int64N(3), rand.Int64N(2)}, strconv.Itoa(n)[1:]}
			if want = append(want, r); s.Add(r.key, []byte(r.data)) != nil {
				t.Fatal("a record was refused")
			}
		}
		slices.SortStableFunc(want, func(a, b record) int { return slices.Compare(a.key[:], b.key[:]) })
		err = s.Each(func(key Key, data []byte) error {
			got = append(got, record{key, string(data)})
			return nil
		})
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("of %d records, %d came back, with %v or out of order", count, len(got), err)
		}
		err = s.Close()
		if left, _ := os.ReadDir(folder); err != nil || len(left) > 0 {
			t.Errorf("closing gave %v and left %v", err, left)
		}
	}
}
