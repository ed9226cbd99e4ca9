package link

// Route is what a redirect needs to know of a code.
type Route struct {
	Code, URL, Source        string
	LinkID, SpaceID, Creator int64
	// ExpiresAt is in microseconds since 1970, or 0 for never.
	ExpiresAt int64
	// Smart is nil for a plain link.
	Smart *Smart

	Custom, Deleted, Paused, UsedUp, ForwardQuery, ForwardPath bool
	Restraint                                                  Restraint

	// verdict is read and written atomically by Screen, so a route that is shared must not be copied.
	verdict uint64
}

// Route returns the way to the link by one of its codes.
func (l *Link) Route(code string, custom bool) Route {
	r := Route{Code: code, LinkID: l.ID, SpaceID: l.SpaceID, Custom: custom, Deleted: !l.DeletedAt.IsZero()}
	// The paths below a deleted link are gone with it.
	if r.ForwardPath = l.Behaviour().ForwardPath; !r.Deleted {
		r.URL, r.Source, r.ForwardQuery = l.URL, l.Source, !l.Flags.Has(IgnoresQuery)
		r.Paused, r.UsedUp, r.Smart = l.Flags.Has(Paused), l.Flags.Has(UsedUp), l.smart()
		r.Creator, r.Restraint = l.Creator, l.Restraint()
	}
	if !l.ExpiresAt.IsZero() {
		r.ExpiresAt = l.ExpiresAt.UnixMicro()
	}
	return r
}

// Exact picks the route with that very code among routes whose codes fold alike.
func Exact(routes []Route, code []byte) *Route {
	for i := range routes {
		if routes[i].Code == string(code) {
			return &routes[i]
		}
	}
	return nil
}

// OnlyCustom picks the link that a visitor means by a code in the wrong case, if there is no doubt. A deleted link
// gives way only to one of its own space, so that what was printed never comes to lead to a stranger.
func OnlyCustom(routes []Route) *Route {
	var only *Route
	for i := range routes {
		switch r := &routes[i]; {
		case !r.Custom:
		case only == nil, only.Deleted && only.SpaceID == r.SpaceID:
			only = r
		case r.LinkID != only.LinkID && (!r.Deleted || r.SpaceID != only.SpaceID):
			return nil
		}
	}
	return only
}
