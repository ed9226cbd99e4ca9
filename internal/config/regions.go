package config

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/jaunt/jaunt/internal/region"
)

const minRegionKey = 20

type Regions struct {
	// Region is 0 for an installation without regions.
	Region region.ID
	// RegionNATS has one URL for each further NATS server on which other regions are found.
	RegionNATS []string
	// RegionKey may be empty.
	RegionKey string
}

var regionSettings = []setting{
	{name: "region", preset: "none", help: "`NUMBER` of this node's region, from 1 to 16, or none; 1 founds the installation, and others join with an empty database; needs --nats",
		set: into(parseRegion, func(s *Settings) *region.ID { return &s.Region })},
	{name: "region-nats", list: true, secret: true, help: "`LIST` of URLs of the other regions' NATS servers (default none: all share --nats)",
		set: into(parseRegionNATS, func(s *Settings) *[]string { return &s.RegionNATS })},
	{name: "region-key", secret: true, help: "`SECRET` that a region must know to join (default none: whoever can publish to NATS may)",
		set: into(parseRegionKey, func(s *Settings) *string { return &s.RegionKey })},
}

func parseRegion(text string) (region.ID, error) {
	if strings.EqualFold(text, "none") {
		return 0, nil
	}
	number, err := strconv.Atoi(text)
	if id := region.ID(number); err == nil && id >= region.First && id <= region.Last {
		return id, nil
	}
	return 0, fmt.Errorf("%q is not a whole number from %d to %d, or none", text, region.First, region.Last)
}

func parseRegionNATS(text string) ([]string, error) {
	joined, err := parseNATS(text)
	return splitList(joined), err
}

func parseRegionKey(text string) (string, error) {
	if length := utf8.RuneCountInString(text); length > 0 && length < minRegionKey {
		return "", fmt.Errorf("the key has %d characters, and needs %d or more", length, minRegionKey)
	}
	return text, nil
}

func (s *Settings) checkRegions(origins map[string]string) error {
	var problems []error
	if s.Region != 0 && s.NATS == "" {
		problems = append(problems, fmt.Errorf("%s needs --nats, through which regions exchange their changes", origins["region"]))
	}
	if s.Region == 0 && len(s.RegionNATS) > 0 {
		problems = append(problems, fmt.Errorf("%s needs --region", origins["region-nats"]))
	}
	if s.Region == 0 && s.RegionKey != "" {
		problems = append(problems, fmt.Errorf("%s needs --region", origins["region-key"]))
	}
	return errors.Join(problems...)
}
