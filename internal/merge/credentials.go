package merge

import (
	"maps"
	"slices"
	"strings"

	"github.com/jaunt/jaunt/internal/erasure"
	"github.com/jaunt/jaunt/internal/region"
)

const (
	credentialsTable = "credentials"
	emailsTable      = "sign_in_emails"

	generation = "generation"
	twoStep    = "two_step"
)

// generationOf counts how often a region has ended an account's sessions. The sum is new to every region after two
// have done so at once, so that neither's sessions are left.
func generationOf(id region.ID) string { return member(generation, text(id)) + "+" }

func credentialsKind() *kind {
	k := &kind{
		name: "credentials", table: credentialsTable, final: true, describe: describeCredentials,
		owner: func(key string, _ Columns) erasure.Subject { return ofAccount(key) },
		naming: &naming{
			field:  "email",
			held:   func(m *merger, key string) string { return m.tx.Table(credentialsTable).Get(key)["email"] },
			holder: func(m *merger, _, email string) string { return m.tx.Table(emailsTable).Get(email)["account_id"] },
			lost: func(m *merger, r *region.Record, wanted, _ string) {
				id := number(r.Key)
				m.tell(region.Conflict{Contest: region.OverEmail, Subject: id, AccountID: id, Wanted: wanted}, text(r.Fields["email"].Clock))
			},
		},
	}
	k.write = func(_ *merger, r *region.Record, before, after region.Values, at region.Stamp) {
		own, risen := generationOf(at.Region), number(after[generation])-number(before[generation])
		r.Set(own, text(number(r.Fields[own].Value)+risen), at)
		before, after = maps.Clone(before), maps.Clone(after)
		delete(before, generation)
		delete(after, generation)
		k.writeChanges(r, before, after, at)
	}
	k.show = func(m *merger, r *region.Record) {
		row := k.columns(m, r)
		if row != nil {
			assembleCredentials(region.Values(row))
		}
		m.award(r, row["email"], func(given string) {
			if former := k.naming.held(m, r.Key); former != given && k.naming.holder(m, r.Key, former) == r.Key {
				m.put(emailsTable, former, nil)
			}
			if given != "" {
				m.put(emailsTable, given, Columns{"account_id": r.Key})
			}
			if row != nil {
				row["email"] = given
			}
			k.place(m, r.Key, row)
		})
	}
	return k
}

// recoveryPrefix begins the field of each recovery code that goes with the present authenticator.
func recoveryPrefix(v region.Values) string {
	return "recovery " + region.Digest(v[member(twoStep, "secret")]) + " "
}

// describeCredentials parts the authenticator from the state of its use, so that typing a code never brings an old one back.
func describeCredentials(_ string, v region.Values) {
	spread(v, twoStep)
	for _, hash := range decode[[]string](v[member(twoStep, "recovery")]) {
		v[recoveryPrefix(v)+hash] = region.On
	}
	delete(v, member(twoStep, "recovery"))
}

func assembleCredentials(v region.Values) {
	var sum int64
	for id := range region.Last + 1 {
		sum += number(v[generationOf(id)])
	}
	var hashes []string
	prefix := recoveryPrefix(v)
	for _, field := range slices.Sorted(maps.Keys(v)) {
		if hash, is := strings.CutPrefix(field, prefix); is {
			hashes = append(hashes, hash)
		}
	}
	if v[generation] = text(sum); len(hashes) > 0 {
		v[member(twoStep, "recovery")] = encode(&hashes)
	}
	gather(v, twoStep)
}
