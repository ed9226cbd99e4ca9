package cli

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/jaunt/jaunt/client"
)

func (p *Program) bulkCommand() *cobra.Command {
	return listingGroup(&cobra.Command{
		Use:   "bulk",
		Short: "Edit, tag or delete links by filter, and follow those jobs",
		Example: `  jaunt bulk edit --where tag=summer --paused --add-tag over
  jaunt bulk delete --where status=expired --dry-run
  jaunt bulk`,
	}, p.listJobs, p.bulkEditCommand(), p.bulkDeleteCommand(),
		p.aboutOneJob("show", "Show a job's progress", ""),
		p.aboutOneJob("pause", "Pause a job", client.JobPaused),
		p.aboutOneJob("resume", "Resume a job that is paused or has failed", client.JobRunning),
		p.aboutOneJob("cancel", "End a job; what it has changed stays changed", client.JobCancelled))
}

func (p *Program) bulkEditCommand() *cobra.Command {
	var job client.NewJob
	command := p.startingJob(&cobra.Command{
		Use:   "edit",
		Short: "Change every link that a filter selects",
		Example: `  jaunt bulk edit --where tag=print --expires never
  jaunt bulk edit --where q=example.com --where source=mail --add-tag checked --remove-tag new`,
	}, &job)
	flags := command.Flags()
	patch := addPatchFlags(flags)
	flags.StringArrayVar(&job.AddTags, "add-tag", nil, "a `TAG` to add; repeat the flag for more")
	flags.StringArrayVar(&job.RemoveTags, "remove-tag", nil, "a `TAG` to remove; repeat the flag for more")
	check := command.PreRunE
	command.PreRunE = func(command *cobra.Command, args []string) error {
		job.Edit = patch.LinkPatch
		if whole := flags.Changed("preview-title") && flags.Changed("preview-description") && flags.Changed("preview-image"); !whole && !patch.Preview.IsZero() {
			return errors.New("a bulk edit replaces each preview whole, so give all three --preview flags; an empty value clears a part")
		}
		return check(command, args)
	}
	return command
}

func (p *Program) bulkDeleteCommand() *cobra.Command {
	return p.startingJob(&cobra.Command{
		Use:     "delete",
		Short:   "Delete every link that a filter selects",
		Example: "  jaunt bulk delete --where tag=test --dry-run\n  jaunt bulk delete --where tag=test",
	}, &client.NewJob{Delete: true})
}

func (p *Program) startingJob(command *cobra.Command, job *client.NewJob) *cobra.Command {
	r, flags := p.addRemoteFlags(command), command.Flags()
	r.addSpaceFlag(command, ownSpaceHelp)
	flags.Func("where", "a `FILTER`: q=, code=, host=, tag=, source=, external_id=, domain=, status= or dead=true; repeat the flag for more",
		func(text string) error { return narrow(&job.Filter, text) })
	flags.BoolVar(&job.DryRun, "dry-run", false, "only count the links that match")
	detach := flags.Bool("detach", false, "do not wait for the job to end")
	command.PreRunE = func(*cobra.Command, []string) error {
		if job.Filter == (client.LinkFilter{}) {
			return errors.New("give a filter with --where; --where status=all selects every link of the space")
		}
		return nil
	}
	return r.attach(command, func(c *call) error {
		job.Space = c.space
		started, err := c.api.StartJob(c, *job)
		if err == nil && !*detach {
			started, err = c.await(started)
		}
		if err != nil {
			return err
		}
		if err := c.printJob(started); err != nil || *detach {
			return err
		}
		if started.State != client.JobDone || started.Refused > 0 {
			return fmt.Errorf("job %d is %s, and refused %d of its links", started.ID, started.State, started.Refused)
		}
		return nil
	})
}

func narrow(filter *client.LinkFilter, text string) error {
	name, value, _ := strings.Cut(text, "=")
	field := map[string]*string{
		"q": &filter.Search, "search": &filter.Search, "tag": &filter.Tag, "source": &filter.Source, "domain": &filter.Domain,
		"external_id": &filter.ExternalID, "external-id": &filter.ExternalID, "status": (*string)(&filter.Status), "code": &filter.Code, "host": &filter.Host,
	}[name]
	switch {
	case text == "dead=true":
		filter.Dead = true
	case field == nil || value == "":
		return errors.New("write q=, code=, host=, tag=, source=, external_id=, domain= or status= and a value, or dead=true")
	case *field != "":
		return fmt.Errorf("%s can be given only once", name)
	default:
		*field = value
	}
	return nil
}

func (c *call) await(job client.Job) (client.Job, error) {
	const longestPause = 2 * time.Second
	for id, pause := job.ID, 20*time.Millisecond; job.State == client.JobRunning; pause = min(2*pause, longestPause) {
		select {
		case <-c.Done():
		case <-time.After(pause):
		}
		var err error
		if job, err = c.api.Job(c, id); err != nil {
			return job, fmt.Errorf("%w; the job goes on, and 'jaunt bulk cancel %d' ends it", err, id)
		}
		if pause == longestPause {
			c.notef("Job %d: %d links so far", id, job.Matched)
		}
	}
	return job, nil
}

// aboutOneJob steers a job to a state, unless that is empty, and shows it.
func (p *Program) aboutOneJob(verb, short string, to client.JobState) *cobra.Command {
	var id int64
	return p.calling(&cobra.Command{
		Use: verb + " JOB", Short: short, Example: "  jaunt bulk " + verb + " 7",
		PreRunE: func(_ *cobra.Command, args []string) (err error) {
			if id, err = parseCount[int64](args[0]); err != nil {
				return errors.New("JOB must be a number that 'jaunt bulk' lists")
			}
			return nil
		},
	}, func(c *call) error {
		job, err := c.api.Job(c, id)
		if err == nil && to != "" {
			job, err = c.api.SteerJob(c, id, to)
		}
		if err != nil {
			return err
		}
		return c.printJob(job)
	})
}

func (c *call) printJob(job client.Job) error {
	if c.json {
		return printJSON(c.Stdout, job)
	}
	fields := [][2]string{
		{"Job", decimal(job.ID)}, {"Action", describeAction(job)}, {"Filter", describeFilter(job)}, {"State", string(job.State)},
		{"Matched", decimal(job.Matched)}, {"Changed", decimal(job.Changed)}, {"Refused", decimal(job.Refused)},
	}
	for _, refusal := range job.Refusals {
		fields = append(fields, [2]string{"Refusal", refusal.Domain + "/" + refusal.Code + ": " + refusal.Detail})
	}
	if job.Failure != nil {
		fields = append(fields, [2]string{"Failure", *job.Failure})
	}
	return printFields(c.Stdout, fields)
}

func describeAction(job client.Job) string {
	if job.DryRun {
		return job.Action + " (dry run)"
	}
	return job.Action
}

func describeFilter(job client.Job) string {
	// What was decoded from JSON has an encoding.
	filter, _ := marshal(job.Filter)
	return filter
}

func (p *Program) listJobs(command *cobra.Command) *cobra.Command {
	r := p.addRemoteFlags(command)
	r.addSpaceFlag(command, ownSpaceHelp)
	return listing[client.Job]{
		plural: "jobs",
		header: []string{"JOB", "STARTED", "ACTION", "STATE", "MATCHED", "CHANGED", "REFUSED", "FILTER"},
		row: func(_ *call, job client.Job) []string {
			return []string{
				decimal(job.ID), formatTime(job.CreatedAt), describeAction(job), string(job.State),
				decimal(job.Matched), decimal(job.Changed), decimal(job.Refused), describeFilter(job),
			}
		},
		open: func(c *call) (client.List[client.Job], error) { return c.api.Jobs(c.space), nil },
	}.attach(r, command)
}
