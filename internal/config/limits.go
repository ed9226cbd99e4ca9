package config

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/jaunt/jaunt/internal/quota"
	"github.com/jaunt/jaunt/internal/throttle"
)

type Limits struct {
	SpaceQuotas, AccountQuotas quota.Limits
	// A zero rate is no limit.
	KeyRate, AddressRate, WrongKeyRate, MissRate throttle.Rate
	MissBlock                                    time.Duration
}

var limitsSettings = []setting{
	{name: "space-quotas", list: true, help: "`LIST` of each space's quotas, such as links=1000,links_per_day=100 (default none)",
		set: into(parseQuotas, func(s *Settings) *quota.Limits { return &s.SpaceQuotas })},
	{name: "account-quotas", list: true, help: "`LIST` of each account's quotas, such as api_calls_per_day=5000,domains=2 (default none)",
		set: into(parseQuotas, func(s *Settings) *quota.Limits { return &s.AccountQuotas })},
	{name: "key-rate", preset: "none", help: "`RATE` of API calls for each key, such as 600/1m, or none",
		set: into(parseRate, func(s *Settings) *throttle.Rate { return &s.KeyRate })},
	{name: "address-rate", preset: "none", help: "`RATE` of API calls from each address, or none",
		set: into(parseRate, func(s *Settings) *throttle.Rate { return &s.AddressRate })},
	{name: "wrong-key-rate", preset: "60/1m", help: "`RATE` of wrong keys from each public address, or none",
		set: into(parseRate, func(s *Settings) *throttle.Rate { return &s.WrongKeyRate })},
	{name: "miss-rate", preset: "300/1m", help: "`RATE` of unknown codes at which a public address is blocked, or none",
		set: into(parseRate, func(s *Settings) *throttle.Rate { return &s.MissRate })},
	{name: "miss-block", preset: "10m", help: "`PERIOD` for which an address that reached --miss-rate can open no link, from 1s to 1d",
		set: into(parseWindow, func(s *Settings) *time.Duration { return &s.MissBlock })},
}

func parseQuotas(text string) (limits quota.Limits, err error) {
	if text == "none" {
		return nil, nil
	}
	for _, entry := range splitList(text) {
		name, number, _ := strings.Cut(entry, "=")
		measure := quota.Measure(strings.TrimSpace(name))
		limit, err := strconv.ParseUint(strings.TrimSpace(number), 10, 53)
		if err != nil {
			return nil, fmt.Errorf("%q is not a quota: write a name and a whole number, such as links=1000", entry)
		}
		if err := quota.Check(measure, int64(limit)); err != nil {
			return nil, err
		}
		if _, repeated := limits[measure]; repeated {
			return nil, fmt.Errorf("%s is given twice", measure)
		}
		if limits == nil {
			limits = quota.Limits{}
		}
		limits[measure] = int64(limit)
	}
	return limits, nil
}

func parseRate(text string) (throttle.Rate, error) {
	if text == "none" {
		return throttle.Rate{}, nil
	}
	number, period, found := strings.Cut(text, "/")
	count, err := strconv.ParseUint(number, 10, 31)
	if err != nil || count == 0 || !found {
		return throttle.Rate{}, fmt.Errorf("%q is not a rate: write a count above 0 and a period, such as 600/1m, or none", text)
	}
	if period == "s" || period == "m" || period == "h" || period == "d" {
		period = "1" + period
	}
	per, err := parseWindow(period)
	return throttle.Rate{Count: int64(count), Per: per}, err
}

// parseWindow stops at a day, since a restart forgets all windows.
func parseWindow(text string) (time.Duration, error) {
	window, err := ParsePeriod(text)
	if err != nil || window < time.Second || window > day {
		return 0, fmt.Errorf("%q is not a period from 1s to 1d", text)
	}
	return window, nil
}
