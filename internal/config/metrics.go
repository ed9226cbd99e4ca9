package config

type Metrics struct {
	// MetricsListen is empty unless the metrics have a listener of their own.
	MetricsListen string
}

var metricsSettings = []setting{
	{name: "metrics-listen", help: "`HOST:PORT` on which /-/metrics is served without a key (default none)",
		set: into(parseOptionalListen, func(s *Settings) *string { return &s.MetricsListen })},
}
