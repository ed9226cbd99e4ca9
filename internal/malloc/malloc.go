// Package malloc looks after the C library's heap, which SQLite and parts of DuckDB use.
package malloc

/*
#include <stdlib.h>
#ifdef __GLIBC__
#include <malloc.h>
static void trim(void) { malloc_trim(0); }
#else
static void trim(void) {}
#endif
*/
import "C"

import (
	"context"
	"time"

	"github.com/jaunt/jaunt/internal/pause"
)

const trimEvery = 10 * time.Second

// KeepTrimming gives free pages back until ctx ends. glibc has an arena for nearly every thread, and Go runs calls on
// any thread, so each arena would grow to the most that one call ever needed.
func KeepTrimming(ctx context.Context) {
	for pause.For(ctx, trimEvery) {
		C.trim()
	}
}
