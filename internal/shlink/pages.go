package shlink

import (
	"bufio"
	"cmp"
	"fmt"
	"iter"
	"math"
	"net/http"

	"github.com/go-json-experiment/json"

	"github.com/jaunt/jaunt/internal/page"
)

const (
	everything = -1
	// Links and visits are streamed, and tags held in memory.
	maxStreamed, maxHeld = 100_000, 10_000
)

// paging is the page that a caller asked for.
type paging struct {
	page.Span
	number int64
	all    bool
}

func (in *input) paging(usual, most int64) paging {
	p := paging{number: cmp.Or(in.number("page", 1), 1)}
	size := cmp.Or(in.number("itemsPerPage", everything), usual)
	if p.Limit, p.all = min(size, most), size == everything; p.all {
		p.Limit = most
	}
	p.Offset = min(p.number-1, math.MaxInt64/2/p.Limit) * p.Limit
	return p
}

type pagination struct {
	CurrentPage        int64 `json:"currentPage"`
	PagesCount         int64 `json:"pagesCount"`
	ItemsPerPage       int64 `json:"itemsPerPage"`
	ItemsInCurrentPage int64 `json:"itemsInCurrentPage"`
	TotalItems         int64 `json:"totalItems"`
}

func (p paging) of(shown, total int64) pagination {
	size := p.Limit
	if p.all {
		size = min(max(total, 1), size)
	}
	return pagination{p.number, max((total+size-1)/size, 1), size, shown, total}
}

func oneBatch[T any](items []T) iter.Seq2[[]T, error] {
	return func(yield func([]T, error) bool) { yield(items, nil) }
}

// sendPage streams {name: {data, pagination}}. After a failure in its midst it breaks the connection, so that the
// client cannot take a part for the whole.
func sendPage[T, Shown any](c *call, name string, p paging, total int64, batches iter.Seq2[[]T, error], show func(*T) Shown) error {
	c.w.Header().Set("Content-Type", "application/json")
	out := bufio.NewWriterSize(c.w, 32<<10)
	fmt.Fprintf(out, `{%q:{"data":[`, name)
	var shown int64
	for batch, err := range batches {
		if err != nil && shown == 0 {
			return err
		}
		for i := 0; i < len(batch) && err == nil; i++ {
			if shown++; shown > 1 {
				_ = out.WriteByte(',') // The writer keeps its error for the next write.
			}
			err = json.MarshalWrite(out, show(&batch[i]), lenient)
		}
		if err != nil {
			c.report(err)
			panic(http.ErrAbortHandler)
		}
	}
	end, _ := json.Marshal(p.of(shown, total)) // Numbers always have an encoding.
	fmt.Fprintf(out, `],"pagination":%s}}`, end)
	_ = out.Flush() // It fails only when the client is gone.
	return nil
}
