package space

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/account"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/name"
	"github.com/jaunt/jaunt/internal/page"
)

var errTooMany = fault.New(fault.TooLarge, "too_many_spaces",
	fmt.Sprintf("the accounts are in more spaces than the limit of %d for one batch; list them in pages instead", MaxListed))

// Get returns a space that is shared with other callers, and must not be changed. So do the other look-ups.
func (s *Service) Get(ctx context.Context, caller access.Caller, ref access.SpaceRef) (*Space, error) {
	found, _, err := s.find(ctx, caller, ref)
	return found, err
}

// Holder returns the space with a URL handle, or nil, without asking who wants it.
func (s *Service) Holder(ctx context.Context, handle string) (*Space, error) {
	ids, err := s.idsOf(ctx, string(URL), []string{handle})
	if err != nil || ids[0] == 0 {
		return nil, err
	}
	return s.Memory.Space(ctx, ids[0])
}

// ByIDs returns the spaces in the same order, with nil where there is none that the caller may see.
func (s *Service) ByIDs(ctx context.Context, caller access.Caller, ids []int64) ([]*Space, error) {
	if err := page.CheckBulk("ids", len(ids)); err != nil {
		return nil, err
	}
	return s.visible(ctx, caller, ids)
}

// ByHandles is like ByIDs.
func (s *Service) ByHandles(ctx context.Context, caller access.Caller, handleType string, handles []string) ([]*Space, error) {
	if err := page.CheckBulk("handles", len(handles)); err != nil {
		return nil, err
	}
	ids, err := s.idsOf(ctx, handleType, handles)
	if err != nil {
		return nil, err
	}
	return s.visible(ctx, caller, ids)
}

func (s *Service) visible(ctx context.Context, caller access.Caller, ids []int64) ([]*Space, error) {
	found, err := s.Memory.Spaces(ctx, ids)
	for i := 0; i < len(found) && err == nil && !caller.SeesAllSpaces(); i++ {
		if found[i] == nil {
			continue
		}
		var role access.Role
		if role, err = s.roleOf(ctx, caller, found[i]); role == "" {
			found[i] = nil
		}
	}
	return found, err
}

// ByAccounts returns for each account the spaces that it is in and the caller may see. An empty type selects all.
func (s *Service) ByAccounts(ctx context.Context, caller access.Caller, spaceType string, accountIDs []int64) ([][]*Space, error) {
	if err := cmp.Or(page.CheckBulk("accounts", len(accountIDs)), name.CheckType("type", spaceType)); err != nil {
		return nil, err
	}
	listings, err := s.Memory.SpaceIDs(ctx, accountIDs)
	if err != nil {
		return nil, err
	}
	lists, room := make([][]*Space, len(accountIDs)), MaxListed
	for i, listing := range listings {
		if lists[i], err = s.ofAccount(ctx, caller, accountIDs[i], listing, spaceType, 0, room+1); err != nil {
			return nil, err
		}
		if room -= len(lists[i]); room < 0 {
			return nil, errTooMany
		}
	}
	return lists, nil
}

// ByUsernames is like ByAccounts.
func (s *Service) ByUsernames(ctx context.Context, caller access.Caller, spaceType string, usernames []string) ([][]*Space, error) {
	if err := page.CheckBulk("usernames", len(usernames)); err != nil {
		return nil, err
	}
	ids, err := account.IDsOf(ctx, s.Accounts, usernames)
	if err != nil {
		return nil, err
	}
	return s.ByAccounts(ctx, caller, spaceType, ids)
}

// ofAccount returns the next of an account's spaces that the caller may see. Only the last part is short.
func (s *Service) ofAccount(ctx context.Context, caller access.Caller, accountID int64, listing *Listing,
	spaceType string, after int64, limit int,
) ([]*Space, error) {
	switch {
	case listing == nil:
		return nil, nil
	case caller.SeesAllSpaces() || caller.Is(accountID):
		return s.listed(ctx, accountID, listing, spaceType, after, limit)
	}
	mine, err := s.listingOf(ctx, caller)
	switch {
	case err != nil || mine == nil:
		return nil, err
	case !mine.TooMany && !listing.TooMany:
		return s.listed(ctx, 0, &Listing{IDs: common(mine.IDs, listing.IDs)}, spaceType, after, limit)
	}
	// Going through the shorter side keeps a stranger from making the server read a million spaces.
	from, other := accountID, caller.AccountID
	if listing.TooMany {
		from, listing, other = caller.AccountID, mine, accountID
	}
	var shared []*Space
	for more := true; more && len(shared) < limit; {
		candidates, err := s.listed(ctx, from, listing, spaceType, after, page.MaxItems)
		for i := 0; i < len(candidates) && err == nil; i++ {
			var role access.Role
			if role, err = s.RoleIn(ctx, candidates[i], other); role != "" {
				shared = append(shared, candidates[i])
			}
			after = candidates[i].ID
		}
		if err != nil {
			return nil, err
		}
		more = len(candidates) == page.MaxItems
	}
	return shared[:min(limit, len(shared))], nil
}

// common returns the IDs that are in both sorted lists.
func common(a, b []int64) (both []int64) {
	if len(a) > len(b) {
		a, b = b, a
	}
	for _, id := range a {
		if _, found := slices.BinarySearch(b, id); found {
			both = append(both, id)
		}
	}
	return both
}

// own returns the next of all the spaces that the caller may see.
func (s *Service) own(ctx context.Context, caller access.Caller, spaceType string, after int64, limit int) ([]*Space, error) {
	if caller.SeesAllSpaces() {
		return s.listed(ctx, 0, &Listing{TooMany: true}, spaceType, after, limit)
	}
	mine, err := s.listingOf(ctx, caller)
	if err != nil || mine == nil {
		return nil, err
	}
	return s.listed(ctx, caller.AccountID, mine, spaceType, after, limit)
}

// listingOf is nil for a caller who is in no space. Only an account's key can be in too many.
func (s *Service) listingOf(ctx context.Context, caller access.Caller) (*Listing, error) {
	switch {
	case caller.Kind == access.SpaceKey:
		return &Listing{IDs: []int64{caller.SpaceID}}, nil
	case caller.Kind != access.AccountKey:
		return nil, nil
	}
	listings, err := s.Memory.SpaceIDs(ctx, []int64{caller.AccountID})
	if err != nil {
		return nil, err
	}
	return listings[0], nil
}

// listed reads from memory, unless the listing is too long to be there.
func (s *Service) listed(ctx context.Context, accountID int64, listing *Listing, spaceType string, after int64, limit int) (spaces []*Space, err error) {
	if listing.TooMany {
		stored, err := s.Store.SpacesAfter(ctx, accountID, spaceType, after, limit)
		for i := range stored {
			spaces = append(spaces, &stored[i])
		}
		return spaces, err
	}
	start, present := slices.BinarySearch(listing.IDs, after)
	if present {
		start++
	}
	for ids := range slices.Chunk(listing.IDs[start:], limit) {
		found, err := s.Memory.Spaces(ctx, ids)
		if err != nil {
			return nil, err
		}
		for _, candidate := range found {
			if candidate != nil && candidate.HasType(spaceType) {
				spaces = append(spaces, candidate)
			}
		}
		if len(spaces) >= limit {
			return spaces[:limit], nil
		}
	}
	return spaces, nil
}

// HasType takes an empty type for any.
func (s *Space) HasType(spaceType string) bool { return spaceType == "" || s.Type == spaceType }
