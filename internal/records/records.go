// Package records moves sequences, names, accounts, identities, spaces and members in and out as JSON Lines, with
// their IDs.
package records

import (
	"context"
	"time"

	"github.com/jaunt/jaunt/internal/account"
	"github.com/jaunt/jaunt/internal/name"
	"github.com/jaunt/jaunt/internal/region"
	"github.com/jaunt/jaunt/internal/review"
	"github.com/jaunt/jaunt/internal/sequence"
	"github.com/jaunt/jaunt/internal/signin"
	"github.com/jaunt/jaunt/internal/space"
	"github.com/jaunt/jaunt/internal/spool"
)

type Service struct {
	Store Store
	IDs   *sequence.Allocator
	Bans  *account.Bans
	Spool *spool.Folder
	// NewLedger keeps its file in the folder.
	NewLedger func(folder string) spool.Ledger
	// HearingTime is how long other nodes need to hear that a sequence has moved. It is 0 if there are none.
	HearingTime time.Duration
}

// Store lists each kind of record in the order of its key.
type Store interface {
	// WriteRecords runs apply in a durable transaction, perhaps more than once.
	WriteRecords(ctx context.Context, prepare func(Prefetch), apply func(Tx) error) error

	RegionState(ctx context.Context) (region.State, error)
	Sequence(ctx context.Context, name string) (sequence.Sequence, bool, error)
	Sequences(ctx context.Context, after string, limit int) ([]sequence.Sequence, error)
	Namespaces(ctx context.Context, after string, limit int) ([]name.Namespace, error)
	// BindingsAfter includes tombstones.
	BindingsAfter(ctx context.Context, namespaceID, after int64, limit int) ([]name.Binding, error)
	AccountsAfter(ctx context.Context, id int64, limit int) ([]account.Account, error)
	SignInEmails(ctx context.Context, accountIDs []int64) (map[int64]string, error)
	IdentitiesAfter(ctx context.Context, after account.Login, limit int) ([]account.Identity, error)
	SpacesAfter(ctx context.Context, accountID int64, spaceType string, after int64, limit int) ([]space.Space, error)
	// JoinedAt maps the ID of each space to when its first owner joined it.
	JoinedAt(ctx context.Context, spaces []space.Space) (map[int64]time.Time, error)
	MembershipsAfter(ctx context.Context, after space.Member, limit int) ([]space.Member, error)
	// FirstOwners maps the ID of each space that is not reclaimed to its first owner.
	FirstOwners(ctx context.Context, spaceIDs []int64) (map[int64]int64, error)
}

type Prefetch interface {
	account.Prefetch
	space.Prefetch
	WantAccount(id int64)
	WantBareImport(accountID int64)
	WantSignIn(accountID int64, email string)
}

type Tx interface {
	sequence.Tx
	name.Tx
	account.Tx
	review.Tx
	Credentials(accountID int64) signin.Credentials
	PutCredentials(signin.Credentials)
	EmailHolder(email string) int64
	PutEmail(email string, accountID int64)
	// IsBareImport reports an account that came from a line without a username or a time of making.
	IsBareImport(accountID int64) bool
	PutBareImport(accountID int64)
}

// Summary counts the lines of a file. In a dry run it says what would happen.
type Summary struct {
	DryRun bool
	// Present counts those that were there, and Changed those that were there but differ.
	Added, Present, Changed, Refused int64
}
