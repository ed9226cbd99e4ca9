package webhook

import (
	"context"

	"github.com/jaunt/jaunt/internal/region"
)

type conflictData struct {
	Kind      region.Contest `json:"kind"`
	Subject   int64          `json:"subject"`
	Wanted    string         `json:"wanted,omitempty"`
	Given     string         `json:"given,omitempty"`
	Domain    string         `json:"domain,omitempty"`
	Namespace string         `json:"namespace,omitempty"`
	Region    region.ID      `json:"region"`
}

// conflict gives nil for one that has been erased.
func (s *Service) conflict(ctx context.Context, id int64) (*conflictData, error) {
	c, err := s.Conflicts.Describe(ctx, id)
	if c == nil {
		return nil, err
	}
	data := &conflictData{Kind: c.Contest, Subject: c.Subject, Domain: c.Domain, Namespace: c.Namespace, Region: c.Region}
	// Erasing an account does not reach the deliveries, so they must not hold its username or address.
	if c.Contest != region.OverUsername && c.Contest != region.OverEmail {
		data.Wanted, data.Given = c.Wanted, c.Given
	}
	return data, nil
}
