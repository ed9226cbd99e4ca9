package cli

import (
	"errors"
	"fmt"
	"slices"

	"github.com/jaunt/jaunt/client"
)

func differs(f client.RegionFinding) bool { return f.DifferingRows > 0 || f.DifferingBuckets > 0 }

// checkRegions reports the differences that remain, so after a repair it compares once more.
func (c *call) checkRegions(dryRun bool) error {
	check, err := c.api.CheckRegions(c, dryRun)
	if err == nil && !dryRun && slices.ContainsFunc(check.Regions, differs) {
		check, err = c.compareAgain(check)
	}
	if err == nil {
		err = c.printCheck(check)
	}
	if err != nil {
		return err
	}
	for _, f := range check.Regions {
		if f.Error != "" {
			return fmt.Errorf("region %d could not be checked: %s", f.Region, f.Error)
		}
	}
	if slices.ContainsFunc(check.Regions, differs) {
		return errors.New("the regions differ; if they are taking writes, those may still be on their way")
	}
	if !c.json {
		c.notef("The regions agree.")
	}
	return nil
}

func (c *call) compareAgain(repair client.RegionCheck) (client.RegionCheck, error) {
	check, err := c.api.CheckRegions(c, true)
	repaired := map[int64]int64{}
	for _, f := range repair.Regions {
		repaired[f.Region] = f.Repaired + f.DifferingRows
	}
	check.DryRun = false
	for i := range check.Regions {
		check.Regions[i].Repaired = repaired[check.Regions[i].Region]
	}
	return check, err
}

func (c *call) printCheck(check client.RegionCheck) error {
	if c.json {
		return printJSON(c.Stdout, check)
	}
	rows := [][]string{{"REGION", "RECORDS", "REPAIRED", "DIFFERING ROWS", "DIFFERING BUCKETS", "ERROR"}}
	for _, f := range check.Regions {
		rows = append(rows, []string{
			decimal(f.Region), decimal(f.Records), decimal(f.Repaired), decimal(f.DifferingRows), decimal(f.DifferingBuckets), f.Error,
		})
	}
	return printTable(c.Stdout, rows)
}
