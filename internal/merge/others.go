package merge

import (
	"cmp"

	"github.com/jaunt/jaunt/internal/blocklist"
	"github.com/jaunt/jaunt/internal/change"
	"github.com/jaunt/jaunt/internal/erasure"
	"github.com/jaunt/jaunt/internal/region"
	"github.com/jaunt/jaunt/internal/webhook"
)

const (
	blocklistTable = "blocklist_entries"
	secretsSetting = "secrets"
	webhooksTable  = "webhooks"
	// blocks wins over a concurrent removal of the entry.
	blocks = "blocks!"
)

func ofSpace(id string) erasure.Subject {
	return erasure.Subject{Kind: erasure.OfSpace, ID: number(id)}
}

// otherKinds are those that hold no name, and that nothing else depends on.
func otherKinds() []*kind {
	keyedBySpace := func(key string, _ Columns) erasure.Subject { return ofSpace(key) }
	inSpace := func(_ string, row Columns) erasure.Subject { return ofSpace(row["space_id"]) }
	byAccount := func(_ string, row Columns) erasure.Subject { return ofAccount(row["account_id"]) }
	profileNews := func(key string, _ Columns) change.Change {
		return change.Change{Kind: change.SpaceMerged, ID: number(key), SpaceID: number(key)}
	}
	return []*kind{
		{name: "setting", table: "settings", keyOf: func(name string, _ Columns) string {
			if name != secretsSetting {
				return ""
			}
			return name
		}},
		{
			name: "key", table: "api_keys",
			owner: func(key string, row Columns) erasure.Subject {
				if row["kind"] == "space" {
					return inSpace(key, row)
				}
				return byAccount(key, row)
			},
			news: func(hash string, row Columns) change.Change {
				return change.Change{
					Kind: change.KeyMerged, ID: number(row["id"]), SpaceID: number(row["space_id"]), AccountID: number(row["account_id"]), Names: []string{hash},
				}
			},
		},
		{name: "session", table: "sessions", final: true, owner: byAccount},
		{name: "one_time_link", table: "one_time_links", final: true, owner: byAccount},
		{name: "share", table: "shares", final: true, owner: inSpace},
		{name: "yourls_token", table: "yourls_tokens", owner: byAccount},
		whole(&kind{name: "avatar", table: "space_avatars", owner: keyedBySpace, news: profileNews}, "version", "content_type", "image"),
		{name: "profile", table: "space_profiles", final: true, owner: keyedBySpace, news: profileNews},
		{name: "anonymous_home", table: "anonymous_home"},
		{name: "bare_import", table: "bare_imports", final: true},
		{name: "quotas", table: "quota_overrides", local: []string{"version"}},
		blocklistKind(), webhookKind(),
	}
}

// whole is for a row whose columns make no sense apart. The last write decides all of them, and whether there is a row.
func whole(k *kind, columns ...string) *kind {
	k.write = func(_ *merger, r *region.Record, _, after region.Values, at region.Stamp) {
		for _, column := range columns {
			r.Set(column, after[column], at)
		}
	}
	k.remove = func(m *merger, r *region.Record, at region.Stamp) { k.write(m, r, nil, nil, at) }
	k.show = func(m *merger, r *region.Record) {
		row := Columns(r.Values())
		if len(row) == 0 {
			row = nil
		}
		k.place(m, r.Key, row)
	}
	return k
}

func blocklistKind() *kind {
	k := &kind{name: "blocklist", table: blocklistTable}
	k.describe = func(_ string, v region.Values) { v[blocks] = flag(v["action"] == string(blocklist.Block)) }
	k.remove = func(_ *merger, r *region.Record, at region.Stamp) {
		r.Set(blocks, "", at)
		r.Set(gone, region.On, at)
	}
	k.show = func(m *merger, r *region.Record) {
		row := Columns(r.Values())
		if row[gone] != "" && row[blocks] == "" {
			row = nil
		}
		m.put(blocklistTable, r.Key, row)
	}
	return k
}

// webhookKind leaves each region its own queue, from which it sends what happens there.
func webhookKind() *kind {
	status, version := member("settings", "status"), member("settings", "version")
	k := &kind{name: "webhook", table: webhooksTable, local: []string{"due_at", "queue"}}
	k.describe = func(_ string, v region.Values) {
		spread(v, "settings")
		delete(v, version)
		v[sealing] = flag(decode[webhook.Status](v[status]) == webhook.Deleted)
	}
	// Each region removes a deleted webhook once its own deliveries are gone.
	k.remove = func(*merger, *region.Record, region.Stamp) {}
	k.show = func(m *merger, r *region.Record) {
		shown := region.Values(k.row(m, r.Key))
		if shown == nil && (r.Sealed || m.endWithSpace(r)) {
			return
		}
		spread(shown, "settings")
		v := region.Values(k.columns(m, r))
		v[version] = cmp.Or(shown[version], "0")
		gather(v, "settings")
		m.put(webhooksTable, r.Key, Columns(v))
	}
	return k
}

// endWithSpace deletes a webhook that this region had not heard of when it reclaimed the space, and so ended the others.
func (m *merger) endWithSpace(hook *region.Record) (ended bool) {
	v := hook.Values()
	reclaimed := m.load(spaceRef(number(v["space_id"]))).Fields["reclaimed_at"]
	if reclaimed.Value == "" || !m.granted(reclaimed.Stamp) {
		return false
	}
	left := hook.Clone()
	seal(&left, region.Values{
		"space_id": v["space_id"], "created_at": v["created_at"], "updated_at": text(m.now.UnixMicro()),
		member("settings", "status"): encode(new(webhook.Deleted)),
	}, m.ownStamp())
	m.send(left)
	return true
}
