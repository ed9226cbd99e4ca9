package link

import (
	"context"
	"slices"
	"time"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/domain"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/optional"
	"github.com/jaunt/jaunt/internal/quota"
	"github.com/jaunt/jaunt/internal/stamp"
	"github.com/jaunt/jaunt/internal/wake"
)

const (
	// Small batches keep other writes from waiting.
	jobBatch     = 256
	keptRefusals = 100
	// lookEvery is how soon a node takes up a job that another has stored or left.
	lookEvery     = time.Second
	retryJobAfter = 15 * time.Second
)

func (j *Jobs) nudge() { wake.Up(j.wake) }

// Run works on jobs until ctx ends. Spaces take turns, a batch each. A batch commits together with the job's position,
// so any number of nodes may run, stop or crash without a link being missed or done twice.
func (j *Jobs) Run(ctx context.Context) {
	for ctx.Err() == nil {
		ids, err := j.store.RunningJobs(ctx)
		busy := false
		for _, id := range ids {
			if stepErr := j.step(ctx, id); stepErr != nil {
				err = stepErr
			} else {
				busy = true
			}
		}
		if err != nil && ctx.Err() == nil {
			j.log.Warn("a bulk job cannot go on for now", "error", err)
		}
		wait := lookEvery
		if err != nil || !j.store.Shared() {
			wait = retryJobAfter
		}
		if !busy {
			select {
			case <-ctx.Done():
			case <-j.wake:
			case <-time.After(wait):
			}
		}
	}
}

// batch is the next links of a job.
type batch struct {
	ids []int64
	// freed are the shares of the links that it deletes.
	freed    []quota.Link
	matches  func(*Link, time.Time) bool
	clicks   map[int64]int64
	verdicts verdicts
	by       scrutiny
	// homes are looked up beforehand, since that may wait for other nodes.
	homes map[int64]*domain.Domain
	end   Position
	last  bool
}

func (j *Jobs) step(ctx context.Context, id int64) error {
	seen, _, err := j.store.Job(ctx, id)
	if err != nil {
		return err
	}
	b, failure := j.nextBatch(ctx, &seen)
	if !fault.Settled(failure) {
		return failure
	}
	return j.store.WriteJobs(ctx, func(p Prefetch) {
		for _, id := range b.ids {
			p.WantLink(id)
		}
		for _, share := range b.freed {
			j.links.Quotas.WantLink(p, share)
		}
	}, func(tx JobTx) error {
		job, _ := tx.Job(id)
		if job.State != JobRunning || job.Progress.After != seen.Progress.After {
			return nil
		}
		if job.UpdatedAt = stamp.Now(); failure != nil {
			job.State, job.Progress.Failure = JobFailed, fault.From(failure).Detail
		} else {
			j.work(tx, &job, &b)
		}
		tx.PutJob(job)
		return nil
	})
}

func (j *Jobs) nextBatch(ctx context.Context, job *Job) (b batch, err error) {
	by := job.Task.By
	caller := access.Caller{AccountID: by.AccountID, Kind: by.Kind, Admin: by.Admin, SpaceID: job.SpaceID, Role: access.Editor}
	if _, err := j.links.Guard.Enter(ctx, caller, access.SpaceRef{ID: job.SpaceID}, access.Editor); err != nil {
		return b, err
	}
	if j.links.Bans.Has(by.AccountID) {
		return b, access.Forbid("the account that started the job has been banned")
	}
	if b.by, err = j.links.scrutinyOf(ctx, caller); err != nil {
		return b, err
	}
	if b.matches, err = j.links.matcher(&job.Task.Filter); err != nil {
		return b, err
	}
	scan := j.links.scanFor(&job.Task.Filter, job.SpaceID)
	scan.Order, scan.After, scan.Limit = ByCreation, job.Progress.After, jobBatch
	found, err := j.links.Store.ScanLinks(ctx, scan)
	if err != nil {
		return b, err
	}
	found = slices.DeleteFunc(found, func(f Found) bool { return f.Link.CreatedAt.After(job.CreatedAt) })
	b.homes, b.verdicts = map[int64]*domain.Domain{}, verdicts{}
	b.end, b.last = job.Progress.After, len(found) < jobBatch
	for i := range found {
		l := &found[i].Link
		if b.end = found[i].Position; b.matches(l, time.Now()) {
			b.ids, b.homes[l.DomainID] = append(b.ids, l.ID), j.links.Domains.ByID(l.DomainID)
			j.links.prejudge(*l, &job.Task.Edit, b.verdicts)
			if job.Task.Delete {
				b.freed = append(b.freed, l.share())
			}
		}
	}
	b.clicks, err = j.links.clicksSoFar(ctx, &job.Task.Edit, b.ids...)
	return b, err
}

func (j *Jobs) work(tx JobTx, job *Job, b *batch) {
	task, progress := &job.Task, &job.Progress
	for _, id := range b.ids {
		// The link may have been edited since the scan.
		l, _ := tx.Link(id)
		if !b.matches(&l, job.UpdatedAt) {
			continue
		}
		if progress.Matched++; task.DryRun {
			continue
		}
		changed, err := j.change(tx, task, l, &edit{
			Fields: task.Edit, actor: task.By.AccountID, by: b.by, at: job.UpdatedAt,
			home: b.homes[l.DomainID], clicks: b.clicks, verdicts: b.verdicts,
		})
		if changed {
			progress.Changed++
		}
		if err != nil {
			if progress.Refused++; progress.Refused <= keptRefusals {
				progress.Refusals = append(slices.Clip(progress.Refusals), Refusal{Code: l.Code, Domain: l.DomainID, Detail: fault.From(err).Detail})
			}
		}
	}
	if progress.After = b.end; b.last {
		job.State = JobDone
	}
}

func (j *Jobs) change(tx JobTx, task *Task, l Link, e *edit) (changed bool, err error) {
	if task.Delete {
		j.links.remove(tx, l, e.actor)
		return true, nil
	}
	tags := slices.Clone(e.Tags.Or(l.Details.Tags))
	for _, tag := range task.AddTags {
		if !slices.Contains(tags, tag) {
			tags = append(tags, tag)
		}
	}
	tags = slices.DeleteFunc(tags, func(tag string) bool { return slices.Contains(task.RemoveTags, tag) })
	if len(tags) > maxTags {
		return false, ErrTooManyTags
	}
	e.Tags = optional.Of(tags)
	return j.links.apply(tx, &l, e)
}
