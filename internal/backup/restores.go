package backup

import (
	"context"
	"crypto/rand"
	"fmt"
	"time"

	"github.com/jaunt/jaunt/internal/sequence"
)

const restoresFolder = "restores"

// Restored tells what was done to make an older copy of the records safe.
type Restored struct {
	Skipped []sequence.Skipped
	// Unmigrated says that the records are an earlier release's, where only the sequences that exist can be moved.
	Unmigrated bool
	// OtherRegions were part of the installation, and not retired.
	OtherRegions []int
	// Unnoted is why later restores from the same place will not know of this one.
	Unnoted error
}

// NoteRestore leaves, for later restores, the first ID that each sequence has after this one.
func (p Place) NoteRestore(ctx context.Context, floors map[string]int64) error {
	sealed, err := seal(floors)
	if err != nil {
		return err
	}
	return p.put(ctx, fmt.Sprintf("%s/%s-%.6s", restoresFolder, time.Now().UTC().Format(timeInName), rand.Text()), sealed)
}

// EarlierFloors returns the highest that any restore has noted.
func (p Place) EarlierFloors(ctx context.Context) (map[string]int64, error) {
	notes, err := p.files.List(ctx, restoresFolder)
	highest := map[string]int64{}
	for _, note := range notes {
		floors, err := getSealed[map[string]int64](ctx, p, note.Name)
		if isDamage(err) {
			return nil, fmt.Errorf("%w; it says which IDs an earlier restore gave out, so delete it, and restore with a larger --skip", err)
		} else if err != nil {
			return nil, err
		}
		for name, floor := range floors {
			highest[name] = max(highest[name], floor)
		}
	}
	return highest, err
}
