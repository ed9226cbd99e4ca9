// Package access says who is calling, and what a role in a space allows.
package access

import (
	"context"
	"fmt"
	"time"

	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/text"
)

// Role is a standing in a space.
type Role string

const (
	Viewer Role = "viewer"
	Editor Role = "editor"
	Owner  Role = "owner"
)

var ranks = map[Role]int{Viewer: 1, Editor: 2, Owner: 3}

// Covers reports whether r allows all that need does.
func (r Role) Covers(need Role) bool { return ranks[r] > 0 && ranks[r] >= ranks[need] }

func (r Role) Check() error {
	if ranks[r] == 0 {
		return fault.Field("role", fmt.Sprintf("role must be owner, editor or viewer, not %q", text.Excerpt(string(r))))
	}
	return nil
}

// KeyKind says how far a key reaches.
type KeyKind string

const (
	// A SpaceKey has one role in one space.
	SpaceKey KeyKind = "space"
	// An AccountKey may do all that its account may.
	AccountKey KeyKind = "account"
	// A ServiceKey may do what its Scope names.
	ServiceKey KeyKind = "service"
)

// Caller is whoever presented a key. The zero Caller may do nothing.
type Caller struct {
	AccountID, KeyID int64
	Kind             KeyKind
	// Admin may do anything, in any space.
	Admin bool
	// Vouched says that the key's account is an administrator, so the key needs no membership behind it.
	Vouched bool
	// SpaceID is the space that calls default to. For a space key it is the only one, and Role its standing there.
	SpaceID int64
	Role    Role
	Scope   Scope
	// ExpiresAt is zero for never.
	ExpiresAt time.Time
	// Anonymous marks a visitor without an account, for whom Jaunt acts in the space of anonymous links.
	Anonymous bool
}

// Is reports whether the caller speaks for the account as a whole.
func (c Caller) Is(accountID int64) bool { return c.Kind == AccountKey && c.AccountID == accountID }

// SeesAllSpaces reports whether the caller may look up every space and account.
func (c Caller) SeesAllSpaces() bool { return c.Admin || c.Scope.SpaceService }

// RequireAdmin refuses everyone else. The action completes the sentence "only an administrator may".
func (c Caller) RequireAdmin(action string) error {
	if c.Admin {
		return nil
	}
	return Forbid("only an administrator may " + action)
}

// RequireSpaceService is like RequireAdmin, but also lets a key for the space service through.
func (c Caller) RequireSpaceService(action string) error {
	if c.SeesAllSpaces() {
		return nil
	}
	return Forbid("only an administrator or a key for the space service may " + action)
}

func Forbid(detail string) error { return fault.New(fault.Forbidden, "forbidden", detail) }

// SpaceRef names a space by its ID or its handle. The zero SpaceRef is the caller's own space.
type SpaceRef struct {
	ID int64
	// An empty HandleType means url.
	Handle, HandleType string
}

// Guard decides who may work with the links, keys and statistics of a space.
type Guard interface {
	// Enter returns the space's ID. To outsiders a space is NotFound; for too low a role it is Forbidden.
	Enter(ctx context.Context, caller Caller, space SpaceRef, need Role) (int64, error)
}
