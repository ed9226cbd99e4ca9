package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/jaunt/jaunt/client"
	"github.com/jaunt/jaunt/internal/config"
	"github.com/jaunt/jaunt/internal/datadir"
	"github.com/jaunt/jaunt/internal/integrity"
)

func (p *Program) checkCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "check",
		Short: "Check what is stored, and repair what can be derived",
		Long: `Check the database, both directions of every name and code, the tables derived from them, the counters against the
warehouse, and the replicas against the primary. Repair what can be derived, and report the rest.

A running server does this while it serves. If none runs on the data folder, the command opens that itself, and reads
the settings as serve does.

With --regions, compare the records of all regions instead, and each region's tables with its records, and repair them.
A write that is on its way counts as a difference there.

The exit status is 0 if all is whole or repaired, and 1 if something remains or could not be checked.`,
		Example: `  jaunt check
  jaunt check --dry-run --json
  jaunt check --data /var/lib/jaunt
  jaunt check --config /etc/jaunt/jaunt.toml
  jaunt check --regions`,
		Args: arguments(),
	}
	var regions bool
	var options client.CheckOptions
	r, flags := p.addRemoteFlags(command), command.Flags()
	flags.BoolVar(&regions, "regions", false, "check that all regions hold the same")
	flags.BoolVar(&options.DryRun, "dry-run", false, "only report, and repair nothing")
	flags.BoolVar(&options.LowerCounters, "lower-counters", false, "also lower the counters that are higher than the warehouse accounts for")
	command.MarkFlagsMutuallyExclusive("regions", "lower-counters")
	serving := pflag.NewFlagSet("serve", pflag.ContinueOnError)
	config.AddFlags(serving)
	for _, name := range []string{"config", "database", "database-replicas", "warehouse"} {
		flags.AddFlag(serving.Lookup(name))
	}
	completeFlag(command, "config", completeFiles)
	command.RunE = action(func(ctx context.Context, _ []string) error {
		api, settings, err := r.connectUnlessStopped(serving)
		var report client.CheckReport
		switch {
		case errors.Is(err, datadir.ErrNotRunning) && !regions:
			report, err = r.checkFolder(ctx, settings, options)
		case err != nil:
		case regions:
			return (&call{Context: ctx, remote: r, api: api}).checkRegions(options.DryRun)
		default:
			bar := r.progressBar()
			report, err = api.Check(ctx, options, bar.show)
			bar.clear()
		}
		if err != nil {
			return err
		}
		return r.printFindings(report)
	})
	return command
}

// connectUnlessStopped also finds the folder that a settings file names. With datadir.ErrNotRunning it returns the settings.
func (r *remote) connectUnlessStopped(serving *pflag.FlagSet) (api *client.Client, settings config.Settings, err error) {
	inFile := r.data == "" && r.server == "" && (serving.Changed("config") || r.variable("JAUNT_CONFIG") != "" && r.variable("JAUNT_URL") == "")
	if !inFile {
		if api, err = r.connect(); !errors.Is(err, datadir.ErrNotRunning) {
			return api, settings, err
		}
	}
	if r.data != "" {
		if err := serving.Set("data", r.data); err != nil {
			return nil, settings, usageError{err}
		}
	}
	if settings, err = config.Load(serving, r.Environ); err != nil {
		return nil, settings, usageError{err}
	}
	r.data = settings.Data
	api, err = r.connect()
	return api, settings, err
}

func (r *remote) checkFolder(ctx context.Context, settings config.Settings, o client.CheckOptions) (client.CheckReport, error) {
	found, err := r.Check(ctx, settings, integrity.Options(o), r.Stderr)
	if err != nil {
		return client.CheckReport{}, err
	}
	report := client.CheckReport{
		DryRun: found.DryRun, Repaired: found.Repaired, Remaining: found.Remaining, Noted: found.Noted, Unlisted: found.Unlisted,
		Findings: []client.CheckFinding{},
	}
	for _, part := range found.Parts {
		report.Parts = append(report.Parts, client.CheckPart(part))
	}
	for _, f := range found.Findings {
		report.Findings = append(report.Findings, client.CheckFinding{Outcome: string(f.Outcome), Code: f.Code, Subject: f.Subject, Detail: f.Detail})
	}
	return report, nil
}

func (r *remote) printFindings(report client.CheckReport) (err error) {
	if r.json {
		err = printJSON(r.Stdout, report)
	} else {
		for _, f := range report.Findings {
			fmt.Fprintln(r.Stdout, printable(fmt.Sprintf("%s %s: %s: %s", f.Outcome, f.Code, f.Subject, f.Detail)))
		}
		if report.Unlisted > 0 {
			r.notef("%d more findings of these kinds are not listed.", report.Unlisted)
		}
	}
	switch {
	case err != nil:
		return err
	case report.Remaining > 0:
		return fmt.Errorf("not all is whole (repaired: %d, remaining: %d)", report.Repaired, report.Remaining)
	case r.json:
	case report.Repaired > 0:
		r.notef("All is whole now (repaired: %d).", report.Repaired)
	default:
		r.notef("All is whole.")
	}
	return nil
}
