package link

import (
	"hash/fnv"
	"slices"
	"strconv"

	"github.com/jaunt/jaunt/internal/destination"
	"github.com/jaunt/jaunt/internal/domain"
)

// Mark is the digest of a trait by which the store indexes links. Marks are stored, so they must never change.
// Two traits may share one, so what a mark finds is checked again.
type Mark int64

func markOf(trait, value string) Mark {
	digest := fnv.New64a()
	digest.Write([]byte(trait + "=" + value))
	return Mark(digest.Sum64() | 1)
}

func hostMark(host string) Mark     { return markOf("host", host) }
func sourceMark(source string) Mark { return markOf("source", source) }
func domainMark(id int64) Mark      { return markOf("domain", strconv.FormatInt(id, 10)) }
func statusMark(s Status) Mark      { return markOf("status", string(s)) }
func AliasMark(alias string) Mark   { return markOf("alias", alias) }

var deadMark = markOf("dead", "")

// flagOfStatus has the statuses that no link has without a flag.
var flagOfStatus = map[Status]Flags{
	StatusPaused: Paused, StatusArchived: Archived, StatusUsedUp: UsedUp, StatusHeld: Held, StatusBanned: Banned,
}

func (l *Link) host() string { return destination.PlaceOf(l.URL).Host }

// Marks leaves out what most links share, so that a plain link has only that of its host.
func (l *Link) Marks() (marks []Mark) {
	add := func(mark Mark) {
		if !slices.Contains(marks, mark) {
			marks = append(marks, mark)
		}
	}
	for _, alias := range l.Details.Aliases {
		add(AliasMark(alias))
	}
	if !l.DeletedAt.IsZero() {
		add(statusMark(Deleted))
		return marks
	}
	if host := l.host(); host != "" {
		add(hostMark(host))
	}
	if l.Source != "" {
		add(sourceMark(l.Source))
	}
	if l.DomainID != domain.DefaultID {
		add(domainMark(l.DomainID))
	}
	if l.Details.Dead != nil {
		add(deadMark)
	}
	if !l.Behaviour().StartsAt.IsZero() {
		add(statusMark(Scheduled))
	}
	for status, flag := range flagOfStatus {
		if l.Flags.Has(flag) {
			add(statusMark(status))
		}
	}
	return marks
}
