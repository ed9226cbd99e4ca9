package regional

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/merge"
	"github.com/jaunt/jaunt/internal/name"
	"github.com/jaunt/jaunt/internal/region"
)

// Home is the region that grants a namespace's claims, or 0 for none.
type Home struct {
	Namespace string
	Region    region.ID
}

func (s *Service) homes(ctx context.Context, namespaceIDs ...int64) (map[int64]region.ID, error) {
	if s.Exchange == nil || len(namespaceIDs) == 0 {
		return nil, nil
	}
	return s.Exchange.Homes(ctx, namespaceIDs)
}

// HomesOf maps the IDs of namespaces that a caller has been shown to their homes.
func (s *Service) HomesOf(ctx context.Context, namespaces []name.Namespace) (map[int64]region.ID, error) {
	ids := make([]int64, len(namespaces))
	for i := range namespaces {
		ids[i] = namespaces[i].ID
	}
	return s.homes(ctx, ids...)
}

// OwnHomes lists Jaunt's own namespaces by name, and none without regions.
func (s *Service) OwnHomes(ctx context.Context, caller access.Caller) (own []Home, err error) {
	if err := caller.RequireAdmin("read a namespace's home"); err != nil || s.Exchange == nil {
		return nil, err
	}
	homes, err := s.homes(ctx, slices.Collect(maps.Values(merge.OwnNamespaces))...)
	for _, namespace := range slices.Sorted(maps.Keys(merge.OwnNamespaces)) {
		own = append(own, Home{namespace, homes[merge.OwnNamespaces[namespace]]})
	}
	return own, err
}

func (s *Service) namespaceID(ctx context.Context, namespace string) (int64, error) {
	if id, own := merge.OwnNamespaces[namespace]; own {
		return id, nil
	}
	if err := access.CheckName("namespace", namespace); err != nil {
		return 0, err
	}
	n, found, err := s.Names.Store.Namespace(ctx, namespace)
	if err == nil && !found {
		err = fault.New(fault.NotFound, "namespace_not_found", fmt.Sprintf("there is no namespace %q", namespace))
	}
	return n.ID, err
}

func (s *Service) Home(ctx context.Context, caller access.Caller, namespace string) (Home, error) {
	if err := caller.RequireAdmin("read a namespace's home"); err != nil {
		return Home{}, err
	}
	id, err := s.namespaceID(ctx, namespace)
	if err != nil {
		return Home{}, err
	}
	homes, err := s.homes(ctx, id)
	return Home{namespace, homes[id]}, err
}

// admitHome takes 0 for none.
func (s *Service) admitHome(ctx context.Context, caller access.Caller, field string, home region.ID) error {
	if err := s.admit(caller, "choose a namespace's home"); err != nil || home == 0 {
		return err
	}
	roster, err := s.Exchange.Store.Roster(ctx)
	if err == nil && !slices.Contains(roster.Others(0), home) {
		return fault.Field(field, fmt.Sprintf("there is no region %d, or it is retired", home))
	}
	return err
}

func (s *Service) SetHome(ctx context.Context, caller access.Caller, to Home) error {
	if err := s.admitHome(ctx, caller, "region", to.Region); err != nil {
		return err
	}
	id, err := s.namespaceID(ctx, to.Namespace)
	if err != nil {
		return err
	}
	return s.Exchange.MoveHome(ctx, id, to.Region, caller.AccountID)
}

// CreateNamespace makes a namespace with a home.
func (s *Service) CreateNamespace(ctx context.Context, caller access.Caller, at Home, folding name.Folding) (created name.Namespace, err error) {
	if err := s.admitHome(ctx, caller, "home_region", at.Region); err != nil {
		return created, err
	}
	here := at.Region == s.Exchange.Region()
	if !here {
		// Another region is asked first, so that no namespace is left without a home if it does not answer.
		id, free, err := s.Names.SharedID(ctx, caller, at.Namespace, folding)
		if err == nil && free {
			err = s.Exchange.MoveHome(ctx, id, at.Region, caller.AccountID)
		}
		if err != nil {
			return created, err
		}
	}
	if created, err = s.Names.CreateNamespace(ctx, caller, at.Namespace, folding); err == nil && here {
		err = s.Exchange.MoveHome(ctx, created.ID, at.Region, caller.AccountID)
	}
	return created, err
}
