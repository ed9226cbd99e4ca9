package config

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"
)

const (
	minConnections = 64
	maxCount       = 100_000_000
)

type Cluster struct {
	Roles Roles
	// DrainTime is 0 for none.
	DrainTime time.Duration
	// MaxConnections and MaxCalls are 0 to follow from the machine.
	MaxConnections, MaxCalls int
}

// Roles are the kinds of work that a node does.
type Roles struct{ Redirect, API, Worker bool }

var AllRoles = Roles{Redirect: true, API: true, Worker: true}

func (r Roles) String() string {
	if r == AllRoles {
		return "all"
	}
	var names []string
	if r.Redirect {
		names = append(names, "redirect")
	}
	if r.API {
		names = append(names, "api")
	}
	if r.Worker {
		names = append(names, "worker")
	}
	return strings.Join(names, ",")
}

var clusterSettings = []setting{
	{name: "role", preset: "all", list: true, help: "`LIST` of this node's roles in a cluster: redirect, api, worker or all",
		set: into(parseRoles, func(s *Settings) *Roles { return &s.Roles })},
	{name: "drain-time", preset: "none", help: "`PERIOD` for which a stopping node goes on serving while /-/ready says 503: up to 1h, or none",
		set: into(parseDrainTime, func(s *Settings) *time.Duration { return &s.DrainTime })},
	{name: "max-connections", help: "largest `NUMBER` of open HTTP connections, at least 64 (default from --memory and the limit on open files)",
		set: into(countOfAtLeast(minConnections), func(s *Settings) *int { return &s.MaxConnections })},
	{name: "max-calls", help: "largest `NUMBER` of API calls that run at once (default a quarter of --max-connections, up to 4096)",
		set: into(countOfAtLeast(1), func(s *Settings) *int { return &s.MaxCalls })},
}

func parseRoles(text string) (roles Roles, err error) {
	const choices = "write redirect, api, worker or all, or several between commas"
	for _, name := range splitList(text) {
		switch strings.ToLower(name) {
		case "all":
			roles = AllRoles
		case "redirect":
			roles.Redirect = true
		case "api":
			roles.API = true
		case "worker":
			roles.Worker = true
		default:
			return Roles{}, fmt.Errorf("%q is not a role: %s", name, choices)
		}
	}
	if roles == (Roles{}) {
		return roles, errors.New("a node needs a role: " + choices)
	}
	return roles, nil
}

func parseDrainTime(text string) (time.Duration, error) {
	if strings.EqualFold(text, "none") || text == "0" || text == "0s" {
		return 0, nil
	}
	period, err := parseTimeout(text)
	if err == nil && period > time.Hour {
		return 0, fmt.Errorf("%q is longer than the limit of 1h", text)
	}
	return period, err
}

func countOfAtLeast(least int) func(string) (int, error) {
	return func(text string) (int, error) {
		count, err := strconv.Atoi(text)
		if err != nil || count < least || count > maxCount {
			return 0, fmt.Errorf("%q is not a whole number from %d to %d", text, least, maxCount)
		}
		return count, nil
	}
}

// Clustered reports whether the node shares its clicks or its work with others, and not only its records.
func (s *Settings) Clustered() bool {
	return s.Database != "" && (s.Warehouse != "" || s.Roles != AllRoles)
}

// checkCluster refuses what would start, but then lose or hide something. Nodes with every role may share a database
// and each keep a DuckDB.
func (s *Settings) checkCluster(origins map[string]string) error {
	var problems []error
	if s.Roles != AllRoles {
		need := func(name string, given bool, reason string) {
			if !given {
				problems = append(problems, fmt.Errorf("%s: a node with only the role %s needs --%s, since %s", origins["role"], s.Roles, name, reason))
			}
		}
		need("database", s.Database != "", "no other node can reach the SQLite file in its data folder")
		need("warehouse", s.Warehouse != "", "clicks in one node's DuckDB would be missing from the statistics of the others")
		need("base-url", s.BaseURL != "", "short links and pages would otherwise lead to a node that does not serve them")
	}
	if s.RPCListen != "" && !s.Roles.API {
		problems = append(problems, fmt.Errorf("%s: the TCP protocol needs the role api, which %s leaves out; write none here",
			origins["rpc-listen"], origins["role"]))
	}
	if s.Warehouse != "" && s.ClickRetention != 0 {
		problems = append(problems, fmt.Errorf("%s cannot go with %s, since it moves old clicks to files in one node's data folder",
			origins["click-retention"], origins["warehouse"]))
	}
	if s.MaxConnections != 0 && s.MaxCalls > s.MaxConnections/4 {
		problems = append(problems, fmt.Errorf("%s: %d is more than a quarter of %s, so calls could take the connections that redirects need",
			origins["max-calls"], s.MaxCalls, origins["max-connections"]))
	}
	return errors.Join(problems...)
}
