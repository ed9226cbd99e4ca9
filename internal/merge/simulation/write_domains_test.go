package simulation

import (
	"fmt"

	"github.com/jaunt/jaunt/internal/domain"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/optional"
	"github.com/jaunt/jaunt/internal/space"
)

func (w *world) someDomain() domain.Address {
	at := domain.Address{Host: pick(w, []string{"go.example.com", "to.example.com", "on.example.com"}), Space: w.someSpace()}
	w.note("   %s of %d", at.Host, at.Space.ID)
	return at
}

func (w *world) prove(n *node) error {
	at := w.someDomain()
	if _, err := n.Spaces.Get(w.ctx, admin, at.Space); err != nil || w.oneIn(3) {
		at.Space.ID = space.FirstID
	}
	if _, err := n.Domains.Claim(w.ctx, admin, at); fault.Is(err, fault.Internal) || err == nil && w.oneIn(3) {
		return err
	}
	_, err := n.Domains.Prove(w.ctx, admin, at, domain.ByApproval)
	w.note("   proved by %d", at.Space.ID)
	return err
}

func (w *world) editDomain(n *node) error {
	at := w.someDomain()
	if home := n.Directory.ByHost(at.Host); home != nil {
		at.Space.ID = home.Holder()
	}
	text := w.secret("spaces", at.Space.ID)
	_, err := n.Domains.Edit(w.ctx, admin, at, pick(w, []domain.Patch{
		{Root: optional.Of(domain.Page{Title: text})}, {Expired: optional.Of(domain.Page{Title: text})},
		{Apple: optional.Of(fmt.Sprintf(`{"applinks":{"note":%q}}`, text))}, {Apple: optional.Of(fmt.Sprintf(`{"applinks":{"id":%q}}`, text))},
		{Android: optional.Of(fmt.Sprintf(`[{"note":%q}]`, text))}, {Apple: optional.Of("")},
	}))
	return err
}

func (w *world) dropDomain(n *node) error { return n.Domains.Remove(w.ctx, admin, w.someDomain()) }
