package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/jaunt/jaunt/internal/change"
	"github.com/jaunt/jaunt/internal/code"
	"github.com/jaunt/jaunt/internal/integrity"
	"github.com/jaunt/jaunt/internal/link"
)

func everyTable() (tables []tableSchema) {
	for _, added := range migrations {
		tables = append(tables, added()...)
	}
	return tables
}

// codesOf has the link's first code first.
func codesOf(l *link.Link) []string { return append(slices.Clone(l.Details.Aliases), l.Code) }

// codeChecker never removes a code, nor changes the link that one leads to.
type codeChecker struct {
	*checker
	generator *code.Generator
	// claimants has, for each code without a row, the links that list it and when each was deleted.
	claimants map[claimKey]map[int64]time.Time
}

// CheckCodes follows each link to its codes, and each code to its link.
func (s *Store) CheckCodes(ctx context.Context, r *integrity.Report) error {
	base, err := s.newChecker(ctx, r)
	if err != nil {
		return err
	}
	secrets, _, err := s.Secrets(ctx)
	if err != nil {
		return err
	}
	c := &codeChecker{checker: base, claimants: map[claimKey]map[int64]time.Time{}}
	if c.generator, err = code.NewGenerator(secrets.Codes); err != nil {
		return err
	}
	err = c.surveyed(func() (err error) {
		for _, table := range linkTables {
			err = errors.Join(err, walkIn(base, table, linkRows, wantCodes, c.judgeLink))
		}
		if c.surveying && c.suspicious {
			// A link that came back from the cold between the two walks must not lose its code to a deleted one.
			err = errors.Join(err, walk(base, linkRows, wantCodes, c.judgeLink))
		}
		return err
	})
	return errors.Join(err, s.findDoubledLinks(ctx, r), walk(base, claimRows, func(l *look, claim *link.Claim) { l.WantLink(claim.LinkID) }, judgeCode))
}

// findDoubledLinks reports the links that lie in both tables, as after a restore of only one.
func (s *Store) findDoubledLinks(ctx context.Context, r *integrity.Report) (err error) {
	for after, more := int64(0), true; more && err == nil; {
		err = s.inSnapshot(ctx, func(snapshot querier) error {
			v := linkView{engine: s.engine, snapshot: snapshot}
			cold, err := v.numbers(ctx, "SELECT id FROM cold_links WHERE id > ? ORDER BY id LIMIT ?", after, rowsCheckedAtOnce)
			if more = len(cold) > 0; err != nil || !more {
				return err
			}
			after = cold[len(cold)-1]
			return byKeys([]string{"id"}, keysOf(cold), func(condition string, args []any) error {
				doubled, err := v.numbers(ctx, "SELECT id FROM links"+condition, args...)
				for _, id := range doubled {
					r.Addf(integrity.Damaged, "link_doubled", fmt.Sprint("link ", id),
						"it is in both links and cold_links, which stops all archiving; visitors get the first, so delete the second")
				}
				return err
			})
		})
	}
	return err
}

func wantCodes(l *look, of *link.Link) {
	l.WantSpace(of.SpaceID)
	for _, text := range codesOf(of) {
		l.WantClaim(of.DomainID, text)
	}
}

func (c *codeChecker) judgeLink(l *look, of *link.Link) {
	if _, found := l.Space(of.SpaceID); !found {
		l.unmatched(nil, "space_missing", integrity.LinkSubject(of), "its space %d does not exist", of.SpaceID)
	}
	for place, text := range codesOf(of) {
		switch claim, found := l.Claim(of.DomainID, text); {
		case !found:
			c.restore(l, of, text, place == 0)
		case claim.LinkID == of.ID:
		// A space may give the codes of its deleted links to others.
		case of.DeletedAt.IsZero() || claim.SpaceID != of.SpaceID:
			l.unmatched(nil, "code_contested", integrity.LinkSubject(of), "its code %q leads to link %d", text, claim.LinkID)
		}
	}
}

func (c *codeChecker) noteClaimant(key claimKey, of *link.Link) {
	if c.suspicious = true; c.claimants[key] == nil && len(c.claimants) < maxDisputes {
		c.claimants[key] = map[int64]time.Time{}
	}
	if c.claimants[key] != nil {
		c.claimants[key][of.ID] = of.DeletedAt
	}
}

// restore gives a code back to its heir: the one live link that lists it, or if all are deleted, the last to go.
func (c *codeChecker) restore(l *look, of *link.Link, text string, first bool) {
	key := keyOfCode(of.DomainID, text)
	if c.surveying {
		c.noteClaimant(key, of)
		return
	}
	var live []int64
	var heir int64
	for id, deletedAt := range c.claimants[key] {
		if deletedAt.IsZero() {
			live = append(live, id)
		} else if heir == 0 || cmp.Or(deletedAt.Compare(c.claimants[key][heir]), cmp.Compare(id, heir)) > 0 {
			heir = id
		}
	}
	if len(live) > 0 {
		heir = live[0]
	}
	subject := integrity.LinkSubject(of)
	switch {
	case heir == 0:
		l.unmatched(nil, "code_missing", subject, "its code %q leads nowhere; check again to restore it", text)
	case len(live) > 1 && of.DeletedAt.IsZero():
		slices.Sort(live)
		l.unmatched(nil, "code_contested", subject, "its code %q leads nowhere, and the links %v all list it", text, live)
	case len(live) == 0 && c.passedOver:
		l.unmatched(nil, "code_missing", subject, "its code %q leads nowhere, and may be that of a link that cannot be read", text)
	case heir == of.ID:
		l.unmatched(func() {
			generated := first && of.Flags.Has(link.Hashed) || slices.Contains(c.generator.Numbers(text), of.ID)
			l.PutClaim(link.Claim{DomainID: of.DomainID, Folded: code.Fold(text), Code: text, LinkID: of.ID, SpaceID: of.SpaceID, Custom: !generated})
			l.announce(change.Change{Kind: change.LinkMerged, ID: of.ID, SpaceID: of.SpaceID, DomainID: of.DomainID, Names: []string{text}})
		}, "code_missing", subject, "its code %q leads nowhere", text)
	}
}

func judgeCode(l *look, claim *link.Claim) {
	subject := func() string { return fmt.Sprintf("code %q of domain %d", claim.Code, claim.DomainID) }
	switch holder, found := l.Link(claim.LinkID); {
	case claim.Folded != code.Fold(claim.Code):
		l.damaged("code_misfiled", subject(), "it is filed under %q, where no visitor finds it", claim.Folded)
	case !found:
		l.unmatched(nil, "link_missing", subject(), "its link %d does not exist, and the code stays taken", claim.LinkID)
	case holder.DomainID != claim.DomainID || !slices.Contains(codesOf(&holder), claim.Code):
		l.unmatched(nil, "code_disowned", subject(), "it leads to %s, which does not list it", integrity.LinkSubject(&holder))
	case holder.SpaceID != claim.SpaceID:
		l.unmatched(nil, "code_disowned", subject(), "it belongs to space %d, and its link %d to space %d", claim.SpaceID, holder.ID, holder.SpaceID)
	}
}
