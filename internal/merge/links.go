package merge

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/jaunt/jaunt/internal/change"
	"github.com/jaunt/jaunt/internal/erasure"
	"github.com/jaunt/jaunt/internal/link"
	"github.com/jaunt/jaunt/internal/region"
)

const (
	linksTable  = "links"
	limitsTable = "link_limits"
	// codeList has a member for each code of a link that has had several. Its value is the code's place among them.
	codeList = "codes"
	held     = "held!"
	// foundTitle is the destination's own, which never replaces one that an owner gave meanwhile.
	foundTitle = "found title"
)

var (
	behaviour = member("details", "behaviour")
	aliases   = member("details", "aliases")
	// Each region checks destinations, and numbers a link's history, for itself.
	localDetails = []string{member("details", "dead"), member("details", "revision")}
	// reach holds the fields that say where a link can lead.
	reach = []string{
		"url", member(behaviour, "rules"), member(behaviour, "variants"), member(behaviour, "expired_url"), member(behaviour, "forward_path"),
	}
)

// linkFlags leaves out UsedUp, which follows from the clicks that were spent.
var linkFlags = map[link.Flags]string{
	link.IgnoresQuery: "ignores_query", link.Hashed: "hashed", link.Paused: "paused", link.Archived: "archived",
	link.Held: held, link.Warned: "warned!", link.Banned: "banned!", link.Judged: "judged!", link.OnceHeld: "once_held!",
	link.ByAnonymous: "by_anonymous", link.Imported: "imported",
}

// qualifiers are flags that describe another field, and so must merge with it. They are its first character.
var qualifiers = map[link.Flags]string{link.TitleFound: foundTitle, link.ExpiresByDefault: "expires_at"}

func linkRef(id int64) region.Ref { return region.Ref{Kind: "link", Key: text(id)} }

func linkKind() *kind {
	k := &kind{name: "link", table: linksTable, fresh: true, describe: describeLink, show: showLink}
	k.write = func(_ *merger, r *region.Record, before, after region.Values, at region.Stamp) {
		// A link that is down to one code still lists it, for another region may be renaming it.
		if own := member(codeList, after["code"]); after[own] == "" && before[own] != "" {
			after[own] = before[own]
		}
		k.writeChanges(r, before, after, at)
		// The row may list fallbacks that the record does not, and then the codes beside them have not changed.
		for field, place := range after {
			if strings.HasPrefix(field, codeList+"[") && before["code"] != after["code"] {
				r.Set(field, place, at)
			}
		}
		// An approval that is given elsewhere meanwhile has not seen the new destination.
		if after[held] != "" && slices.ContainsFunc(reach, func(field string) bool { return before[field] != after[field] }) {
			r.Set(held, region.On, at)
		}
	}
	return k
}

func describeLink(_ string, v region.Values) {
	flags := link.Flags(number(v["flags"]))
	delete(v, "flags")
	for bit, name := range linkFlags {
		v[name] = flag(flags.Has(bit))
	}
	if flags.Has(link.TitleFound) {
		rename(v, "title", foundTitle)
	}
	for bit, field := range qualifiers {
		if v[field] != "" || flags.Has(bit) {
			v[field] = cmp.Or(flag(flags.Has(bit)), "0") + v[field]
		}
	}
	spread(v, "details")
	spread(v, behaviour)
	if earlier := decode[[]string](v[aliases]); len(earlier) > 0 {
		for i, written := range append(earlier, v["code"]) {
			v[member(codeList, written)] = strconv.Itoa(i + 1)
		}
	}
	for _, field := range append(localDetails, aliases) {
		delete(v, field)
	}
	v[sealing] = flag(v["url"] == "")
}

func showLink(m *merger, r *region.Record) {
	v := r.Values()
	var flags link.Flags
	for bit, name := range linkFlags {
		if v[name] != "" {
			flags |= bit
		}
	}
	if v["title"] != "" {
		delete(v, foundTitle)
	}
	for bit, field := range qualifiers {
		if strings.HasPrefix(v[field], region.On) {
			flags |= bit
		}
		v[field] = v[field][min(1, len(v[field])):]
	}
	v["title"] = cmp.Or(v["title"], v[foundTitle])
	if limit := number(v[member(behaviour, "max_clicks")]); limit > 0 && number(m.tx.Table(limitsTable).Get(r.Key)["spent"]) >= limit {
		flags |= link.UsedUp
	}
	v["flags"] = text(flags)

	gather(v, codeList)
	places := decode[map[string]int](v[codeList])
	delete(places, v["code"])
	earlier := slices.SortedFunc(maps.Keys(places), func(a, b string) int { return cmp.Or(cmp.Compare(places[a], places[b]), cmp.Compare(a, b)) })
	given, others := m.placeCodes(r, v, v["code"], earlier)
	if v["code"] = given; len(others) > 0 {
		v[aliases] = encode(&others)
	}

	shown := region.Values(m.tx.Table(linksTable).Get(r.Key))
	spread(shown, "details")
	for _, field := range localDetails {
		if !r.Sealed {
			v[field] = shown[field]
		}
	}
	gather(v, behaviour)
	gather(v, "details")
	if !m.put(linksTable, r.Key, Columns(v)) {
		return
	}
	names := slices.Concat(others, decode[[]string](shown[aliases]), []string{given, cmp.Or(shown["code"], given)})
	slices.Sort(names)
	m.announce(change.Change{
		Kind: change.LinkMerged, ID: number(r.Key), SpaceID: number(v["space_id"]), DomainID: number(v["domain_id"]), Names: slices.Compact(names),
	})
	if !r.Sealed {
		m.eraseAgain(erasure.Subject{Kind: erasure.OfSpace, ID: number(v["space_id"])})
	}
}

// passVerdict is for a link that was banned or warned of in one region, while its owner gave its code to a new link in another.
func (m *merger) passVerdict(judged *region.Record, v region.Values, successor claim) {
	passed, verdict := "verdict of "+judged.Key, region.Values{}
	for _, flag := range []link.Flags{link.Banned, link.Warned} {
		if v[linkFlags[flag]] != "" {
			verdict[linkFlags[flag]], verdict[passed] = region.On, region.On
		}
	}
	if len(verdict) == 0 || successor.holder == number(judged.Key) || successor.Region == 0 || !m.granted(successor.Stamp) {
		return
	}
	if r := m.load(linkRef(successor.holder)); !r.IsEmpty() && !r.Sealed && r.Fields[passed].Value == "" {
		m.write(r.Ref, verdict)
	}
}

func limitKind() *kind {
	k := &kind{name: "spent", table: limitsTable, counters: []string{"spent"}, final: true}
	k.show = func(m *merger, r *region.Record) {
		if m.put(limitsTable, r.Key, k.columns(m, r)) {
			m.show(linkRef(number(r.Key)))
		}
	}
	return k
}
