package api

import (
	"context"

	"github.com/jaunt/jaunt/internal/account"
	"github.com/jaunt/jaunt/internal/link"
	"github.com/jaunt/jaunt/internal/name"
	"github.com/jaunt/jaunt/internal/space"
)

// These turn a service's result into an answer that says whether its code or name is provisional.

func (a *API) judgedLink(ctx context.Context, v *link.View, err error) (Link, error) {
	shown := linkOf(v)
	shown.Provisional = err == nil && a.Provisional.Code(ctx, &v.Link)
	return shown, err
}

func (a *API) judgedSpace(ctx context.Context, s *space.Space, err error) (Space, error) {
	if err != nil {
		return Space{}, err
	}
	return spaceOf(s, a.Provisional.Handle(ctx, s)), nil
}

func (a *API) judgedName(ctx context.Context, b *name.Binding, err error) (Name, error) {
	shown := nameOf(b)
	shown.Provisional = err == nil && a.Provisional.Name(ctx, b)
	return shown, err
}

func (a *API) judgedAccount(ctx context.Context, found *account.Account, err error) (Account, error) {
	shown := accountOf(found)
	shown.Provisional = err == nil && a.Provisional.Username(ctx, found)
	return shown, err
}
