package simulation

import (
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/change"
	"github.com/jaunt/jaunt/internal/domain"
	"github.com/jaunt/jaunt/internal/link"
	"github.com/jaunt/jaunt/internal/merge"
	"github.com/jaunt/jaunt/internal/merge/mergetest"
	"github.com/jaunt/jaunt/internal/name"
	"github.com/jaunt/jaunt/internal/region"
	"github.com/jaunt/jaunt/internal/space"
)

// ending is the tables that all regions have at the end of a seed.
type ending struct {
	*world
	mergetest.Tables
}

func (w *world) check() {
	e := ending{world: w}
	for _, n := range w.nodes {
		tables, lines := n.dump(w.t)
		if e.Tables == nil {
			e.Tables = tables
		} else if found := e.Differences(tables); len(found) > 0 {
			w.fail("the tables agree", "regions 1 and %d:\n%s", n.ID, strings.Join(found, "\n"))
		}
		e.checkErased(n, lines)
		e.checkCaches(n)
	}
	e.checkSummaries()
	e.checkKept()
	e.checkBindings()
	e.checkCodes()
	e.checkClaims()
	e.checkBans()
	e.checkOwners()
	e.checkDomains()
	e.checkAvatars()
	e.checkNews()
}

// checkSummaries takes the founder, which has rows without records, and one of the others. Each costs a tenth of a seed.
func (e ending) checkSummaries() {
	var summaries []merge.Summary
	for _, n := range []*node{e.nodes[0], pick(e.world, e.nodes[1:])} {
		summary, err := n.Summary(e.ctx, false)
		if e.must(err); summary.Mended > 0 {
			e.fail("the tables follow the records", "region %d would mend %d rows", n.ID, summary.Mended)
		}
		if summaries = append(summaries, summary); len(summaries[0].Differences(&summary)) > 0 {
			e.fail("the records agree", "regions 1 and %d", n.ID)
		}
	}
}

func (e ending) spaceIsErased(id int64) bool { return e.Find("spaces", "id", id)["handle"] == "" }
func (e ending) spaceIsLive(id int64) bool   { return e.Find("spaces", "id", id)["reclaimed_at"] == "" }

func (e ending) checkErased(n *node, lines []string) {
	for _, order := range e.Tables["erasures"] {
		text := secretOf(thing{order["kind"] + "s", order.Number("id")})
		for _, line := range lines {
			if strings.Contains(line, text) {
				e.fail("an erasure leaves no text", "region %d has %q", n.ID, line)
			}
		}
	}
	if at := slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(line, "region_parked") }); at >= 0 {
		e.fail("nothing is parked", "region %d has %q", n.ID, lines[at])
	}
}

func (e ending) checkCaches(n *node) {
	for _, row := range e.Tables["spaces"] {
		id, live := row.Number("id"), row["reclaimed_at"] == ""
		cached, err := n.Memory.Space(e.ctx, id)
		e.must(err)
		banned, reclaimed := n.Standings.Of(id)
		if (cached != nil) != live || reclaimed == live || live && (cached.Handle != row["handle"] || cached.Name != row["name"] ||
			fmt.Sprint(cached.Owners) != "["+row["owners"]+"]" || banned != space.Flags(row.Number("flags")).Has(space.Banned)) {
			e.fail("the caches follow", "region %d has %+v for %v", n.ID, cached, row)
		}
	}
	for _, id := range e.made["accounts"] {
		cached, err := n.Memory.Account(e.ctx, id)
		e.must(err)
		if row := e.Find("accounts", "id", id); (cached == nil) != (row == nil) || row != nil && cached.Username != row["username"] ||
			n.Bans.Has(id) != e.isBanned(thing{"accounts", id}) {
			e.fail("the caches follow", "region %d has %+v for %v", n.ID, cached, row)
		}
	}
	for _, row := range e.Tables["domains"] {
		if known := n.Directory.ByHost(row["host"]); known == nil || known.Holder() != e.profile(row.Number("id")).SpaceID {
			e.fail("the caches follow", "region %d has another holder for %v", n.ID, row)
		}
	}
}

func (e ending) checkKept() {
	const promise = "no record is lost"
	// An account takes the spaces with it that it owns alone, and may have inherited some with a login.
	mayGo := func(spaceID int64) bool {
		for of := range e.deleted {
			if of.table == "accounts" && (slices.Contains(e.owned[of.id], spaceID) || e.hadLogins()) {
				return true
			}
		}
		return e.deleted[thing{"spaces", spaceID}]
	}
	for _, id := range e.made["spaces"] {
		row := e.Find("spaces", "id", id)
		if row == nil || !mayGo(id) && (e.spaceIsErased(id) || e.spaceIsLive(id) == e.deleted[thing{"reclaimed", id}]) ||
			e.deleted[thing{"spaces", id}] && !e.spaceIsErased(id) {
			e.fail(promise, "space %d is %v", id, row)
		}
	}
	for _, id := range e.made["accounts"] {
		if row := e.Find("accounts", "id", id); (row == nil) != e.deleted[thing{"accounts", id}] {
			e.fail(promise, "account %d is %v", id, row)
		}
	}
	for _, id := range e.made["links"] {
		row := e.Find("links", "id", id)
		if row == nil || (row["url"] == "") != e.spaceIsErased(row.Number("space_id")) ||
			row["url"] != "" && row["deleted_at"] != "" && !e.deleted[thing{"links", id}] {
			e.fail(promise, "link %d is %v", id, row)
		}
	}
	for _, id := range e.made["api_keys"] {
		row := e.Find("api_keys", "id", id)
		if (row == nil) != e.spaceIsErased(e.made[fmt.Sprint("space of key ", id)][0]) {
			e.fail(promise, "key %d is %v", id, row)
		} else if row != nil && (row["revoked_at"] != "") != slices.Contains(e.revoked, id) {
			e.fail("a ban stands", "key %d is %v", id, row)
		}
	}
	for _, c := range e.claims {
		if c.contest != region.OverName {
			continue
		}
		if row := e.binding(c.namespace, c.id); row == nil || (row["released_at"] != "") != e.deleted[thing{fmt.Sprint("names of ", c.namespace), c.id}] {
			e.fail(promise, "%s is %v", c, row)
		}
	}
}

func (e ending) hadLogins() bool {
	return slices.ContainsFunc(e.trace, func(line string) bool {
		return strings.Contains(line, signIn.name) || strings.Contains(line, attach.name)
	})
}

func (e ending) binding(namespace, id int64) mergetest.Row {
	for _, row := range e.Where("name_ids", "id", id) {
		if row.Number("namespace_id") == namespace {
			return row
		}
	}
	return nil
}

const oneHolder = "a name has one holder"

func (e ending) checkBindings() {
	live := 0
	for _, row := range e.Tables["name_ids"] {
		if row["released_at"] == "" {
			live++
		}
	}
	for _, row := range e.Tables["names"] {
		if back := e.binding(row.Number("namespace_id"), row.Number("id")); back["folded"] != row["folded"] || back["released_at"] != "" {
			e.fail(oneHolder, "%v leads to %v", row, back)
		}
	}
	if live != len(e.Tables["names"]) {
		e.fail(oneHolder, "%v do not match %v", e.Tables["name_ids"], e.Tables["names"])
	}
	bears := func(row mergetest.Row, namespace int64, text string) {
		bound := e.binding(namespace, row.Number("id"))
		if held := bound["folded"]; bound["released_at"] == "" && held != strings.ToLower(text) || bound["released_at"] != "" && text != "" {
			e.fail(oneHolder, "%v has the binding %v", row, bound)
		}
	}
	for _, row := range e.Tables["spaces"] {
		if row["reclaimed_at"] == "" {
			bears(row, name.Handles.ID, row["handle"])
		} else {
			bears(row, name.Handles.ID, "")
		}
	}
	for _, row := range e.Tables["accounts"] {
		bears(row, name.Usernames.ID, row["username"])
	}
	for _, row := range e.Tables["credentials"] {
		if e.Find("sign_in_emails", "account_id", row.Number("account_id"))["email"] != row["email"] {
			e.fail(oneHolder, "%v is not among %v", row, e.Tables["sign_in_emails"])
		}
	}
	for _, row := range e.Tables["sign_in_emails"] {
		if e.Find("credentials", "account_id", row.Number("account_id"))["email"] != row["email"] {
			e.fail(oneHolder, "%v is not among %v", row, e.Tables["credentials"])
		}
	}
}

func decode[T any](e ending, text string) (value T) {
	if text != "" {
		e.must(json.Unmarshal([]byte(text), &value))
	}
	return value
}

// checkCodes matters to the caches, which drop a link by the codes that it lists.
func (e ending) checkCodes() {
	for _, row := range e.Tables["links"] {
		if row["deleted_at"] != "" {
			continue
		}
		listed, held := append(decode[link.Details](e, row["details"]).Aliases, row["code"]), []string{}
		for _, claim := range e.Where("codes", "link_id", row.Number("id")) {
			held = append(held, claim["code"])
		}
		slices.Sort(listed)
		if slices.Sort(held); !slices.Equal(listed, held) {
			e.fail(oneHolder, "link %s lists %v, and %v lead to it", row["id"], listed, held)
		}
	}
}

// holds also reports whether the thing is still there to hold anything.
func (e ending) holds(c *claim) (holds, live bool) {
	switch c.contest {
	case region.OverCode:
		holds = slices.ContainsFunc(e.Where("codes", "link_id", c.id), func(row mergetest.Row) bool { return row["code"] == c.name })
		return holds, e.Find("links", "id", c.id)["url"] != ""
	case region.OverEmail:
		return e.Find("credentials", "account_id", c.id)["email"] == c.name, !e.deleted[thing{"accounts", c.id}]
	}
	row := e.binding(c.namespace, c.id)
	return row["folded"] == c.name, row["released_at"] == "" && row != nil
}

func (e ending) checkClaims() {
	const closest = 20
	for _, c := range e.claims {
		holds, live := e.holds(c)
		if !live {
			continue
		}
		if c.settled && !c.replaced && (c.contest != region.OverCode || !c.disturbed) && !e.isShadowed(c) {
			if e.counts["settled name kept"]++; !holds {
				e.fail("a settled name is never lost", "%s", c)
			}
		}
		if c.disturbed {
			continue
		}
		earliest := !slices.ContainsFunc(e.claims, func(rival *claim) bool {
			return rival != c && rival.contest == c.contest && rival.namespace == c.namespace && rival.name == c.name && rival.at.Clock < c.at.Clock+closest
		})
		if (earliest || slices.Contains(e.generated, c)) && !holds {
			e.fail("the earliest claim wins", "%s", c)
		}
		told := slices.DeleteFunc(e.Where("region_conflicts", "subject_id", c.id), func(row mergetest.Row) bool {
			return row["contest"] != string(c.contest) || !strings.EqualFold(row["wanted"], c.name) || c.contest == region.OverCode && row["wanted"] != c.name ||
				c.contest == region.OverName && row.Number("namespace_id") != c.namespace
		})
		// A link may lose a code, and be given it later by the link that won it.
		again := slices.ContainsFunc(e.claims, func(other *claim) bool {
			return other != c && other.contest == c.contest && other.id == c.id && other.name == c.name
		})
		if holds && len(told) > 0 && !again || !holds && len(told) != 1 {
			e.fail("each loss is told once", "%s, which it holds: %t, has %v", c, holds, told)
		}
	}
}

// isShadowed is for a name that a home has granted, which is settled before the other regions' renames have arrived.
func (e ending) isShadowed(c *claim) bool { return c.disturbed && e.homed[c.namespace] }

func (e ending) isBanned(of thing) bool {
	switch of.table {
	case "links":
		return link.Flags(e.Find("links", "id", of.id).Number("flags")).Has(link.Banned)
	case "spaces":
		return space.Flags(e.Find("spaces", "id", of.id).Number("flags")).Has(space.Banned)
	case "accounts":
		return e.Find("account_bans", "account_id", of.id).Number("turns")%2 == 1
	}
	return slices.ContainsFunc(e.Tables[of.table], func(row mergetest.Row) bool { return row["target"] == blockedHost(of.id) })
}

func (e ending) checkBans() {
	for _, ban := range e.bans {
		seen, lifted, at := false, false, ban.by.ID-1
		for _, lift := range e.lifts {
			if lift.of == ban.of {
				lifted, seen = true, seen || lift.knows[at] >= ban.knows[at]
			}
		}
		erased := ban.of.table == "links" && e.Find("links", "id", ban.of.id)["url"] == "" || ban.of.table == "spaces" && e.spaceIsErased(ban.of.id)
		if seen || erased {
			continue
		}
		if !e.isBanned(ban.of) {
			e.fail("a ban stands", "that of %v by region %d", ban.of, ban.by.ID)
		} else if lifted {
			e.counts["ban that outlived a lifting"]++
		}
	}
}

func (e ending) checkOwners() {
	const promise = "a space keeps an owner"
	for _, row := range e.Tables["spaces"] {
		var owners []string
		members := e.Where("members", "space_id", row.Number("id"))
		for _, member := range members {
			if e.Find("accounts", "id", member.Number("account_id")) == nil {
				e.fail(promise, "%v is of a deleted account", member)
			} else if member["role"] == string(access.Owner) {
				owners = append(owners, member["account_id"])
			}
		}
		if live := row["reclaimed_at"] == ""; live && (len(owners) == 0 || strings.Join(owners, " ") != row["owners"]) || !live && len(members) > 0 {
			e.fail(promise, "%v has the members %v", row, members)
		}
	}
}

func (e ending) profile(domainID int64) domain.Profile {
	return decode[domain.Profile](e, e.Find("domain_profiles", "id", domainID)["profile"])
}

func (e ending) checkDomains() {
	for _, row := range e.Tables["domains"] {
		p, proved := e.profile(row.Number("id")), []int64{}
		for _, claim := range e.Tables["domain_claims"] {
			if claim["host"] == row["host"] && claim["proof"] != "" {
				proved = append(proved, claim.Number("space_id"))
			}
		}
		if p.Removed && len(proved) > 0 || !p.Removed && !slices.Equal(proved, []int64{p.SpaceID}) {
			e.fail(oneHolder, "%s is %+v, and proved by %v", row["host"], p, proved)
		}
		texts, files := []string{p.Root.Title, p.Expired.Title}, []string{}
		for _, file := range e.Where("domain_files", "domain_id", row.Number("id")) {
			texts, files = append(texts, file["content"]), append(files, file["name"])
		}
		for _, text := range texts {
			if text != "" && !strings.Contains(text, secretOf(thing{"spaces", p.SpaceID})) {
				e.fail("a domain shows only its holder's texts", "%s of %d has %q", row["host"], p.SpaceID, text)
			}
		}
		if slices.Sort(files); !slices.Equal(files, p.Files) {
			e.fail("a domain lists its files", "%s lists %v, and has %v", row["host"], p.Files, files)
		}
	}
}

func (e ending) checkAvatars() {
	for _, row := range e.Tables["spaces"] {
		avatar, p := e.Find("space_avatars", "space_id", row.Number("id")), e.Find("space_profiles", "space_id", row.Number("id"))
		if avatar["image"] != avatar["content_type"]+avatar["version"] || p["avatar_version"] != "" && avatar["version"] != p["avatar_version"] {
			e.fail("a picture stays whole", "%v has %v", p, avatar)
		}
	}
}

// checkNews counts the changes from which webhooks hear of conflicts.
func (e ending) checkNews() {
	told := map[int64]int{}
	for _, n := range e.nodes {
		for _, c := range n.News() {
			if c.Kind == change.ConflictCreated && !c.Merged {
				told[c.ID]++
				e.counts["conflict over "+c.Fields[0]]++
			}
		}
	}
	for _, row := range e.Tables["region_conflicts"] {
		if told[row.Number("id")] == 0 {
			e.fail("each loss is told once", "no webhook has heard of %v", row)
		}
	}
}
