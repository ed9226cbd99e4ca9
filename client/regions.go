package client

import (
	"context"
	"net/http"
	"time"
)

// Regions is how one region sees them all.
type Regions struct {
	// Region is the one that answered, or nil without regions.
	Region        *int64   `json:"region"`
	Items         []Region `json:"items"`
	OpenConflicts int64    `json:"open_conflicts"`
	// Homes are those of Jaunt's own namespaces.
	Homes []Home `json:"homes"`
}

// Region is a member of the installation.
type Region struct {
	Region int64 `json:"region"`
	// Up is false if it is retired, has an error, or lags by 30 seconds or more.
	Up bool `json:"up"`
	// LagSeconds is nil for the region that answered, and for a retired one.
	LagSeconds *float64 `json:"lag_seconds"`
	// Backlog counts the records that it has not confirmed, up to 100,000.
	Backlog int64 `json:"backlog"`
	// Parked counts its messages that cannot be applied yet.
	Parked    int64      `json:"parked"`
	Error     string     `json:"error,omitempty"`
	JoinedAt  time.Time  `json:"joined_at"`
	RetiredAt *time.Time `json:"retired_at"`
}

// ParkedMessage came from another region, and cannot be applied yet.
type ParkedMessage struct {
	ID     string `json:"id"`
	Region int64  `json:"region"`
	// Reason is "newer_version", "wild_clock" or "failed".
	Reason   string    `json:"reason"`
	Detail   string    `json:"detail"`
	ParkedAt time.Time `json:"parked_at"`
}

// Home names the region that grants all of a namespace's claims.
type Home struct {
	Namespace string `json:"namespace"`
	// Region is nil for none.
	Region *int64 `json:"region"`
}

// RegionCheck has a finding for each region that is not retired. That of the one which answered is first.
type RegionCheck struct {
	DryRun  bool            `json:"dry_run"`
	Regions []RegionFinding `json:"regions"`
}

// RegionFinding tells of a region as it was before any repair. A write that is on its way counts as a difference.
type RegionFinding struct {
	Region  int64 `json:"region"`
	Records int64 `json:"records"`
	// DifferingRows did not say what the region's own records do.
	DifferingRows int64 `json:"differing_rows"`
	// DifferingBuckets counts the groups of records in which it differed from the region that answered.
	DifferingBuckets int64 `json:"differing_buckets"`
	// Repaired counts the records that it was given.
	Repaired int64 `json:"repaired"`
	// Error says why it could not be compared or repaired.
	Error string `json:"error,omitempty"`
}

// Regions reports on the regions. It needs an administrator's key, as do all the calls about regions and homes.
func (c *Client) Regions(ctx context.Context) (Regions, error) {
	return fetch[Regions](ctx, c, get("/regions", nil))
}

// RetireRegion gives a region up for good. Follow it with [Client.CheckRegions], since some regions may have heard more
// from it than others.
func (c *Client) RetireRegion(ctx context.Context, region int64) error {
	return c.perform(ctx, request{method: http.MethodDelete, path: "/regions/" + decimal(region)})
}

// ParkedMessages lists those of the region that answers.
func (c *Client) ParkedMessages() List[ParkedMessage] {
	return listOf[ParkedMessage](c, get("/regions/parked", nil))
}

// AcceptClocks applies the messages that only their clocks keep parked, and returns how many. The region's logical
// clock moves ahead to theirs, and never back.
func (c *Client) AcceptClocks(ctx context.Context) (applied int64, err error) {
	answer, err := fetch[struct{ Applied int64 }](ctx, c, request{method: http.MethodPost, path: "/regions/accept-clocks"})
	return answer.Applied, err
}

// CheckRegions compares all records, and repairs the differences unless it is a dry run. Only ctx limits its time.
func (c *Client) CheckRegions(ctx context.Context, dryRun bool) (RegionCheck, error) {
	query := parameters(map[string]string{"dry_run": ifTrue(dryRun)})
	return watch[RegionCheck](ctx, c, request{method: http.MethodPost, path: "/regions/check", query: query}, Watcher{})
}

func homeRequest(method, namespace string, body any) request {
	escaped, err := segment("namespace", namespace)
	return request{method: method, path: "/namespaces/" + escaped + "/home", body: body, invalid: err}
}

// Home takes a namespace, or one of "jaunt.handles", "jaunt.usernames" and "jaunt.codes".
func (c *Client) Home(ctx context.Context, namespace string) (Home, error) {
	return fetch[Home](ctx, c, homeRequest(http.MethodGet, namespace, nil))
}

// SetHome gives a namespace a home, which must be reachable, or with 0 takes it away.
func (c *Client) SetHome(ctx context.Context, namespace string, region int64) (Home, error) {
	body := map[string]*int64{"region": nil}
	if region != 0 {
		body["region"] = &region
	}
	return fetch[Home](ctx, c, homeRequest(http.MethodPut, namespace, body))
}
