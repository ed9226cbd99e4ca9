package link

import (
	"context"
	"errors"
	"time"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/change"
	"github.com/jaunt/jaunt/internal/destination"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/page"
	"github.com/jaunt/jaunt/internal/quota"
	"github.com/jaunt/jaunt/internal/receipt"
	"github.com/jaunt/jaunt/internal/sequence"
)

// errCodeHeld asks for another round, in which a plan whose generated code was taken has a new ID.
var errCodeHeld = errors.New("a generated code is held by another link")

// Result is the answer to one draft: a link or an error.
type Result struct {
	View   View
	Reused bool
	Err    error
}

// outcome is what a receipt remembers of a result.
type outcome struct {
	ID      int64        `json:"id,omitzero"`
	Reused  bool         `json:"reused,omitzero"`
	Refusal *fault.Error `json:"refusal,omitzero"`
}

func (s *Service) Create(ctx context.Context, caller access.Caller, d Draft) (view View, reused bool, err error) {
	results, err := s.create(ctx, caller, []Draft{d}, false)
	if err != nil {
		return View{}, false, err
	}
	return results[0].View, results[0].Reused, results[0].Err
}

// CreateMany makes the links in one transaction. A refused draft does not stop the others.
func (s *Service) CreateMany(ctx context.Context, caller access.Caller, drafts []Draft) ([]Result, error) {
	if err := page.CheckBulk("links", len(drafts)); err != nil {
		return nil, err
	}
	return s.create(ctx, caller, drafts, true)
}

func (s *Service) create(ctx context.Context, caller access.Caller, drafts []Draft, bulk bool) ([]Result, error) {
	plans, err := s.plan(ctx, caller, drafts)
	if err != nil {
		return nil, err
	}
	if !bulk && plans[0].refusal != nil {
		return nil, plans[0].refusal
	}
	results := make([]Result, len(plans))
	for err = errCodeHeld; errors.Is(err, errCodeHeld); {
		if err = s.numberDecently(ctx, plans); err == nil {
			err = s.Store.WriteLinks(ctx,
				func(p Prefetch) { s.prefetch(p, plans) },
				func(tx Tx) error { return s.placeAll(ctx, tx, plans, results, bulk) })
		}
	}
	if err != nil {
		return nil, err
	}

	now := time.Now()
	var older []*View
	for i := range results {
		if r := &results[i]; r.Err == nil {
			if r.View = s.view(r.View.Link, now); r.View.ID != plans[i].link.ID {
				older = append(older, &r.View)
			}
		}
	}
	// The links are stored, so a failure to count their clicks must not make the call look failed.
	_ = s.addClicks(ctx, older...)
	return results, nil
}

// number gives an ID, and with it perhaps a code, to each plan that lacks one.
func (s *Service) number(ctx context.Context, plans []plan) error {
	var lacking []*plan
	for i := range plans {
		if plans[i].refusal == nil && plans[i].link.ID == 0 {
			lacking = append(lacking, &plans[i])
		}
	}
	for len(lacking) > 0 {
		ids, err := s.IDs.Take(ctx, sequence.Links, len(lacking))
		if err != nil {
			return err
		}
		for _, id := range ids {
			p := lacking[0]
			if p.link.Flags.Has(Hashed) {
				p.link.Code = s.hashedCode(p, 0)
			} else if !p.custom {
				if p.link.Code = s.Codes.FromSequence(id, p.format); s.Codes.IsShared(p.link.Code, p.format) {
					continue
				}
			}
			p.link.ID, lacking = id, lacking[1:]
		}
	}
	return nil
}

func (s *Service) hashedCode(p *plan, salt int) string {
	return s.Codes.FromDigest(p.link.SpaceID, destination.Canonical(p.link.URL), salt, p.format)
}

func (s *Service) prefetch(store Prefetch, plans []plan) {
	for i := range plans {
		p := &plans[i]
		if p.refusal != nil {
			continue
		}
		s.Quotas.WantLink(store, p.link.firstShare())
		if !p.fromSequence() {
			store.WantClaim(p.link.DomainID, p.link.Code)
		}
		if p.reuse {
			store.WantReusable(p.digest)
		}
		if p.once != 0 {
			store.WantReusable(p.once)
		}
		if p.twin != 0 {
			store.WantLink(p.twin)
		}
	}
}

func (s *Service) placeAll(ctx context.Context, tx Tx, plans []plan, results []Result, bulk bool) error {
	var outcomes []outcome
	err := receipt.Once(ctx, tx, &outcomes, func() error {
		outcomes = make([]outcome, len(plans))
		wantMade(tx, plans)
		for i := range plans {
			id, err := s.place(tx, plans, i)
			if err != nil && (!bulk || errors.Is(err, errCodeHeld)) {
				return err
			}
			outcomes[i] = outcome{ID: id, Reused: err == nil && id != plans[i].link.ID, Refusal: fault.From(err)}
		}
		return nil
	})
	if err != nil {
		return err
	}
	for i, o := range outcomes {
		if results[i] = (Result{Reused: o.Reused}); o.Refusal != nil {
			results[i].Err = o.Refusal
		} else {
			results[i].View.Link, _ = tx.Link(o.ID)
		}
	}
	return nil
}

// place stores the link of plans[i], or finds one to reuse, and returns its ID.
func (s *Service) place(tx Tx, plans []plan, i int) (int64, error) {
	p := &plans[i]
	if p.refusal != nil {
		return 0, p.refusal
	}
	if made, found := madeOnce(tx, p); found {
		return made.ID, nil
	}
	if p.reuse {
		if id, found := reusable(tx, plans, p); found {
			return id, nil
		}
	}
	l := p.link
	if err := s.Quotas.CheckLink(tx, l.firstShare()); err != nil {
		return 0, err
	}
	tookOver, err := s.claimCode(tx, p, &l)
	if err != nil {
		return 0, err
	}
	s.admit(tx, p, &l, l.firstShare(), tookOver)
	return l.ID, nil
}

// admit stores a link that has claimed its codes.
func (s *Service) admit(tx Tx, p *plan, l *Link, share quota.Link, tookOver bool) {
	tx.AddLink(*l, p.digest)
	s.Quotas.AddLink(tx, share)
	if p.reuse && !p.custom {
		tx.PutReusable(p.digest, l.ID)
	}
	if p.once != 0 {
		tx.PutReusable(p.once, l.ID)
	}
	tx.Record(l.change(change.LinkCreated, l.Creator, nil))
	if p.by.held {
		tx.QueueForReview(l, CauseHeld, l.Creator)
	} else if tookOver {
		tx.QueueForReview(l, CauseEdited, l.Creator)
	}
}

// claimCode reports whether the link needs review for the code that it took over.
func (s *Service) claimCode(tx Tx, p *plan, l *Link) (tookOver bool, err error) {
	switch {
	case p.custom:
		if _, held := tx.Claim(l.DomainID, l.Code); held && p.fresh {
			return false, codeTaken(l.Code)
		}
		err = checkFree(tx, l)
	case l.Flags.Has(Hashed):
		l.Code, err = s.freeHashedCode(tx, p)
	case l.ID == 0:
		// The store has run the write again, after a try in which the code was held.
		return false, errCodeHeld
	case tx.AddClaim(l.claim(false)):
		// Nobody can know a code from the sequence beforehand, so no destination leads to it yet.
		return false, nil
	default:
		p.link.ID = 0
		return false, errCodeHeld
	}
	if err == nil && !p.leadsAway {
		err = s.checkNoLoop(tx, l)
	}
	if err == nil {
		tookOver = s.reviewTakeover(tx, l, l.Code, p.by)
		tx.PutClaim(l.claim(p.custom))
	}
	return tookOver, err
}

func reusable(tx Tx, plans []plan, p *plan) (int64, bool) {
	var candidates [3]int64
	if p.custom {
		claim, _ := tx.Claim(p.link.DomainID, p.link.Code)
		candidates[0] = claim.LinkID
	} else {
		candidates[0], _ = tx.Reusable(p.digest)
		candidates[1] = p.twin
		if p.sibling >= 0 {
			candidates[2] = plans[p.sibling].link.ID
		}
	}
	for _, id := range candidates {
		if id == 0 {
			continue
		}
		if l, found := tx.Link(id); found && l.standsFor(&p.link, !p.custom, p.link.CreatedAt) {
			return id, true
		}
	}
	return 0, false
}

// freeHashedCode salts the digest until its code is free, or was that of a deleted link to the same place.
func (s *Service) freeHashedCode(tx Tx, p *plan) (string, error) {
	const maxSalts = 1000
	for salt := range maxSalts {
		candidate := s.hashedCode(p, salt)
		claim, taken := tx.Claim(p.link.DomainID, candidate)
		if !taken {
			return candidate, nil
		}
		if claim.SpaceID != p.link.SpaceID {
			continue
		}
		holder, _ := tx.Link(claim.LinkID)
		if !holder.keepsCodes() && destination.Canonical(holder.URL) == destination.Canonical(p.link.URL) {
			return candidate, nil
		}
	}
	return "", fault.New(fault.Conflict, "hash_exhausted",
		"the space has 1,000 hashed links to this destination, which is the limit; use the sequence scheme").On("scheme")
}
