package api

import (
	"bytes"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/link"
)

// LinkFilter has the filters of a list of links.
type LinkFilter struct {
	Text       string      `json:"q,omitzero"`
	Domain     string      `json:"domain,omitzero"`
	Tag        string      `json:"tag,omitzero"`
	Source     string      `json:"source,omitzero"`
	ExternalID string      `json:"external_id,omitzero"`
	Status     link.Status `json:"status,omitzero" doc:"With all and nothing else, every link of the space."`
	Dead       bool        `json:"dead,omitzero"`
	Code       string      `json:"code,omitzero"`
	Host       string      `json:"host,omitzero"`
}

type NewJob struct {
	Space      spaceInput `json:"space,omitzero" doc:"A space's ID or handle. By default, the key's space."`
	Filter     LinkFilter `json:"filter" doc:"Selects the links as in a list. It cannot be empty."`
	Edit       LinkPatch  `json:"edit,omitzero" doc:"Applied to each link. It cannot hold a code."`
	AddTags    tagList    `json:"add_tags,omitzero"`
	RemoveTags tagList    `json:"remove_tags,omitzero"`
	Delete     bool       `json:"delete,omitzero"`
	DryRun     bool       `json:"dry_run,omitzero" doc:"Only count the links that match."`
}

type JobPatch struct {
	State string `json:"state" enum:"running,paused,cancelled" doc:"running resumes a job that is paused or has failed."`
}

type Job struct {
	ID        int64        `json:"id"`
	Space     int64        `json:"space"`
	Creator   int64        `json:"creator" doc:"The account that started or last resumed it."`
	State     string       `json:"state" doc:"running, paused, done, cancelled or failed."`
	Action    string       `json:"action" doc:"edit or delete."`
	Filter    LinkFilter   `json:"filter"`
	DryRun    bool         `json:"dry_run"`
	Matched   int64        `json:"matched" doc:"Links so far that the filter selected."`
	Changed   int64        `json:"changed"`
	Refused   int64        `json:"refused" doc:"Links that the edit does not fit. They stay as they were."`
	Refusals  []JobRefusal `json:"refusals" nullable:"false" doc:"The first 100."`
	Failure   *string      `json:"failure" doc:"Why the job failed."`
	CreatedAt time.Time    `json:"created_at"`
	UpdatedAt time.Time    `json:"updated_at"`
}

type JobRefusal struct {
	Code   string `json:"code"`
	Domain string `json:"domain"`
	Detail string `json:"detail"`
}

type jobAddress struct {
	ID int64 `path:"id" example:"1"`
}

type jobQuery struct {
	Space string `query:"space" doc:"A space's ID or handle. By default, the key's space."`
	Paging
}

func (a *API) routeJobs() {
	const tag = "Bulk changes"
	routeBody(a, operation{
		route: "POST /jobs", id: "startJob", tag: tag, summary: "Edit, tag or delete links by filter", status: http.StatusCreated,
		description: "The job runs in the background, and goes on after a restart. It leaves out the links made after it.",
		example:     `{"filter": {"tag": "summer"}, "edit": {"paused": true}, "add_tags": ["over"]}`,
	}, a.startJob)
	route(a, operation{route: "GET /jobs", id: "listJobs", tag: tag, summary: "List a space's jobs, newest first"}, a.listJobs)
	route(a, operation{route: "GET /jobs/{id}", id: "getJob", tag: tag, summary: "Read a job's progress"}, a.getJob)
	routeBody(a, operation{
		route: "PATCH /jobs/{id}", id: "steerJob", tag: tag, summary: "Pause, resume or cancel a job",
		description: "What the job has changed stays changed. A job that is done or cancelled stays so.", example: `{"state": "paused"}`,
	}, a.steerJob)
}

func (a *API) startJob(c *call, _ *none, body *NewJob) (Job, error) {
	edit, err := body.Edit.fields()
	if err == nil {
		err = refuseEmptyFilters(c.body)
	}
	if err != nil {
		return Job{}, err
	}
	job, err := a.Jobs.Start(c, c.caller, access.SpaceRef(body.Space), link.Task{
		Filter: link.Filter(body.Filter), Edit: edit, AddTags: body.AddTags, RemoveTags: body.RemoveTags,
		Delete: body.Delete, DryRun: body.DryRun,
	})
	return a.jobOf(&job), err
}

// refuseEmptyFilters keeps an unset variable in a script from widening a job.
func refuseEmptyFilters(body []byte) error {
	var job struct {
		Filter map[string]jsontext.Value `json:"filter"`
	}
	err := json.Unmarshal(bytes.TrimPrefix(body, []byte("\ufeff")), &job)
	for _, name := range slices.Sorted(maps.Keys(job.Filter)) {
		var value string
		if json.Unmarshal(job.Filter[name], &value) == nil && strings.TrimSpace(value) == "" {
			return fault.Field("filter", "filter."+name+" is empty; leave it out to select by the others alone").On("filter." + name)
		}
	}
	return err
}

func (a *API) listJobs(c *call, q *jobQuery) (Page[Job], error) {
	found, err := a.Jobs.List(c, c.caller, spaceRef(q.Space), q.request())
	return pageOf(found, a.jobOf), err
}

func (a *API) getJob(c *call, at *jobAddress) (Job, error) {
	job, err := a.Jobs.Get(c, c.caller, at.ID)
	return a.jobOf(&job), err
}

func (a *API) steerJob(c *call, at *jobAddress, patch *JobPatch) (Job, error) {
	job, err := a.Jobs.Steer(c, c.caller, at.ID, link.JobState(patch.State))
	return a.jobOf(&job), err
}

func (a *API) jobOf(j *link.Job) Job {
	shown := Job{
		ID: j.ID, Space: j.SpaceID, Creator: j.Task.By.AccountID, State: string(j.State), Action: "edit",
		Filter: LinkFilter(j.Task.Filter), DryRun: j.Task.DryRun, Matched: j.Progress.Matched, Changed: j.Progress.Changed,
		Refused: j.Progress.Refused, Failure: orNull(j.Progress.Failure), CreatedAt: j.CreatedAt, UpdatedAt: j.UpdatedAt,
		Refusals: each(j.Progress.Refusals, func(r *link.Refusal) JobRefusal {
			refusal := JobRefusal{Code: r.Code, Detail: r.Detail}
			if home := a.Links.Domains.ByID(r.Domain); home != nil {
				refusal.Domain = home.Host
			}
			return refusal
		}),
	}
	if j.Task.Delete {
		shown.Action = "delete"
	}
	return shown
}
