package config

import (
	"log/slog"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/spf13/pflag"
	"golang.org/x/text/encoding/unicode"

	"github.com/jaunt/jaunt/internal/link"
	"github.com/jaunt/jaunt/internal/testkit"
	"github.com/jaunt/jaunt/internal/throttle"
)

// given holds flags and variables between spaces, and the content of a settings file.
type given struct{ flags, variables, file string }

func (g given) load(t *testing.T) (Settings, error) {
	t.Helper()
	flags := pflag.NewFlagSet("serve", pflag.ContinueOnError)
	AddFlags(flags)
	if err := flags.Parse(strings.Fields(g.flags)); err != nil {
		t.Fatal(err)
	}
	environ := strings.Fields(g.variables)
	if g.file != "" {
		path := filepath.Join(t.TempDir(), "jaunt.toml")
		if err := os.WriteFile(path, []byte(g.file), 0o600); err != nil {
			t.Fatal(err)
		}
		environ = append(environ, "JAUNT_CONFIG="+path)
	}
	return Load(flags, environ)
}

func TestDefaults(t *testing.T) {
	got := Defaults()
	if got.MemoryBytes < 128<<20 || got.MemoryBytes > max(machineMemory()/4, 128<<20) {
		t.Errorf("memory is %d of the machine's %d", got.MemoryBytes, machineMemory())
	}
	want := Settings{
		Listen: "127.0.0.1:8080", Data: "./jaunt-data", TrustedProxies: []string{"loopback"}, MemoryBytes: got.MemoryBytes,
		DefaultExpiry: 365 * day, JournalBytes: 1 << 30, ImportBytes: 4 << 30, LogFormat: "text", ShutdownTimeout: 30 * time.Second,
		HTTPS: HTTPS{DNSResolver: SystemResolver}, Analytics: Analytics{QueryTimeout: time.Minute},
		Anonymous: Anonymous{AnonymousRate: throttle.Rate{Count: 20, Per: time.Hour}},
		Screening: Screening{BlocklistRefresh: time.Hour}, Events: Events{AuditRetention: 365 * day},
		SignIn: SignIn{
			Registration: "closed", SessionLifetime: 30 * day,
			WrongPasswordRate: throttle.Rate{Count: 30, Per: 10 * time.Minute}, SignUpRate: throttle.Rate{Count: 10, Per: time.Hour},
		},
		Cluster: Cluster{Roles: AllRoles}, Upgrades: Upgrades{UpgradeCopy: 7 * day}, Metrics: Metrics{TraceRatio: 0.01},
		Backups: Backups{BackupEvery: time.Hour, BackupFullEvery: 7 * day, BackupKeep: 30 * day},
		Review:  Review{Hold: link.Hold{NewFor: 7 * day}, ReportRate: throttle.Rate{Count: 20, Per: time.Hour}},
		Limits:  Limits{WrongKeyRate: throttle.Rate{Count: 60, Per: time.Minute}, MissRate: throttle.Rate{Count: 300, Per: time.Minute}, MissBlock: 10 * time.Minute},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v\nwant %+v", got, want)
	}
}

func TestLoad(t *testing.T) {
	t.Setenv("HOME", "/home/operator")
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("data = \"dätä\"\r\n")
	for name, test := range map[string]struct {
		given  given
		change func(*Settings)
	}{
		"precedence": {
			given{"--data flag", "JAUNT_DATA=variable JAUNT_LOG_LEVEL=WARN", "data = 'file'\nlog-level = 'debug'\nlog_format = 'json'"},
			func(s *Settings) { s.Data, s.LogLevel, s.LogFormat = "flag", slog.LevelWarn, "json" }},
		"empty variable": {given{variables: "JAUNT_DATA=", file: "data = 'file'"}, func(s *Settings) { s.Data = "file" }},
		"foreign variables": {
			given{variables: "PATH=/bin JAUNT_URL=u JAUNT_KEY=k JAUNT_SHARDS=s JAUNT_TEST_ALL=1 JAUNT_PORT=tcp://10.0.0.1:80 JAUNT_PORT_80_TCP=x " +
				"JAUNT_SERVICE_HOST=h JAUNT_DB_SERVICE_PORT=1 JAUNT_DB_PORT=tcp://10.0.0.2:1 JAUNT_DB_PORT_1_TCP_ADDR=a"},
			func(*Settings) {}},
		"lists": {
			given{"--schemes HTTPS://,mailto: --schemes tel", "JAUNT_SCHEMES=ftp", "geoip = ['a.mmdb', '~/b.mmdb']"},
			func(s *Settings) {
				s.Schemes, s.GeoIP = []string{"https", "mailto", "tel"}, []string{"a.mmdb", "/home/operator/b.mmdb"}
			}},
		"sizes": {given{flags: "--memory 1.5GiB", file: "journal-size = 2_000_000"},
			func(s *Settings) { s.MemoryBytes, s.JournalBytes = 3<<29, 2_000_000 }},
		"public listener": {given{flags: "--listen :80"}, func(s *Settings) { s.Listen, s.TrustedProxies = ":80", nil }},
		"IPv6 loopback":   {given{flags: "--listen [::1]:0"}, func(s *Settings) { s.Listen = "[::1]:0" }},
		"no proxies":      {given{file: "trusted-proxies = []"}, func(s *Settings) { s.TrustedProxies = nil }},
		"lowered default": {given{flags: "--max-expiry 30d"}, func(s *Settings) { s.DefaultExpiry, s.MaxExpiry = 30*day, 30*day }},
		"kept default":    {given{flags: "--max-expiry 2y"}, func(s *Settings) { s.MaxExpiry = 730 * day }},
		"never":           {given{flags: "--default-expiry never"}, func(s *Settings) { s.DefaultExpiry = 0 }},
		"key":             {given{variables: "JAUNT_ADMIN_KEY=0123456789=123456789"}, func(s *Settings) { s.AdminKey = "0123456789=123456789" }},
		"BOM and CR":      {given{file: "\ufeff# note\rdata = 'x'\r\n"}, func(s *Settings) { s.Data = "x" }},
		"UTF-16":          {given{file: utf16}, func(s *Settings) { s.Data = "dätä" }},
	} {
		t.Run(name, func(t *testing.T) {
			want := Defaults()
			test.change(&want)
			if got, err := test.given.load(t); err != nil || !reflect.DeepEqual(got, want) {
				t.Errorf("got %+v, %v\nwant %+v", got, err, want)
			}
		})
	}
}

func TestRefusalsNameTheSettingAndHideSecrets(t *testing.T) {
	const secret = "99999999999999999999999"
	for pattern, input := range map[string]given{
		`unknown variable "JAUNT_BASEURL"; did you mean JAUNT_BASE_URL\?`: {variables: "JAUNT_BASEURL=x"},
		`"JAUNT_ADMIN_KYE"; did you mean JAUNT_ADMIN_KEY\?`:               {variables: "JAUNT_ADMIN_KYE=" + secret},
		`"JAUNT_COLOUR"$`: {variables: "JAUNT_COLOUR=red"},
		`unknown key "proxies" in .*jaunt.toml; did you mean trusted-proxies`: {file: "proxies = 'none'"},
		`the section "server"`:                                {file: "[server]\nlisten = ':1'"},
		`both base-url and base_url`:                          {file: "base-url = 'http://a'\nbase_url = 'http://b'"},
		`jaunt.toml, line 2: `:                                {file: "\nlisten = :80"},
		`line 1: admin-key is unreadable`:                     {file: "admin_key = " + secret},
		`line 1: U\+201C .*plain spaces and quotes`:           {file: "data = “x”"},
		`save it as UTF-8`:                                    {file: "d\x00a\x00"},
		`^listen in .*one value`:                              {file: "listen = [':1']"},
		`^data in .*single quotes`:                            {file: `data = "C:\new"`},
		`^schemes in .*text in quotes`:                        {file: "schemes = [1]"},
		`^log-level in .*text in quotes`:                      {file: "log-level = true"},
		`reading the settings file: .*absent.toml`:            {flags: "--config absent.toml", file: "data = 'x'"},
		`^--listen: "8080" is not a host and port`:            {flags: "--listen 8080"},
		`^--listen: the port "65536"`:                         {flags: "--listen :65536"},
		`^--admin-key: .*20 characters`:                       {flags: "--admin-key " + secret[:19]},
		`^JAUNT_ADMIN_KEY: .*ASCII`:                           {variables: "JAUNT_ADMIN_KEY=é" + secret},
		`^--base-url: .*password`:                             {flags: "--base-url https://u:" + secret + "@example.com"},
		`^JAUNT_MEMORY: "512" is 512 B, less than .* 128 MiB`: {variables: "JAUNT_MEMORY=512"},
		`^--memory: "1,5GB" is not a size`:                    {flags: "--memory 1,5GB"},
		`^--trusted-proxies: "lan"`:                           {flags: "--trusted-proxies lan"},
		`^--schemes: "c" is not a scheme`:                     {flags: "--schemes c"},
		`^--shutdown-timeout: "never"`:                        {flags: "--shutdown-timeout never"},
		`^JAUNT_LOG_LEVEL: .*\n--log-format: `:                {flags: "--log-format xml", variables: "JAUNT_LOG_LEVEL=loud"},
		`^--default-expiry: 1y is longer than the 30d that JAUNT_MAX_EXPIRY`: {
			flags: "--default-expiry 1y", variables: "JAUNT_MAX_EXPIRY=30d"},
		`^--default-expiry: never is longer`: {flags: "--default-expiry never --max-expiry 5y"},
	} {
		_, err := input.load(t)
		if err == nil || !regexp.MustCompile(pattern).MatchString(err.Error()) || strings.Contains(err.Error(), secret[:19]) {
			t.Errorf("%+v: got %v, want %s", input, err, pattern)
		}
	}
}

func TestTheExampleFileOfTheDocsLoads(t *testing.T) {
	page, err := os.ReadFile(filepath.Join(testkit.Root(t), "docs", "settings.md"))
	if err != nil {
		t.Fatal(err)
	}
	example := regexp.MustCompile("(?s)```toml\n(.*?)```").FindSubmatch(page)[1]
	if got, err := (given{file: string(example)}).load(t); err != nil || got.BaseURL == "" {
		t.Errorf("the example file gives %+v, %v", got, err)
	}
}

func FuzzFile(f *testing.F) {
	for _, row := range table {
		f.Add(row.name + " = '" + row.preset + "'")
		f.Add(row.name + " = ['private', '2h']\r\n")
	}
	f.Add("\xff\xfea\x00=\x001\x00")
	f.Fuzz(func(t *testing.T, content string) {
		choices, err := parseFile("jaunt.toml", []byte(content))
		if err != nil {
			if !strings.Contains(err.Error(), "jaunt.toml") {
				t.Fatalf("the file is not named in %q", err)
			}
			return
		}
		s, err := combine(choices)
		if err == nil && (s.Data == "" || s.JournalBytes < minJournalBytes || s.ShutdownTimeout <= 0 || s.DefaultExpiry < 0 ||
			s.MaxExpiry != 0 && (s.DefaultExpiry == 0 || s.DefaultExpiry > s.MaxExpiry)) {
			t.Fatalf("accepted %+v", s)
		}
	})
}
