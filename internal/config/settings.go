// Package config reads the server's settings from flags, JAUNT_ variables and a TOML file.
package config

import (
	"log/slog"
	"math"
	"slices"
	"time"
)

// DefaultData is the data folder of a server that was given none.
const DefaultData = "./jaunt-data"

// AllSpaces is the size of a cache that holds every space.
const AllSpaces = math.MaxInt64

// Settings are checked and complete: every default is resolved.
type Settings struct {
	// Listen is a host and port. Port 0 takes any free one.
	Listen string
	// RPCListen is empty if the TCP protocol is not served. RPCTLSCert and RPCTLSKey name PEM files, or are both empty.
	RPCListen, RPCTLSCert, RPCTLSKey string
	// BaseURL has its host in lower-case punycode, and no default port or trailing slash.
	// If it is empty, it follows from the bound address.
	BaseURL string
	// Domains are further hosts for links, as domain.NormalHost gives them.
	Domains []string
	Data    string
	// Demo serves sample data from a throwaway folder, in place of Data and Database.
	Demo bool
	// Database is a server's URL, or empty for SQLite.
	Database string
	// AdminKey is empty if the operator chose none.
	AdminKey string
	// TrustedProxies is accepted by proxy.ParseTrust.
	TrustedProxies []string
	MemoryBytes    int64
	// SpaceCacheBytes is 0 for a share of MemoryBytes, and AllSpaces for no limit.
	SpaceCacheBytes int64
	// OpenSequences are served on Leaf's route without a key.
	OpenSequences []string
	// DefaultExpiry and MaxExpiry are 0 for never.
	DefaultExpiry, MaxExpiry time.Duration
	// Schemes are in lower case. If there are none, every safe scheme is allowed.
	Schemes []string
	// GeoIP names mmdb files.
	GeoIP        []string
	JournalBytes int64
	ImportBytes  int64
	LogLevel     slog.Level
	// LogFormat is "text" or "json".
	LogFormat       string
	ShutdownTimeout time.Duration

	HTTPS
	Analytics
	Outbound
	Screening
	Limits
	Events
	SignIn
	Review
	Anonymous
	Cluster
	Bus
	Regions
	RegionClicks
	SecondCache
	Replicas
	Metrics
	Backups
	Housekeeping
	ClickStorage
	Upgrades
}

// setting is a flag, a variable and a TOML key at once.
type setting struct {
	name string
	// preset is the default as a user would write it. It is empty if there is none, or if resolve works it out.
	preset string
	// help holds the value's placeholder between back quotes, as pflag expects.
	help string
	// A list may be a repeated flag or a TOML array. Its entries reach set joined by commas.
	list bool
	// A toggle's flag needs no value, and its TOML value no quotes.
	toggle bool
	// A secret's value appears in no message.
	secret bool
	set    func(s *Settings, text string) error
}

var table = slices.Concat(basicSettings, demoSettings, httpsSettings, analyticsSettings, outboundSettings,
	screeningSettings, limitsSettings, eventsSettings, signInSettings, reviewSettings, anonymousSettings,
	clusterSettings, busSettings, regionSettings, regionClickSettings, redisSettings, replicaSettings, metricsSettings,
	backupSettings, housekeepingSettings, clickStorageSettings, upgradeSettings)

var basicSettings = []setting{
	{name: "listen", preset: "127.0.0.1:8080", help: "`HOST:PORT` to listen on; :8080 is every interface, and port 0 any free one",
		set: into(parseListen, func(s *Settings) *string { return &s.Listen })},
	{name: "base-url", help: "public `URL` of the default domain, with or without a path (default from --listen)",
		set: into(parseBaseURL, func(s *Settings) *string { return &s.BaseURL })},
	{name: "domains", list: true, help: "`LIST` of further hosts that links may live on",
		set: into(parseDomains, func(s *Settings) *[]string { return &s.Domains })},
	{name: "data", preset: DefaultData, help: "`FOLDER` that holds links and clicks",
		set: into(ParsePath, func(s *Settings) *string { return &s.Data })},
	{name: "database", secret: true, help: "postgres:// or mysql:// `URL` of the database for records (default SQLite in the data folder)",
		set: into(parseDatabase, func(s *Settings) *string { return &s.Database })},
	{name: "admin-key", secret: true, help: "the first administrator's `KEY`, 20 printable ASCII characters or more; a new one replaces the old (default made at first start)",
		set: into(parseAdminKey, func(s *Settings) *string { return &s.AdminKey })},
	{name: "trusted-proxies", list: true,
		help: "`LIST` of the proxies whose forwarding headers are believed: addresses, CIDR ranges, loopback, private, cloudflare or none (default loopback on a loopback listener)",
		set:  into(parseProxies, func(s *Settings) *[]string { return &s.TrustedProxies })},
	{name: "memory", help: "`SIZE` of the one budget for caches and the click database, at least 128MiB (default a quarter of the machine's or container's)",
		set: into(sizeOfAtLeast(minMemoryBytes), func(s *Settings) *int64 { return &s.MemoryBytes })},
	{name: "space-cache", help: "`SIZE` of the memory for spaces and accounts, on top of --memory, or all (default a share of --memory)",
		set: into(parseSpaceCache, func(s *Settings) *int64 { return &s.SpaceCacheBytes })},
	{name: "open-sequences", list: true, help: "`LIST` of sequences that /api/segment/get/ serves without a key; a final * stands for any ending",
		set: into(parseOpenSequences, func(s *Settings) *[]string { return &s.OpenSequences })},
	{name: "rpc-listen", help: "`HOST:PORT` to serve the TCP protocol on (default none)",
		set: into(parseOptionalListen, func(s *Settings) *string { return &s.RPCListen })},
	{name: "rpc-tls-cert", help: "PEM `FILE` of the certificate chain that turns on TLS for --rpc-listen",
		set: into(ParsePath, func(s *Settings) *string { return &s.RPCTLSCert })},
	{name: "rpc-tls-key", help: "PEM `FILE` of that certificate's private key",
		set: into(parseKeyPath, func(s *Settings) *string { return &s.RPCTLSKey })},
	{name: "default-expiry", preset: "1y", help: "`PERIOD` after which a new link expires unless its maker chooses, or never; if unset, it is lowered to --max-expiry",
		set: into(ParsePeriod, func(s *Settings) *time.Duration { return &s.DefaultExpiry })},
	{name: "max-expiry", preset: "never", help: "longest `PERIOD` that a maker may choose, or never",
		set: into(ParsePeriod, func(s *Settings) *time.Duration { return &s.MaxExpiry })},
	{name: "schemes", list: true, help: "`LIST` of schemes that destinations may have (default all safe ones)",
		set: into(parseSchemes, func(s *Settings) *[]string { return &s.Schemes })},
	{name: "geoip", list: true, help: "`LIST` of mmdb files that locate visitors (default the built-in country data)",
		set: into(parsePaths, func(s *Settings) *[]string { return &s.GeoIP })},
	{name: "journal-size", preset: "1GiB", help: "`SIZE` of the disk space for clicks that wait to be stored, at least 1MiB",
		set: into(sizeOfAtLeast(minJournalBytes), func(s *Settings) *int64 { return &s.JournalBytes })},
	{name: "import-limit", preset: "4GiB", help: "largest `SIZE` of a file to import, which is kept in the data folder while it is read",
		set: into(sizeOfAtLeast(1), func(s *Settings) *int64 { return &s.ImportBytes })},
	{name: "log-level", preset: "info", help: "lowest `LEVEL` to log: debug, info, warn or error",
		set: into(parseLogLevel, func(s *Settings) *slog.Level { return &s.LogLevel })},
	{name: "log-format", preset: "text", help: "`FORMAT` of the log: text or json",
		set: into(parseLogFormat, func(s *Settings) *string { return &s.LogFormat })},
	{name: "shutdown-timeout", preset: "30s", help: "`PERIOD` that each step of a stop waits for running work",
		set: into(parseTimeout, func(s *Settings) *time.Duration { return &s.ShutdownTimeout })},
}

func into[T any](parse func(string) (T, error), field func(*Settings) *T) func(*Settings, string) error {
	return func(s *Settings, text string) (err error) {
		*field(s), err = parse(text)
		return err
	}
}
