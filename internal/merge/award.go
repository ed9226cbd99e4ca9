package merge

import (
	"cmp"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base32"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/jaunt/jaunt/internal/region"
)

// spelling is the field that holds a name as it was given, where folding changes that.
const spelling = "spelling"

// naming is for things that hold a name which no other may.
type naming struct {
	// field holds the name that the thing wants.
	field string
	// namespace is 0 where the names have none, and so no home.
	namespace func(key string) int64
	// held returns the name that the tables give a thing, and holder the key of the thing that they give a name to.
	held   func(m *merger, key string) string
	holder func(m *merger, key, name string) string
	// fallback is nil if a loser is left without a name.
	fallback func(name, suffix string) string
	// lost tells of a loss that is final.
	lost func(m *merger, r *region.Record, wanted, given string)
}

func (n *naming) namespaceOf(key string) int64 {
	if n.namespace == nil {
		return 0
	}
	return n.namespace(key)
}

func slotOf(kind string, namespace int64, name string) string {
	return region.Digest(kind, text(namespace), name)
}

// award finds the name that a thing gets, makes room for it, and has bind put it in the tables.
func (m *merger) award(r *region.Record, wanted string, bind func(given string)) {
	n := kinds[r.Kind].naming
	namespace, former, given := n.namespaceOf(r.Key), n.held(m, r.Key), wanted
	for given != "" && !m.win(r, given) {
		slot := slotOf(r.Kind, namespace, given)
		if waiters := m.tx.Waiters(slot); !slices.Contains(waiters, r.Key) {
			m.tx.PutWaiters(slot, append(slices.Clone(waiters), r.Key))
		}
		if n.fallback == nil {
			given = ""
		} else {
			given = n.fallback(given, m.suffix(r.Ref, given))
		}
	}
	bind(given)
	if former != "" {
		m.wakeWaiters(r.Kind, slotOf(r.Kind, namespace, former))
	}
	claimed := r.Fields[n.field].Stamp
	if wanted != "" && wanted != former {
		m.claimArrived(namespace, slotOf(r.Kind, namespace, wanted), claimed)
	}
	// A home grants only what is free, so the holder's release is on its way.
	if given != wanted && m.granted(claimed) && !isFirm(r, claimed, new(m.load(homeRef(namespace)))) {
		loaded := m.load(r.Ref)
		amended := loaded.Clone()
		amended.Amend(n.field, given)
		m.send(amended)
		n.lost(m, &amended, wanted, given)
	}
}

// win moves a later claimant out of the way.
func (m *merger) win(r *region.Record, name string) bool {
	k := kinds[r.Kind]
	slot := slotOf(r.Kind, k.naming.namespaceOf(r.Key), name)
	holder, promised := m.promised[slot]
	if !promised {
		holder = k.naming.holder(m, r.Key, name)
	}
	if holder == "" || holder == r.Key {
		return true
	}
	rival := m.load(k.ref(holder))
	field := k.naming.field
	if promised || !rival.IsEmpty() && cmp.Or(rival.Fields[field].Compare(r.Fields[field].Stamp), cmp.Compare(holder, r.Key)) < 0 {
		return false
	}
	m.promised[slot] = r.Key
	m.show(rival.Ref)
	delete(m.promised, slot)
	return true
}

// wakeWaiters lets those who lost a name try again. Any that lose again wait on.
func (m *merger) wakeWaiters(kind, slot string) {
	if _, promised := m.promised[slot]; promised {
		return
	}
	waiters := m.tx.Waiters(slot)
	if len(waiters) == 0 {
		return
	}
	m.tx.PutWaiters(slot, nil)
	for _, key := range waiters {
		m.woken = append(m.woken, region.Ref{Kind: kind, Key: key})
	}
	m.showWoken()
}

// showWoken waits until no show is under way, since a waiter may have to move the holder aside.
func (m *merger) showWoken() {
	for len(m.showing) == 0 && len(m.woken) > 0 {
		next := m.woken[0]
		m.woken = m.woken[1:]
		m.show(next)
	}
}

const suffixLength = 8

var suffixDigits = base32.NewEncoding("abcdefghijkmnpqrstuvwxyz23456789")

// suffix is keyed, so that nobody can take a fallback before it is given.
func (m *merger) suffix(of region.Ref, name string) string {
	mac := hmac.New(sha256.New, m.tx.FallbackKey())
	mac.Write([]byte(strings.Join([]string{"fallback", of.Kind, of.Key, name}, "\x00")))
	return "-" + suffixDigits.EncodeToString(mac.Sum(nil))[:suffixLength]
}

// shorten leaves room for a suffix within limits of characters and of bytes.
func shorten(name string, characters, bytes int) string {
	for count := utf8.RuneCountInString(name); count > characters-suffixLength-1 || len(name) > bytes-suffixLength-1; count-- {
		_, size := utf8.DecodeLastRuneInString(name)
		name = name[:len(name)-size]
	}
	return name
}
