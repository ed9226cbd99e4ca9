package link

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/code"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/page"
)

const (
	// retagWait is how long a caller waits for a change to tags. Its jobs go on afterwards.
	retagWait = 20 * time.Second
	retagPoll = 20 * time.Millisecond
)

type TagOrder string

const (
	TagsByName   TagOrder = "name"
	TagsByLinks  TagOrder = "links"
	TagsByClicks TagOrder = "clicks"
	TagsByVisits TagOrder = "visits"
)

// TagCount sums up the links that have a tag, and their counters.
type TagCount struct {
	Tag                 string
	Links, Clicks, Bots int64
}

// TagQuery selects the tags that hold Term, in any case.
type TagQuery struct {
	Term       string
	Order      TagOrder
	Descending bool
	// Counted asks for the sums, which cost a read of every tagged link. Without them, the order is by name.
	Counted bool
}

func (c *Catalog) Tags(ctx context.Context, caller access.Caller, q TagQuery, span page.Span) (tags []TagCount, total int64, err error) {
	folded := code.Fold(q.Term)
	visit := func(t TagCount) {
		if strings.Contains(code.Fold(t.Tag), folded) {
			if span.Has(total) {
				tags = append(tags, t)
			}
			total++
		}
	}
	err = c.bounded(ctx, caller, func(ctx context.Context, spaceID int64) error {
		switch {
		case q.Counted:
			// If the counts cannot be saved now, sums that are a little old beat none.
			_ = c.links.Counters.Flush(ctx)
			return c.store.EachTagCount(ctx, spaceID, q.Order, q.Descending, visit)
		case q.Descending:
			return c.store.EachTagCount(ctx, spaceID, TagsByName, true, visit)
		}
		for after := ""; ; {
			names, err := c.links.Store.Tags(ctx, spaceID, "", after, page.MaxItems)
			for _, after = range names {
				visit(TagCount{Tag: after})
			}
			if len(names) < page.MaxItems {
				return err
			}
		}
	})
	return tags, total, err
}

// HasTag reports whether a link of the caller's own space has the tag.
func (c *Catalog) HasTag(ctx context.Context, caller access.Caller, typed string) (bool, error) {
	spaceID, err := c.links.Guard.Enter(ctx, caller, access.SpaceRef{}, access.Viewer)
	tag, impossible := CleanTag("tag", typed)
	if err != nil || impossible != nil {
		return false, err
	}
	first, err := c.links.Store.Tags(ctx, spaceID, tag, "", 1)
	return len(first) == 1 && first[0] == tag, err
}

// RenameTag changes a tag on every link of the caller's own space. It never merges two.
func (c *Catalog) RenameTag(ctx context.Context, caller access.Caller, from, to string) error {
	if _, err := c.links.Guard.Enter(ctx, caller, access.SpaceRef{}, access.Editor); err != nil {
		return err
	}
	if exists, err := c.HasTag(ctx, caller, from); !exists {
		return cmp.Or(err, NoSuchTag(from))
	}
	to, err := CleanTag("new_name", to)
	if err != nil || to == normalTag(from) {
		return err
	}
	if exists, err := c.HasTag(ctx, caller, to); exists || err != nil {
		return cmp.Or[error](err, fault.New(fault.Conflict, "tag_taken", fmt.Sprintf("there is already a tag %q", to)))
	}
	return c.retag(ctx, caller, []string{from}, []string{to})
}

// RemoveTags takes the tags off every link of the caller's own space.
func (c *Catalog) RemoveTags(ctx context.Context, caller access.Caller, typed []string) error {
	if _, err := c.links.Guard.Enter(ctx, caller, access.SpaceRef{}, access.Editor); err != nil {
		return err
	}
	tags, err := cleanTags(typed)
	if err != nil {
		return err
	}
	return c.retag(ctx, caller, tags, nil)
}

func NoSuchTag(tag string) error {
	return fault.New(fault.NotFound, "tag_not_found", fmt.Sprintf("no link of the space has the tag %.128q", tag))
}

// retag leaves the work to jobs, which finish it even if the caller leaves or the process dies.
func (c *Catalog) retag(ctx context.Context, caller access.Caller, removed, added []string) error {
	var started []Job
	for _, tag := range removed {
		task := Task{Filter: Filter{Tag: tag, Status: AnyStatus}, RemoveTags: []string{tag}, AddTags: added}
		job, err := c.jobs.Start(ctx, caller, access.SpaceRef{}, task)
		if err != nil {
			return err
		}
		started = append(started, job)
	}
	patience := time.After(retagWait)
	for _, job := range started {
		for job.State == JobRunning {
			select {
			case <-patience:
				return nil
			case <-time.After(retagPoll):
			}
			var err error
			if job, err = c.jobs.Get(ctx, caller, job.ID); err != nil {
				return err
			}
		}
		if p := job.Progress; job.State != JobDone || p.Refused > 0 {
			return fault.New(fault.Conflict, "job_incomplete", fmt.Sprintf(
				"job %d changed the tag on %d links, was refused by %d, and is %s; the job says why", job.ID, p.Changed, p.Refused, job.State))
		}
	}
	return nil
}
