package link

import "time"

type Status string

// Of the statuses that fit a link, it has the first. Only the last two redirect.
const (
	Deleted Status = "deleted"
	// StatusBanned may come from a ban of the creator, which only the Service can tell.
	StatusBanned Status = "banned"
	// Blocked comes from the blocklist, so only the Service can tell.
	Blocked        Status = "blocked"
	StatusHeld     Status = "held"
	StatusPaused   Status = "paused"
	Expired        Status = "expired"
	StatusUsedUp   Status = "used_up"
	Scheduled      Status = "scheduled"
	StatusArchived Status = "archived"
	Active         Status = "active"
)

func (l *Link) Status(now time.Time) Status {
	switch {
	case !l.DeletedAt.IsZero():
		return Deleted
	case l.Flags.Has(Banned):
		return StatusBanned
	case l.Flags.Has(Held):
		return StatusHeld
	case l.Flags.Has(Paused):
		return StatusPaused
	case !l.ExpiresAt.IsZero() && !now.Before(l.ExpiresAt):
		return Expired
	case l.Flags.Has(UsedUp):
		return StatusUsedUp
	case now.Before(l.Behaviour().StartsAt):
		return Scheduled
	case l.Flags.Has(Archived):
		return StatusArchived
	}
	return Active
}

// IsErased reports whether the link went with its space, and only its codes are left.
func (l *Link) IsErased() bool { return l.URL == "" }

// Status is that of the link, except that visitors cannot tell an archived one from an active one. It leaves
// the Restraint to the caller.
func (r *Route) Status(now time.Time) Status {
	switch {
	case r.Deleted:
		return Deleted
	case r.Paused:
		return StatusPaused
	case r.ExpiresAt != 0 && now.UnixMicro() >= r.ExpiresAt:
		return Expired
	case r.Smart == nil:
		return Active
	case r.UsedUp:
		return StatusUsedUp
	case now.Before(r.Smart.StartsAt):
		return Scheduled
	}
	return Active
}

// Ended reports whether the link has run its course, which is when visitors get its fallback.
func (s Status) Ended() bool { return s == Expired || s == StatusUsedUp }

func (s Status) Redirects() bool { return s == Active || s == StatusArchived }
