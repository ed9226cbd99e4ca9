package link

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"math"
	"reflect"
	"slices"
	"time"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/page"
	"github.com/jaunt/jaunt/internal/receipt"
	"github.com/jaunt/jaunt/internal/sequence"
	"github.com/jaunt/jaunt/internal/stamp"
)

const (
	jobSequence       = access.OwnPrefix + "jobs"
	maxUnfinishedJobs = 100
)

// JobState is stored, so its texts never change.
type JobState string

const (
	JobRunning   JobState = "running"
	JobPaused    JobState = "paused"
	JobDone      JobState = "done"
	JobCancelled JobState = "cancelled"
	JobFailed    JobState = "failed"
)

// Job edits or deletes the links of a space that a filter selects, and that are older than the job.
type Job struct {
	ID        int64     `json:"id"`
	SpaceID   int64     `json:"space"`
	State     JobState  `json:"state"`
	CreatedAt time.Time `json:"created_at"`
	UpdatedAt time.Time `json:"updated_at"`
	Task      Task      `json:"task"`
	Progress  Progress  `json:"progress"`
}

// Task and Progress are stored as JSON.
type Task struct {
	Filter     Filter   `json:"filter"`
	Edit       Fields   `json:"edit,omitzero"`
	AddTags    []string `json:"add_tags,omitempty"`
	RemoveTags []string `json:"remove_tags,omitempty"`
	Delete     bool     `json:"delete,omitzero"`
	// DryRun only counts the links.
	DryRun bool `json:"dry_run,omitzero"`
	// By is whose rights the job has.
	By JobOwner `json:"by"`
	// Receipt is the ID of the receipt that repeats the task, for an erasure to find.
	Receipt string `json:"receipt,omitempty"`
}

// JobOwner is as much of a caller as the guard needs.
type JobOwner struct {
	AccountID int64          `json:"account"`
	Kind      access.KeyKind `json:"kind"`
	Admin     bool           `json:"admin,omitzero"`
}

type Progress struct {
	// After is the last link that was looked at.
	After    Position  `json:"after"`
	Matched  int64     `json:"matched"`
	Changed  int64     `json:"changed"`
	Refused  int64     `json:"refused"`
	Refusals []Refusal `json:"refusals,omitempty"`
	// Failure says why a job failed.
	Failure string `json:"failure,omitzero"`
}

type Refusal struct {
	Code string `json:"code"`
	// Domain is an ID, since the default domain's host can change.
	Domain int64  `json:"domain"`
	Detail string `json:"detail"`
}

type JobStore interface {
	WriteJobs(ctx context.Context, prepare func(Prefetch), apply func(JobTx) error) error
	Job(ctx context.Context, id int64) (Job, bool, error)
	// Jobs returns a space's jobs with lower IDs, newest first.
	Jobs(ctx context.Context, spaceID, below int64, limit int) ([]Job, error)
	// UnfinishedJobs returns the IDs of a space's jobs that are running or paused.
	UnfinishedJobs(ctx context.Context, spaceID int64) ([]int64, error)
	// RunningJobs returns the IDs of the oldest running job of each space.
	RunningJobs(ctx context.Context) ([]int64, error)
	// Shared reports whether other processes may store jobs too.
	Shared() bool
}

type JobTx interface {
	Tx
	sequence.Tx
	Job(id int64) (Job, bool)
	PutJob(Job)
}

// Jobs runs bulk changes in the background.
type Jobs struct {
	links *Service
	store JobStore
	log   *slog.Logger
	wake  chan struct{}
}

func NewJobs(links *Service, store JobStore, log *slog.Logger) *Jobs {
	return &Jobs{links: links, store: store, log: log, wake: make(chan struct{}, 1)}
}

// Start stores a job, which then runs by itself.
func (j *Jobs) Start(ctx context.Context, caller access.Caller, space access.SpaceRef, task Task) (job Job, err error) {
	spaceID, err := j.links.Guard.Enter(ctx, caller, space, access.Editor)
	if err != nil {
		return job, err
	}
	if err := j.clean(ctx, &task); err != nil {
		return job, err
	}
	unfinished, err := j.store.UnfinishedJobs(ctx, spaceID)
	if err != nil {
		return job, err
	}
	task.By = ownerOf(caller)
	task.Receipt, _ = receipt.ID(ctx)
	err = j.store.WriteJobs(ctx, nil, func(tx JobTx) error {
		return receipt.Once(ctx, tx, &job, func() error {
			if len(unfinished) >= maxUnfinishedJobs {
				return fault.New(fault.Conflict, "too_many_jobs",
					fmt.Sprintf("the space has %d jobs that are running or paused, which is the limit", maxUnfinishedJobs))
			}
			now := stamp.Now()
			job = Job{ID: sequence.NextIn(tx, jobSequence), SpaceID: spaceID, State: JobRunning, CreatedAt: now, UpdatedAt: now, Task: task}
			tx.PutJob(job)
			return nil
		})
	})
	j.nudge()
	return job, err
}

func (j *Jobs) clean(ctx context.Context, t *Task) (err error) {
	edits := !reflect.ValueOf(t.Edit).IsZero() || len(t.AddTags)+len(t.RemoveTags) > 0
	switch {
	case t.Filter == Filter{}:
		return fault.Field("filter", `the filter is empty; to mean every link of the space, give it "status": "all"`)
	case t.Filter.Status == Deleted:
		return fault.Field("filter", "a job cannot change deleted links")
	case t.Delete && edits:
		return fault.Field("delete", "a job either deletes or edits")
	case !t.Delete && !edits:
		return fault.Field("edit", "the job would do nothing: give edit, add_tags, remove_tags or delete")
	case t.Edit.Code.Given:
		return fault.Field("edit", "a job cannot give many links one code").On("edit.code")
	}
	if _, err := j.links.matcher(&t.Filter); err != nil {
		return err
	}
	if t.AddTags, err = cleanTags(t.AddTags); err != nil {
		return fault.From(err).On("add_tags")
	}
	if t.RemoveTags, err = cleanTags(t.RemoveTags); err != nil {
		return fault.From(err).On("remove_tags")
	}
	if t.Edit, err = j.links.clean(t.Edit, j.links.Domains.Default(), stamp.Now()); err != nil {
		return err
	}
	return j.links.hashPassword(ctx, &t.Edit, randomSalt())
}

func (j *Jobs) Get(ctx context.Context, caller access.Caller, id int64) (Job, error) {
	job, err := j.find(ctx, caller, id, access.Viewer)
	if err == nil && job.State == JobDone && time.Since(job.UpdatedAt) < time.Minute {
		// A commit can be read a moment before the caches hear of it. An empty write waits for that.
		_ = j.store.WriteJobs(ctx, nil, func(JobTx) error { return nil })
	}
	return job, err
}

func (j *Jobs) find(ctx context.Context, caller access.Caller, id int64, need access.Role) (Job, error) {
	missing := fault.New(fault.NotFound, "job_not_found", fmt.Sprintf("there is no job %d", id))
	job, found, err := j.store.Job(ctx, id)
	if err != nil || !found {
		return Job{}, cmp.Or[error](err, missing)
	}
	if _, err = j.links.Guard.Enter(ctx, caller, access.SpaceRef{ID: job.SpaceID}, need); fault.Is(err, fault.NotFound) {
		err = missing
	}
	return job, err
}

// List gives a space's jobs, newest first.
func (j *Jobs) List(ctx context.Context, caller access.Caller, space access.SpaceRef, r page.Request) (page.Of[Job], error) {
	spaceID, err := j.links.Guard.Enter(ctx, caller, space, access.Viewer)
	if err != nil {
		return page.Of[Job]{}, err
	}
	return page.Filtered(r,
		func(below int64, limit int) ([]Job, error) {
			return j.store.Jobs(ctx, spaceID, cmp.Or(below, math.MaxInt64), limit)
		},
		func(job *Job) (int64, bool) { return job.ID, true })
}

// Steer pauses, resumes or cancels a job. One that is done or cancelled stays as it is. Whoever resumes a job
// lends it their rights.
func (j *Jobs) Steer(ctx context.Context, caller access.Caller, id int64, to JobState) (Job, error) {
	job, err := j.find(ctx, caller, id, access.Editor)
	if err != nil {
		return Job{}, err
	}
	if !slices.Contains([]JobState{JobRunning, JobPaused, JobCancelled}, to) {
		return Job{}, fault.Field("state", "state must be running, paused or cancelled")
	}
	err = j.store.WriteJobs(ctx, nil, func(tx JobTx) error {
		if job, _ = tx.Job(id); job.State == JobDone || job.State == JobCancelled || job.State == to {
			return nil
		}
		if job.State, job.UpdatedAt, job.Progress.Failure = to, stamp.Now(), ""; to == JobRunning {
			job.Task.By = ownerOf(caller)
		}
		tx.PutJob(job)
		return nil
	})
	j.nudge()
	return job, err
}

func ownerOf(caller access.Caller) JobOwner {
	return JobOwner{AccountID: caller.AccountID, Kind: caller.Kind, Admin: caller.Admin}
}
