package upgrade

import (
	"context"
	"fmt"

	"github.com/jaunt/jaunt/internal/datadir"
	"github.com/jaunt/jaunt/internal/journal"
	"github.com/jaunt/jaunt/internal/store"
	"github.com/jaunt/jaunt/internal/warehouse"
)

// formats has 0 for a part that the folder lacks.
type formats struct {
	Records int `json:"records"`
	Clicks  int `json:"clicks"`
	Journal int `json:"journal"`
}

func currentFormats() formats {
	return formats{Records: store.Format(), Clicks: warehouse.Format(), Journal: journal.Format}
}

func (f formats) String() string {
	return fmt.Sprintf("records %d, clicks %d, journal %d", f.Records, f.Clicks, f.Journal)
}

// behind reports whether any part is older than the other's.
func (f formats) behind(other formats) bool {
	older := func(own, others int) bool { return own > 0 && own < others }
	return older(f.Records, other.Records) || older(f.Clicks, other.Clicks) || older(f.Journal, other.Journal)
}

// readFormats changes nothing, and refuses a folder of which any part is from a newer release.
func readFormats(ctx context.Context, dir *datadir.Dir, o Options) (f formats, err error) {
	known := currentFormats()
	judge := func(path string, format, known int, err error) error {
		if err != nil {
			return fmt.Errorf("read %s: %w", path, err)
		} else if format > known {
			return fmt.Errorf("%s has format %d, from a newer release, and this one knows up to %d. Nothing was changed; "+
				"start that release, or go back with its jaunt rollback", path, format, known)
		}
		return nil
	}
	if !o.RecordsOnServer {
		f.Records, err = store.FormatOf(ctx, dir.Records())
		if err := judge(dir.Records(), f.Records, known.Records, err); err != nil {
			return f, err
		}
	}
	f.Journal, err = journal.FormatOf(dir.Journal())
	if err := judge(dir.Journal(), f.Journal, known.Journal, err); err != nil || o.skipClicks {
		return f, err
	}
	f.Clicks, err = warehouse.FormatOf(ctx, dir.Warehouse())
	return f, judge(dir.Warehouse(), f.Clicks, known.Clicks, err)
}
