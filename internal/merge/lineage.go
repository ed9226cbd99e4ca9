package merge

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/jaunt/jaunt/internal/region"
)

const claimPrefix = "claim "

// claim is one field of a code's or a domain's record. Claims are only ever added.
type claim struct {
	region.Stamp
	// name holds the claim's holder, and a digest of after, which is the name of the claim that it took over from.
	name, after string
	holder      int64
	// terms are the holder's own business.
	terms string
}

func (c *claim) value() string { return c.after + "|" + c.terms }

// claimsOf returns a record's claims, earliest first.
func claimsOf(r *region.Record) (claims []claim) {
	for name, field := range r.Fields {
		if rest, is := strings.CutPrefix(name, claimPrefix); is {
			c := claim{Stamp: field.Stamp, name: name}
			holder, _, _ := strings.Cut(rest, " ")
			c.holder = number(holder)
			c.after, c.terms, _ = strings.Cut(field.Value, "|")
			claims = append(claims, c)
		}
	}
	slices.SortFunc(claims, func(a, b claim) int { return cmp.Or(a.Compare(b.Stamp), cmp.Compare(a.name, b.name)) })
	return claims
}

// lineage returns the claims that have held the thing in turn. The last holds it now, and all the others have lost.
func lineage(claims []claim) (line []claim) {
	for after := ""; ; {
		at := slices.IndexFunc(claims, func(c claim) bool { return c.after == after })
		if at < 0 {
			return line
		}
		line, after = append(line, claims[at]), claims[at].name
	}
}

// succeed adds a claim that takes over from the present holder, if there is one.
func succeed(r *region.Record, holder int64, terms string, at region.Stamp) claim {
	line := lineage(claimsOf(r))
	c, digest := claim{Stamp: at, holder: holder, terms: terms}, ""
	if len(line) > 0 {
		c.after = line[len(line)-1].name
		digest = region.Digest(c.after)
	}
	// Two regions that give it to the same holder make the same claim, which is as old as the earlier.
	c.name = claimPrefix + strconv.FormatInt(holder, 10) + " " + digest + region.FirstMark
	r.Fields[c.name] = region.Field{Stamp: at, Value: c.value()}
	return c
}

func holds(claims []claim, holder int64) bool {
	return slices.ContainsFunc(claims, func(c claim) bool { return c.holder == holder })
}
