package link

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"time"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/account"
	"github.com/jaunt/jaunt/internal/change"
)

// Hold says whose links wait for approval.
type Hold struct {
	NewAccounts, Anonymous bool
	// NewFor is how long an account counts as new.
	NewFor time.Duration
}

type moderation struct {
	Hold Hold
	// Accounts is needed only to hold the links of new ones.
	Accounts account.Memory
	Bans     *account.Bans
}

// Cause is why a link is in the review queue. It is stored.
type Cause string

const (
	CauseHeld     Cause = "held"
	CauseEdited   Cause = "edited"
	CauseReported Cause = "reported"
)

// Restraint is what review does to a link's visitors.
type Restraint uint8

const (
	Unrestrained Restraint = iota
	ShowsWarning
	AwaitsApproval
	Disabled
)

func (r Restraint) String() string { return [...]string{"", "warned", "held", "banned"}[r] }

// Restraint is the strictest that the link's own flags ask for.
func (l *Link) Restraint() Restraint {
	switch {
	case l.Flags.Has(Banned):
		return Disabled
	case l.Flags.Has(Held):
		return AwaitsApproval
	case l.Flags.Has(Warned):
		return ShowsWarning
	}
	return Unrestrained
}

// keepsCodes stops an owner from shedding a verdict by deleting the link and giving its code to a new one.
func (l *Link) keepsCodes() bool { return l.DeletedAt.IsZero() || l.Flags.Has(Banned|Warned) }

func (s *Service) isBanned(l *Link) bool {
	return l.DeletedAt.IsZero() && (l.Flags.Has(Banned) || s.Bans.Has(l.Creator))
}

// IsStopped reports whether the blocklist or a ban stops the link.
func (s *Service) IsStopped(l *Link) bool { return s.isBanned(l) || s.IsBlocked(l) }

// scrutiny is how far a caller's links and edits are trusted.
type scrutiny struct{ held, admin bool }

func (s *Service) scrutinyOf(ctx context.Context, caller access.Caller) (scrutiny, error) {
	switch {
	case caller.Anonymous:
		return scrutiny{held: s.Hold.Anonymous}, nil
	case !s.Hold.NewAccounts || caller.Admin:
		return scrutiny{admin: caller.Admin}, nil
	}
	holder, err := account.Find(ctx, s.Accounts, caller.AccountID)
	if err != nil {
		return scrutiny{}, err
	}
	return scrutiny{held: holder.Role != account.Administrator && time.Since(holder.CreatedAt) < s.Hold.NewFor}, nil
}

// reviewEdit reports whether a link can now lead somewhere new, and has been judged or must be. It may hold the link.
func (s *Service) reviewEdit(before, l *Link, by scrutiny) (queue bool) {
	if by.admin || !by.held && !l.Flags.Has(Judged|Held) || !l.reachesBeyond(before) {
		return false
	}
	if by.held || l.Flags.Has(OnceHeld) && (s.Hold.NewAccounts || s.Hold.Anonymous) {
		l.Flags |= Held | OnceHeld
	}
	return true
}

// reviewTakeover comes before l claims a code. Visitors cannot tell taking that of a deleted link from editing that
// link, so it must not end a hold, a report, or the review of later edits.
func (s *Service) reviewTakeover(tx Tx, l *Link, code string, by scrutiny) (queue bool) {
	claim, taken := tx.Claim(l.DomainID, code)
	if !taken || claim.LinkID == l.ID || by.admin {
		return false
	}
	earlier, _ := tx.Link(claim.LinkID)
	l.Flags |= earlier.Flags & (Held | OnceHeld | Judged)
	return s.reviewEdit(&earlier, l, by) || earlier.Flags.Has(Held) || tx.IsInReviewQueue(earlier.ID)
}

func (l *Link) reachesBeyond(before *Link) bool {
	known := before.reach()
	return l.Behaviour().ForwardPath && !before.Behaviour().ForwardPath ||
		slices.ContainsFunc(l.reach(), func(url string) bool { return !slices.Contains(known, url) })
}

// reach is every destination, in order, each once.
func (l *Link) reach() (urls []string) {
	for _, t := range l.targets() {
		urls = append(urls, t.url)
	}
	slices.Sort(urls)
	return slices.Compact(urls)
}

// ReachDigest changes whenever the places that the link can lead to do.
func (l *Link) ReachDigest() string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %t", l.reach(), l.Behaviour().ForwardPath))
	return hex.EncodeToString(sum[:16])
}

// EachDestination visits the fallback too, and names the field that holds each.
func (l *Link) EachDestination(visit func(field, url string)) {
	for _, t := range l.targets() {
		visit(t.field, t.url)
	}
}

// VerdictFlags are those that a verdict sets and clears.
const VerdictFlags = Held | Warned | Banned | Judged

// PutVerdict gives a link that tx has read new VerdictFlags. It is no edit, and leaves UpdatedAt alone.
func PutVerdict(tx Tx, l *Link, flags Flags, actor int64) {
	l.Flags = l.Flags&^VerdictFlags | flags&VerdictFlags
	tx.ReplaceLink(*l)
	tx.Record(l.change(change.LinkReviewed, actor, nil))
}

// Describe shows a link without its clicks, and without asking who wants it.
func (s *Service) Describe(l Link) View { return s.view(l, time.Now()) }

func (v *View) explainReview() {
	switch {
	case v.Status == StatusBanned:
		v.Warnings = append(v.Warnings, "an administrator has banned the link or the account that made it")
	case v.Status == StatusHeld:
		v.Warnings = append(v.Warnings, "the link is held for review, and redirects once it is approved")
	case v.Flags.Has(Warned):
		v.Warnings = append(v.Warnings, "after a review, visitors get a warning page instead of a redirect")
	}
}
