package link

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/code"
	"github.com/jaunt/jaunt/internal/domain"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/optional"
	"github.com/jaunt/jaunt/internal/stamp"
	"github.com/jaunt/jaunt/internal/text"
)

// Draft asks for a link. Only the URL is needed.
type Draft struct {
	Fields
	Space  access.SpaceRef
	Domain string
	Reuse  bool
	// Fresh refuses a code that any link has had, even a deleted one of the same space.
	Fresh bool
	// Once is a key under which a space gets one link on a domain. It is given back, however it has been edited since,
	// until it is deleted.
	Once string
	// Scheme, Alphabet and Length shape a generated code.
	Scheme, Alphabet string
	Length           int
	// Unreadable stands in for a draft that could not be decoded, which keeps its place among the results.
	Unreadable error
}

// plan is a draft that has been checked as far as it can be without a transaction.
type plan struct {
	link          Link
	refusal       error
	format        code.Format
	custom, reuse bool
	fresh         bool
	by            scrutiny
	// leadsAway says that no destination is on this server, which spares the transaction the search for a loop.
	leadsAway bool

	// once is 0, or stands for the draft's key.
	digest, once int64
	// twin is a stored link with the same digest, or 0. sibling is an earlier plan with it, or -1.
	twin    int64
	sibling int
}

func (p *plan) fromSequence() bool { return !p.custom && !p.link.Flags.Has(Hashed) }

func (s *Service) plan(ctx context.Context, caller access.Caller, drafts []Draft) ([]plan, error) {
	by, err := s.scrutinyOf(ctx, caller)
	if err != nil {
		return nil, err
	}
	now := stamp.Now()
	plans := make([]plan, len(drafts))
	spaces := map[access.SpaceRef]int64{}
	hashes := map[string]string{}
	reusing := false
	for i := range drafts {
		d, p := &drafts[i], &plans[i]
		if p.refusal = d.Unreadable; p.refusal != nil {
			continue
		}
		if spaces[d.Space] == 0 {
			spaces[d.Space], p.refusal = s.Guard.Enter(ctx, caller, d.Space, access.Editor)
			if !fault.Settled(p.refusal) {
				return nil, p.refusal
			}
		}
		if p.refusal == nil {
			p.link = Link{SpaceID: spaces[d.Space], Creator: caller.AccountID, CreatedAt: now, UpdatedAt: now}
			p.by = by
			p.link.Flags.set(Held|OnceHeld, by.held)
			p.link.Flags.set(ByAnonymous, caller.Anonymous)
			if p.refusal = s.fill(ctx, p, d, hashes); !fault.Settled(p.refusal) {
				return nil, p.refusal
			}
			p.digest, p.once = p.link.Digest(), p.link.onceDigest(d.Once)
			p.leadsAway = !p.fromSequence() && s.leadsAway(&p.link)
		}
		reusing = reusing || p.reuse
	}
	if reusing {
		return plans, s.findTwins(ctx, plans)
	}
	return plans, nil
}

// fill keeps the hashes of passwords, so that one that a bulk request repeats is hashed once.
func (s *Service) fill(ctx context.Context, p *plan, d *Draft, hashes map[string]string) error {
	if !d.URL.Given {
		return fault.Field("url", "url is required")
	}
	l := &p.link
	_, fields, err := s.settle(l, d.Domain, d.Fields)
	if err != nil {
		return err
	}
	if err := p.chooseCode(d); err != nil {
		return err
	}
	switch hash, known := hashes[d.Password.Value]; {
	case !d.Password.Given:
	case p.reuse:
		err = s.hashPassword(ctx, &fields, s.reuseSalt(l.SpaceID, fields.URL.Value))
	case known:
		fields.PasswordHash = optional.Of(hash)
	default:
		err = s.hashPassword(ctx, &fields, randomSalt())
		hashes[d.Password.Value] = fields.PasswordHash.Value
	}
	if err != nil {
		return err
	}
	changed, err := fields.applyTo(l)
	if err != nil {
		return err
	}
	if !fields.ExpiresAt.Given && s.Policy.DefaultExpiry > 0 {
		l.ExpiresAt = s.Policy.defaultExpiry(l.CreatedAt, fields.StartsAt.Value)
		l.Flags.set(ExpiresByDefault, true)
	}
	return cmp.Or(l.checkWhole(changed, l.CreatedAt), s.refuseBlocked(l))
}

// settle gives a new link its domain and any custom code, and returns the fields as they are stored.
func (s *Service) settle(l *Link, host string, typed Fields) (home *domain.Domain, cleaned Fields, err error) {
	if home, err = s.Domains.Named(host); err != nil {
		return nil, cleaned, err
	}
	if err = home.UsableBy(l.SpaceID); err != nil {
		return nil, cleaned, err
	}
	cleaned, err = s.clean(typed, home, l.CreatedAt)
	l.DomainID, l.Code = home.ID, cleaned.Code.Value
	return home, cleaned, err
}

// defaultExpiry counts from a link's start, if that is still to come.
func (p *Policy) defaultExpiry(now, start time.Time) time.Time {
	at := now.Add(p.DefaultExpiry)
	if later := start.Add(p.DefaultExpiry); later.After(at) && storable(later.Add(time.Second)) {
		if at = later; p.MaxExpiry > 0 && at.After(now.Add(p.MaxExpiry)) {
			at = now.Add(p.MaxExpiry)
		}
	}
	// Rounding up keeps the date short, and a brief expiry from being shorter still.
	return at.Add(time.Second - 1).Truncate(time.Second)
}

func (p *plan) chooseCode(d *Draft) (err error) {
	hashed := d.Scheme == "hash"
	if !hashed && d.Scheme != "" && d.Scheme != "sequence" {
		return fault.Field("scheme", fmt.Sprintf("scheme must be sequence or hash, not %q", text.Excerpt(d.Scheme)))
	}
	if p.format, err = code.NewFormat(d.Alphabet, d.Length); err != nil {
		return err
	}
	p.custom, p.reuse, p.fresh = d.Code.Given, d.Reuse || hashed, d.Fresh
	if p.custom {
		return nil
	}
	p.link.Flags.set(Hashed, hashed)
	if p.format.Alphabet != code.Base62 {
		p.link.Details.Alphabet = p.format.Alphabet
	}
	if p.format.Length != code.DefaultLength {
		p.link.Details.Length = p.format.Length
	}
	// This length follows from private, and is not recorded, so reuse still finds a private link with a short code.
	if d.Length == 0 && d.Private.Value {
		p.format.Length = code.MaxLength
	}
	return nil
}

// findTwins lets reuse see the links that were made without it, earlier or in this very request.
func (s *Service) findTwins(ctx context.Context, plans []plan) error {
	var wanted []int64
	first := map[int64]int{}
	for i := range plans {
		p := &plans[i]
		if p.refusal != nil {
			continue
		}
		p.sibling = -1
		if earlier, found := first[p.digest]; found {
			p.sibling = earlier
		} else {
			first[p.digest] = i
		}
		if p.reuse {
			wanted = append(wanted, p.digest)
		}
	}
	twins, err := s.Store.NewestLinks(ctx, wanted)
	for i := range plans {
		if plans[i].reuse {
			plans[i].twin = twins[plans[i].digest]
		}
	}
	return err
}
