package webhook

import (
	"fmt"
	"slices"
	"strings"

	"github.com/jaunt/jaunt/internal/change"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/text"
)

const (
	clickBatch change.Kind = "click.batch"
	testEvent  change.Kind = "webhook.test"
	// blocklistEvents are for webhooks of the whole installation only.
	blocklistEvents = "blocklist.*"
)

var kinds = []change.Kind{
	change.LinkCreated, change.LinkEdited, change.LinkUsedUp, change.LinkDeleted, change.LinkReviewed,
	change.ReviewQueued, change.ReviewReported, change.ReviewDecided, change.ReviewUndone,
	change.SpaceCreated, change.SpaceEdited, change.SpaceBanned, change.SpaceUnbanned, change.SpaceReclaimed,
	change.SpaceDeleted, change.SpaceErased,
	change.MemberSet, change.MemberRemoved,
	change.DomainClaimed, change.DomainWithdrawn, change.DomainAdded, change.DomainEdited, change.DomainRemoved,
	change.ConflictCreated, change.ConflictDismissed,
	clickBatch,
}

// Patterns are kinds of event such as link.created, or prefixes such as link.*.
type Patterns []string

func (p Patterns) cover(kind change.Kind) bool {
	return slices.ContainsFunc(p, func(pattern string) bool {
		prefix, open := strings.CutSuffix(pattern, "*")
		return pattern == string(kind) || open && strings.HasPrefix(string(kind), prefix)
	})
}

// checked returns the patterns in order, each once.
func (p Patterns) checked(allSpaces bool) (Patterns, error) {
	if len(p) == 0 {
		return nil, fault.Field("events", "events needs at least one kind of event, such as link.created or link.*")
	}
	for _, pattern := range p {
		known := slices.ContainsFunc(kinds, func(kind change.Kind) bool { return pattern == string(kind) || pattern == kind.Subject()+".*" })
		switch {
		case pattern == blocklistEvents && !allSpaces:
			return nil, fault.Field("events", "events may hold blocklist.* only in a webhook for all spaces")
		case known && change.Kind(pattern).Subject() == "review" && !allSpaces:
			return nil, fault.Field("events", "events may hold "+pattern+" only in a webhook for all spaces")
		case !known && pattern != blocklistEvents:
			return nil, fault.Field("events", fmt.Sprintf(
				"events holds %q, which is none of link.*, space.*, member.*, domain.*, conflict.*, click.*, review.*, blocklist.*, %s",
				text.Excerpt(pattern), strings.ReplaceAll(strings.Trim(fmt.Sprint(kinds), "[]"), " ", ", ")))
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(p))), nil
}
