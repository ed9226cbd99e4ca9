package link

import "github.com/jaunt/jaunt/internal/change"

// Checked is the kind of a change that a check-up made. It is no edit: it has no actor, and leaves UpdatedAt alone.
const Checked change.Kind = "link.checked"

// HasOwnTitle reports whether an owner gave the title.
func (l *Link) HasOwnTitle() bool { return l.Title != "" && !l.Flags.Has(TitleFound) }

// PutFoundTitle gives a link that tx has read the title of its page, which may be empty. An owner's title stays.
func PutFoundTitle(tx Tx, l Link, title string) {
	if l.HasOwnTitle() || l.Title == title {
		return
	}
	l.Title = title
	l.Flags.set(TitleFound, title != "")
	putChecked(tx, l, "title")
}

// PutDead flags a link that tx has read, or with nil clears the flag.
func PutDead(tx Tx, l Link, dead *Dead) {
	if !l.Details.Dead.Equal(dead) {
		l.Details.Dead = dead
		putChecked(tx, l, "dead")
	}
}

// Equal also takes nil on either side.
func (d *Dead) Equal(other *Dead) bool {
	if d == nil || other == nil {
		return d == other
	}
	return d.URL == other.URL && d.Cause == other.Cause && d.Since.Equal(other.Since)
}

func putChecked(tx Tx, l Link, field string) {
	tx.ReplaceLink(l)
	tx.Record(l.change(Checked, 0, []string{field}))
}
