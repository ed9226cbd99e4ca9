package domain

import (
	"context"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/page"
)

// Usable gives the active domains on which the caller's own space may have links.
func (s *Service) Usable(ctx context.Context, caller access.Caller) (usable []View, err error) {
	spaceID, err := s.Guard.Enter(ctx, caller, access.SpaceRef{}, access.Viewer)
	for request := (page.Request{Limit: page.MaxItems}); err == nil; {
		var found page.Of[View]
		found, err = s.List(ctx, caller, access.SpaceRef{ID: spaceID}, request)
		for _, v := range found.Items {
			if v.Status == Active {
				usable = append(usable, v)
			}
		}
		if request.Cursor = found.Next; found.Next == "" {
			break
		}
	}
	return usable, err
}

// Adopt lets an administrator claim a host and approve the claim in one step.
func (s *Service) Adopt(ctx context.Context, caller access.Caller, at Address) (View, error) {
	if err := caller.RequireAdmin("add a domain without proof"); err != nil {
		return View{}, err
	}
	if _, err := s.Claim(ctx, caller, at); err != nil && fault.From(err).Code != "domain_claimed" {
		return View{}, err
	}
	return s.Prove(ctx, caller, at, ByApproval)
}

// AddedLike returns the IDs of the domains, other than the default one, whose hosts fit.
func (d *Directory) AddedLike(fits func(host string) bool) map[int64]bool {
	ids := map[int64]bool{}
	for id, home := range d.index.Load().byID {
		if id != DefaultID && fits(home.Host) {
			ids[id] = true
		}
	}
	return ids
}
