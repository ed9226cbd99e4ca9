package merge

import (
	"strings"

	"github.com/jaunt/jaunt/internal/change"
	"github.com/jaunt/jaunt/internal/erasure"
	"github.com/jaunt/jaunt/internal/name"
	"github.com/jaunt/jaunt/internal/region"
)

const (
	accountsTable = "accounts"

	maxUsername = 64
)

func accountRef(id int64) region.Ref { return region.Ref{Kind: "account", Key: text(id)} }

func ofAccount(id string) erasure.Subject {
	return erasure.Subject{Kind: erasure.OfAccount, ID: number(id)}
}

func accountKinds() []*kind { return []*kind{accountKind(), accountBanKind(), credentialsKind()} }

func accountKind() *kind {
	k := &kind{
		name: "account", table: accountsTable, final: true, fresh: true, naming: ownNaming(name.Usernames, "username"),
		describe: func(_ string, v region.Values) { v["username"], v[spelling] = label(name.Usernames, "", v["username"]) },
	}
	k.naming.fallback = func(label, suffix string) string {
		return " " + shorten(strings.TrimPrefix(label, " "), maxUsername, maxNameBytes) + suffix
	}
	k.naming.lost = func(m *merger, r *region.Record, wanted, given string) {
		m.tell(m.lostName(region.Conflict{Contest: region.OverUsername, Subject: number(r.Key), AccountID: number(r.Key)}, r, wanted, given))
	}
	k.show = func(m *merger, r *region.Record) {
		id, row := number(r.Key), k.columns(m, r)
		m.award(r, row["username"], func(given string) {
			b := bindingOf(name.Usernames.ID, id, given, row[spelling])
			var labels []string
			if _, bound := m.tx.BindingOf(b.NamespaceID, id); bound || given != "" {
				labels = m.bindOwn(b, micros(row["updated_at"]), given == "")
			}
			if row != nil {
				row["username"] = b.Text()
			}
			if m.put(accountsTable, r.Key, row) || len(labels) > 0 {
				m.announce(change.Change{Kind: change.AccountMerged, ID: id, Names: labels})
			}
		})
		if row == nil {
			m.showSpacesOf(id)
		}
	}
	return k
}

func accountBanKind() *kind {
	return &kind{
		name: "account_ban", table: "account_bans",
		describe: func(_ string, v region.Values) {
			v[banned] = flag(number(v["turns"])%2 == 1)
			delete(v, "turns")
		},
		// Turns are counted as this region has seen them, which is the order that its nodes need.
		show: func(m *merger, r *region.Record) {
			ban := m.tx.AccountBan(number(r.Key))
			if ban.InForce() == (r.Values()[banned] != "") {
				return
			}
			ban.Turns++
			m.tx.PutAccountBan(ban)
			m.rewritten++
			c := change.Change{Kind: change.AccountUnbanned, ID: ban.AccountID, Turn: ban.Turns}
			if ban.InForce() {
				c.Kind = change.AccountBanned
			}
			m.announce(c)
		},
	}
}
