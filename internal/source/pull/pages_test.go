package pull

import (
	"fmt"
	"net/http"
	"slices"
	"testing"

	"github.com/jaunt/jaunt/internal/fault"
)

func TestEachLastingLinkComesOnce(t *testing.T) {
	for _, c := range []struct {
		name                        string
		count, tied, added, deleted int
	}{
		{"none", 0, 1, 0, 0}, {"one page", 50, 1, 0, 0}, {"one more", 51, 1, 0, 0}, {"equal dates", 400, 17, 0, 0},
		{"added", 400, 3, 7, 0}, {"deleted", 400, 3, 0, 6}, {"added and deleted", 400, 1, 5, 5},
	} {
		for _, product := range append([]string{"old shlink"}, Products...) {
			in := &standIn{links: numbered(c.count, c.tied), old: product == "old shlink"}
			if in.old && c.added > 0 && c.deleted > 0 {
				// Pages that cannot overlap show a deletion only by the total.
				continue
			}
			t.Run(product+"/"+c.name, func(t *testing.T) {
				if in.old {
					product = "shlink"
				}
				s := connect(t, product, in.start(t))
				s.pageSize = 50
				lasting, made, calls := slices.Clone(in.links), 0, 0
				in.onList = func() {
					if calls++; in.old && calls%5 != 0 {
						// Its pages are a fifth of the size.
						return
					}
					for range c.deleted {
						gone := in.links[in.random.IntN(len(in.links))]
						isGone := func(l *stored) bool { return l == gone }
						in.links, lasting = slices.DeleteFunc(in.links, isGone), slices.DeleteFunc(lasting, isGone)
					}
					for range c.added {
						made++
						in.links = append(in.links, &stored{code: fmt.Sprint("a", made), second: c.count + made})
					}
				}
				times := map[string]int{}
				for _, item := range mustCollect(t, s) {
					if times[item.Link.Address.Code]++; times[item.Link.Address.Code] > 1 || item.Refusal != nil {
						t.Errorf("%s came twice, or was refused: %v", item.Link.Address.Code, item.Refusal)
					}
				}
				for _, l := range lasting {
					if times[l.code] == 0 {
						t.Errorf("%s is missing", l.code)
					}
				}
			})
		}
	}
}

func TestPagesGrowToHoldLinksOfOneSecond(t *testing.T) {
	s := connect(t, "yourls", (&standIn{links: numbered(700, 300)}).start(t))
	s.pageSize = 50
	if items := mustCollect(t, s); len(items) != 700 {
		t.Errorf("%d links", len(items))
	}
}

func TestMissedLinksAreAnError(t *testing.T) {
	unsteady := &standIn{links: numbered(300, 300)}
	stuck := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"total":1000000000,"data":[{"address":"a","target":"https://example.com/"}]}`)
	})
	for _, address := range []string{unsteady.start(t), stuck} {
		if _, err := collect(t.Context(), connect(t, "kutt", address)); err == nil || fault.From(err).Code != "source_incomplete" {
			t.Errorf("got %v", err)
		}
	}
}
