package merge

import (
	"context"
	"strings"
	"time"

	"github.com/jaunt/jaunt/internal/account"
	"github.com/jaunt/jaunt/internal/erasure"
	"github.com/jaunt/jaunt/internal/region"
	"github.com/jaunt/jaunt/internal/sequence"
	"github.com/jaunt/jaunt/internal/space"
)

// Columns are a row without its key, each as text. Numbers are decimal, bytes are base64, and what is 0 or empty is absent.
type Columns map[string]string

// JoinKey makes one text of a key's columns. None but the last may hold a tab.
func JoinKey(parts ...string) string { return strings.Join(parts, "\t") }

func cutKey(key string) (first, rest string) {
	first, rest, _ = strings.Cut(key, "\t")
	return first, rest
}

type Row struct {
	Key     string
	Columns Columns
}

// Table is one of the store's tables, in a transaction.
type Table interface {
	// Want has a row read with the next Get.
	Want(key string)
	// Get returns nil if there is no row.
	Get(key string) Columns
	// Put stores a row, or with nil removes it, and reports whether that changed it. It keeps up whatever the store
	// derives from the row, and leaves out columns that the table lacks.
	Put(key string, row Columns) bool
	// Where returns the rows with a number in a column.
	Where(column string, value int64) []Row
	// After returns committed rows in the order of their keys. With first, it ignores the key.
	After(key string, first bool, limit int) []Row
}

// Edit is what a service's write did to a row. Before or After is nil if there was, or is, none.
type Edit struct {
	Table, Key    string
	Before, After Columns
}

// Kept is a stored record.
type Kept struct {
	region.Record
	// Position is its place in this region's log, or 0 if this region has never written it.
	Position int64
}

// Grant reserves a name for another region.
type Grant struct {
	Slot   string
	Region region.ID
	// Until is the last clock that a claim may have. Count is how many claims may still come.
	Until, Count int64
}

// Tx belongs to a transaction that has the region's turn.
type Tx interface {
	space.Tx
	sequence.Tx
	Table(name string) Table
	AccountBan(accountID int64) account.Ban
	PutAccountBan(account.Ban)
	Erasure(erasure.Subject) (erasure.Order, bool)
	PutErasure(erasure.Order)
	ClearMisses(domainID int64, at time.Time)
	// FallbackKey is a secret that all regions share.
	FallbackKey() []byte

	RegionTime() time.Time
	RegionState() region.State
	PutRegionState(region.State)
	Roster() region.Roster
	Peer(region.ID) region.Peer
	PutPeer(region.Peer)

	// ExpectNoKept is WantKept without the read. If there is a record after all, the write runs again.
	ExpectNoKept(region.Ref)
	WantKept(region.Ref)
	Kept(region.Ref) (Kept, bool)
	PutKept(Kept)

	// Committed returns the region's state and peers as they were before this group of writes. The next two see no more.
	Committed() (region.State, []region.Peer)
	// LogAfter returns records in the order of their positions, and KeptAfter in that of their names.
	LogAfter(position int64, limit int) []Kept
	KeptAfter(after region.Ref, limit int) []Kept

	Waiters(slot string) []string
	PutWaiters(slot string, keys []string)
	Grant(slot string) (Grant, bool)
	PutGrant(Grant)
	RemoveGrant(slot string)
	Parked(id string) (region.Parked, bool)
	PutParked(region.Parked)
	RemoveParked(id string)
}

type Store interface {
	// WriteRegion runs apply in a durable transaction, perhaps more than once. It stamps nothing by itself.
	WriteRegion(ctx context.Context, apply func(Tx) error) error
	// EnterRegion makes the database a region's, within the write.
	EnterRegion(ctx context.Context, apply func(Tx) error) error

	RegionState(ctx context.Context) (region.State, error)
	Roster(ctx context.Context) (region.Roster, error)
	Peers(ctx context.Context) ([]region.Peer, error)
	// KeptRecords visits those that are kept, in any order.
	KeptRecords(ctx context.Context, refs []region.Ref, found func(*region.Record)) error
	// CountLog counts the records beyond a position, up to a limit.
	CountLog(ctx context.Context, after int64, limit int) (int64, error)
	Grants(ctx context.Context) ([]Grant, error)
	// ParkedAfter leaves out the bodies.
	ParkedAfter(ctx context.Context, id string, limit int) ([]region.Parked, error)
}
