package merge

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/jaunt/jaunt/internal/change"
	"github.com/jaunt/jaunt/internal/name"
	"github.com/jaunt/jaunt/internal/region"
	"github.com/jaunt/jaunt/internal/space"
)

const (
	spacesTable = "spaces"
	// everOwners has a member for each account that has ever owned the space. Their own records say who still does.
	everOwners = "owners"
	banned     = "banned!"

	maxHandle = 33
)

func spaceRef(id int64) region.Ref { return region.Ref{Kind: "space", Key: text(id)} }

func spaceKind() *kind {
	k := &kind{name: "space", table: spacesTable, fresh: true, describe: describeSpace, show: showSpace, naming: ownNaming(name.Handles, "handle")}
	k.write = func(_ *merger, r *region.Record, before, after region.Values, at region.Stamp) {
		for field := range before {
			if strings.HasPrefix(field, everOwners+"[") {
				after[field] = region.On
			}
		}
		k.writeChanges(r, before, after, at)
	}
	k.naming.fallback = func(label, suffix string) string {
		stem, isURL := strings.CutPrefix(label, string(space.URL)+" ")
		if !isURL {
			// A suffix would make it somebody else's address or number.
			stem = "space"
		}
		return string(space.URL) + " " + shorten(stem, maxHandle, maxNameBytes) + suffix
	}
	k.naming.lost = func(m *merger, r *region.Record, wanted, given string) {
		m.tell(m.lostName(region.Conflict{Contest: region.OverHandle, Subject: number(r.Key), SpaceID: number(r.Key)}, r, wanted, given))
	}
	return k
}

func spaceFlag(bit int) string {
	if space.Flags(1)<<bit == space.Banned {
		return banned
	}
	return "flag " + strconv.Itoa(bit)
}

func describeSpace(_ string, v region.Values) {
	v[sealing] = flag(v["handle"] == "")
	v["handle"], v[spelling] = label(name.Handles, v["handle_type"], v["handle"])
	for bit, flags := 0, uint64(number(v["flags"])); flags>>bit != 0; bit++ {
		v[spaceFlag(bit)] = flag(flags>>bit&1 == 1)
	}
	for id := range strings.FieldsSeq(v["owners"]) {
		v[member(everOwners, id)] = region.On
	}
	spreadInOrder(v, "attributes")
	for _, column := range []string{"handle_type", "flags", "owners"} {
		delete(v, column)
	}
}

func showSpace(m *merger, r *region.Record) {
	id, v := number(r.Key), r.Values()
	var flags int64
	for bit := range 64 {
		if v[spaceFlag(bit)] != "" {
			flags |= 1 << bit
		}
	}
	gatherInOrder(v, "attributes")
	gather(v, everOwners)
	var candidates, owners []int64
	for account := range decode[map[string]int](v[everOwners]) {
		candidates = append(candidates, number(account))
	}
	slices.Sort(candidates)
	var vacated *region.Stamp
	wanted, reclaimed := v["handle"], v["reclaimed_at"] != ""
	if reclaimed {
		wanted = ""
	} else {
		owners, vacated = m.ownersAmong(id, candidates)
	}
	before, _ := m.tx.Space(id)
	v["flags"], v["owners"] = text(flags), strings.Trim(strings.ReplaceAll(encode(&owners), ",", " "), "[]")

	m.award(r, wanted, func(given string) {
		b := bindingOf(name.Handles.ID, id, cmp.Or(given, v["handle"]), v[spelling])
		labels := m.bindOwn(b, micros(v["updated_at"]), reclaimed)
		v["handle_type"], v["handle"] = b.Type, b.Text()
		if m.put(spacesTable, r.Key, Columns(v)) || len(labels) > 0 {
			m.announce(change.Change{Kind: change.SpaceMerged, ID: id, SpaceID: id, Names: labels})
		}
	})
	m.showStanding(id, v[banned] != "", reclaimed)

	affected := slices.Concat(before.Owners, owners)
	if reclaimed {
		affected = slices.Concat(affected, candidates, m.tx.OtherMembers(id))
	} else if slices.Equal(before.Owners, owners) {
		affected = nil
	}
	for _, accountID := range affected {
		m.placeMember(id, accountID)
	}
	if vacated != nil && m.granted(*vacated) {
		m.keepCaretaker(id, owners[0], *vacated)
	}
}

// showStanding counts bans as this region has seen them, which is the order that its nodes need.
func (m *merger) showStanding(id int64, banned, reclaimed bool) {
	standing := m.tx.Standing(id)
	c := change.Change{ID: id, SpaceID: id}
	switch {
	case reclaimed == standing.Reclaimed && (reclaimed || banned == standing.Banned()):
		return
	case reclaimed:
		standing.Reclaimed, c.Kind = true, change.SpaceReclaimed
	case banned:
		standing.BanTurns, c.Kind = standing.BanTurns|1, change.SpaceBanned
	default:
		standing.BanTurns, c.Kind = standing.BanTurns+standing.BanTurns%2, change.SpaceUnbanned
	}
	c.Turn = standing.BanTurns
	m.tx.PutStanding(standing)
	m.announce(c)
}
