package config

import (
	"errors"
	"fmt"
	"net/url"
	"time"

	"github.com/jaunt/jaunt/internal/link"
	"github.com/jaunt/jaunt/internal/throttle"
)

type Review struct {
	Hold link.Hold
	// ReviewURL is empty if there is no outside review service.
	ReviewURL  string
	ReportRate throttle.Rate
}

var reviewSettings = []setting{
	{name: "hold", list: true, help: "`LIST` of those whose links wait for approval: new, anonymous (default none)", set: setHold},
	{name: "new-account-period", preset: "7d", help: "`PERIOD` for which an account counts as new for --hold",
		set: into(parseNewAccountPeriod, func(s *Settings) *time.Duration { return &s.Hold.NewFor })},
	{name: "review-url", secret: true, help: "`URL` of a service that is asked about each link in the review queue",
		set: into(parseReviewURL, func(s *Settings) *string { return &s.ReviewURL })},
	{name: "report-rate", preset: "20/1h", help: "`RATE` of reports of links from each address, or none",
		set: into(parseRate, func(s *Settings) *throttle.Rate { return &s.ReportRate })},
}

func setHold(s *Settings, text string) error {
	s.Hold.NewAccounts, s.Hold.Anonymous = false, false
	if text == "none" {
		return nil
	}
	for _, who := range splitList(text) {
		switch who {
		case "new":
			s.Hold.NewAccounts = true
		case "anonymous":
			s.Hold.Anonymous = true
		default:
			return fmt.Errorf("%q is not new or anonymous", who)
		}
	}
	return nil
}

func parseNewAccountPeriod(text string) (time.Duration, error) {
	period, err := ParsePeriod(text)
	if err != nil || period == 0 {
		return 0, fmt.Errorf("%q is not a period such as 12h, 7d or 1y", text)
	}
	return period, nil
}

// parseReviewURL never repeats the URL, which may hold a key.
func parseReviewURL(text string) (string, error) {
	if u, err := url.Parse(text); err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" {
		return "", errors.New("it must be an http or https URL")
	}
	return text, nil
}
