package client

import (
	"context"
	"net/http"
	"time"
)

// JobState says how far a [Job] is.
type JobState string

// The states of a job.
const (
	JobRunning   JobState = "running"
	JobPaused    JobState = "paused"
	JobDone      JobState = "done"
	JobCancelled JobState = "cancelled"
	JobFailed    JobState = "failed"
)

// LinkFilter selects links as a [LinkQuery] does. It cannot be empty: for every link, set Status to [AllLinks].
type LinkFilter struct {
	Search     string     `json:"q,omitempty"`
	Domain     string     `json:"domain,omitempty"`
	Tag        string     `json:"tag,omitempty"`
	Source     string     `json:"source,omitempty"`
	ExternalID string     `json:"external_id,omitempty"`
	Status     LinkStatus `json:"status,omitempty"`
	Dead       bool       `json:"dead,omitempty"`
	Code       string     `json:"code,omitempty"`
	Host       string     `json:"host,omitempty"`
}

// NewJob edits and tags, or deletes, the links of a space that its filter selects.
type NewJob struct {
	Space      SpaceRef   `json:"space,omitzero"`
	Filter     LinkFilter `json:"filter"`
	Edit       LinkPatch  `json:"edit,omitzero"`
	AddTags    []string   `json:"add_tags,omitempty"`
	RemoveTags []string   `json:"remove_tags,omitempty"`
	Delete     bool       `json:"delete,omitempty"`
	// DryRun only counts the links that match.
	DryRun bool `json:"dry_run,omitempty"`
}

// Job is a bulk change, which the server runs in the background and resumes after a restart.
type Job struct {
	ID      int64    `json:"id"`
	Space   int64    `json:"space"`
	Creator int64    `json:"creator"`
	State   JobState `json:"state"`
	// Action is "edit" or "delete".
	Action  string     `json:"action"`
	Filter  LinkFilter `json:"filter"`
	DryRun  bool       `json:"dry_run"`
	Matched int64      `json:"matched"`
	Changed int64      `json:"changed"`
	// Refused counts the links that the edit does not fit, and Refusals has the first hundred.
	Refused  int64        `json:"refused"`
	Refusals []JobRefusal `json:"refusals"`
	// Failure says why a job failed.
	Failure   *string   `json:"failure"`
	CreatedAt time.Time `json:"created_at"`
	UpdatedAt time.Time `json:"updated_at"`
}

// JobRefusal names a link that a job left as it was.
type JobRefusal struct {
	Code   string `json:"code"`
	Domain string `json:"domain"`
	Detail string `json:"detail"`
}

// StartJob returns as soon as the job is stored. [Client.Job] tells how it goes on.
func (c *Client) StartJob(ctx context.Context, job NewJob) (_ Job, err error) {
	if job.Space, err = c.plainRef(ctx, job.Space); err != nil {
		return Job{}, err
	}
	return fetch[Job](ctx, c, create("/jobs", job))
}

// Job returns one job.
func (c *Client) Job(ctx context.Context, id int64) (Job, error) {
	return fetch[Job](ctx, c, get("/jobs/"+decimal(id), nil))
}

// Jobs lists the jobs of a space, newest first.
func (c *Client) Jobs(space SpaceRef) List[Job] { return listInSpace[Job](c, "/jobs", space, nil) }

// SteerJob pauses, resumes or cancels a job. One that is done or cancelled stays so.
func (c *Client) SteerJob(ctx context.Context, id int64, to JobState) (Job, error) {
	return fetch[Job](ctx, c, request{method: http.MethodPatch, path: "/jobs/" + decimal(id), body: map[string]JobState{"state": to}})
}
