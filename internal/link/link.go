// Package link holds the rules for short links: who may make them, what they may hold, and whose a code is.
package link

import (
	"context"
	"time"

	"github.com/jaunt/jaunt/internal/change"
	"github.com/jaunt/jaunt/internal/click"
	"github.com/jaunt/jaunt/internal/code"
	"github.com/jaunt/jaunt/internal/quota"
	"github.com/jaunt/jaunt/internal/receipt"
)

// Link is a stored link. A zero time means never. Its slices are shared, so they are replaced and never changed.
type Link struct {
	ID, SpaceID, DomainID, Creator int64

	Code, URL, Title, Source, ExternalID string
	Flags                                Flags
	Details                              Details

	ExpiresAt, CreatedAt, UpdatedAt, DeletedAt time.Time
}

// Flags are stored, so their values never change.
type Flags int64

const (
	// IgnoresQuery turns query forwarding off.
	IgnoresQuery Flags = 1 << iota
	// ExpiresByDefault says that the maker chose no expiry and got the server's.
	ExpiresByDefault
	// Hashed says that the first code came from the hash scheme.
	Hashed
	// TitleFound says that the title was looked up, and not given by an owner.
	TitleFound
	// Paused stops the link. Archived only takes it off the list.
	Paused
	Archived
	// UsedUp says that the limit of clicks has been reached.
	UsedUp
	// Held, Warned and Banned come from review, and no edit clears them.
	Held
	Warned
	Banned
	// Judged says that a verdict has let visitors through, and OnceHeld that the link has had to wait for one.
	Judged
	OnceHeld
	// ByAnonymous says that a visitor without an account made the link.
	ByAnonymous
	// Imported says that the link came from a file or another shortener.
	Imported
)

func (f Flags) Has(flag Flags) bool { return f&flag != 0 }

func (f *Flags) set(flag Flags, on bool) {
	if *f &^= flag; on {
		*f |= flag
	}
}

// Details are the parts that most links lack and that no query selects by. They are stored as JSON.
type Details struct {
	Description string   `json:"description,omitempty"`
	Tags        []string `json:"tags,omitempty"`
	// Aliases are earlier codes, which still lead here.
	Aliases []string `json:"aliases,omitempty"`
	// Alphabet and Length are set if the first code was asked for in another format than the default.
	Alphabet code.Alphabet `json:"alphabet,omitempty"`
	Length   int           `json:"length,omitzero"`
	// Dead is set while the health checks find a destination dead.
	Dead *Dead `json:"dead,omitzero"`
	// Behaviour is nil for a plain link.
	Behaviour *Behaviour `json:"behaviour,omitzero"`
	// Revision is the number of the latest revision, or 0 before the first edit.
	Revision int64 `json:"revision,omitzero"`
}

type Dead struct {
	URL   string    `json:"url"`
	Cause string    `json:"cause"`
	Since time.Time `json:"since"`
}

func (l *Link) codes() []string { return append([]string{l.Code}, l.Details.Aliases...) }

func (l *Link) change(kind change.Kind, actor int64, fields []string) change.Change {
	return change.Change{
		Kind: kind, ID: l.ID, SpaceID: l.SpaceID, DomainID: l.DomainID, Actor: actor, Fields: fields, Names: l.codes(),
	}
}

// Claim binds a code to a link. It is never removed: it outlives a rename as an alias, and a deletion as a tombstone.
type Claim struct {
	DomainID int64
	// Folded is code.Fold of Code.
	Folded, Code    string
	LinkID, SpaceID int64
	Custom          bool
}

type Store interface {
	// WriteLinks runs apply in a durable transaction, perhaps more than once. If apply fails, nothing of it stays.
	// What prepare asks for is read in one go with the needs of concurrent callers.
	WriteLinks(ctx context.Context, prepare func(Prefetch), apply func(Tx) error) error
	// BusyWrites counts the writes that made a change or spent a click. all is false if other processes may write too.
	BusyWrites() (count int64, all bool)
	// LinkByCode also finds a link by an alias, and a deleted one.
	LinkByCode(ctx context.Context, domainID int64, code string) (Link, bool, error)
	// Routes returns the routes of all codes that fold alike.
	Routes(ctx context.Context, domainID int64, folded string) ([]Route, error)
	// NewestLinks returns the last link made with each digest, leaving out deleted ones.
	NewestLinks(ctx context.Context, digests []int64) (map[int64]int64, error)
	ScanLinks(ctx context.Context, s Scan) ([]Found, error)
	// Tags returns a space's tags that have the prefix and come after the given one, in the order of their bytes.
	Tags(ctx context.Context, spaceID int64, prefix, after string, limit int) ([]string, error)
	// LinkIDs returns the space's links that have the tag and the external ID, of which one may be empty.
	LinkIDs(ctx context.Context, spaceID int64, tag, externalID string) ([]int64, error)
	// SpentClicks leaves out the links that have never had a limit.
	SpentClicks(ctx context.Context, linkIDs []int64) (map[int64]int64, error)
	// ImportedCounts leaves out the links that brought none along.
	ImportedCounts(ctx context.Context, linkIDs []int64) (map[int64]click.Imported, error)
	// Revisions returns a link's revisions with lower numbers, newest first.
	Revisions(ctx context.Context, linkID, below int64, limit int) ([]Revision, error)
}

type Prefetch interface {
	quota.Prefetch
	// ExpectLinks says that about so many will be added.
	ExpectLinks(count int)
	WantLink(id int64)
	WantClaim(domainID int64, code string)
	// ExpectFree is WantClaim without the read. If the code is taken after all, the write runs again.
	ExpectFree(domainID int64, code string)
	WantReusable(digest int64)
	WantSpent(linkID int64)
	WantImported(linkID int64)
}

// Tx reads lock what they find. After a failed read it finds nothing, and the transaction will not commit.
type Tx interface {
	// What is wanted now is read with the next read of its kind.
	Prefetch
	change.Log
	receipt.Tx
	quota.CountTx
	Link(id int64) (Link, bool)
	// AddLink and ReplaceLink also keep the indexes of tags, marks and digests. AddLink is given the digest, since work done
	// before the transaction holds up nobody.
	AddLink(l Link, digest int64)
	ReplaceLink(Link)
	Claim(domainID int64, code string) (Claim, bool)
	// SimilarClaims returns the committed codes that fold like code, without locking them.
	SimilarClaims(domainID int64, code string) []Claim
	PutClaim(Claim)
	// AddClaim is for a code that is almost certainly free, and reports whether it was. It needs no prefetch.
	AddClaim(Claim) bool
	// Reusable is the link last made with reuse on for a digest. Its uniqueness settles races between processes.
	Reusable(digest int64) (linkID int64, found bool)
	PutReusable(digest, linkID int64)
	// Spent counts the clicks that were set against the link's limit.
	Spent(linkID int64) int64
	PutSpent(linkID, clicks int64)
	// RaiseImported also moves the links' counters, and returns by how many visits. AddImported is for new links.
	RaiseImported([]click.Imported) (added int64)
	AddImported([]click.Imported)
	AddRevision(Revision)
	RemoveRevision(linkID, number int64)
	// QueueForReview takes CauseHeld only for a new link.
	QueueForReview(l *Link, cause Cause, actor int64)
	IsInReviewQueue(linkID int64) bool
}
