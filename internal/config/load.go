package config

import (
	"errors"
	"fmt"
	"maps"
	"net"
	"net/netip"
	"regexp"
	"slices"
	"strings"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"github.com/spf13/pflag"
)

const (
	variablePrefix = "JAUNT_"
	configFlag     = "config"
	configVariable = "JAUNT_CONFIG"
)

// foreignVariable matches what client commands and tests read, and what Kubernetes injects for a service called
// jaunt or jaunt-something.
var foreignVariable = regexp.MustCompile(
	`^JAUNT_(URL=|KEY=|SHARDS=|TEST_|PORT|SERVICE_|\w+_(SERVICE_(HOST|PORT)|PORT_\d+_|PORT=(tcp|udp|sctp)://))`)

// choice is a value that the operator gave.
type choice struct {
	setting *setting
	text    string
	// origin names the setting as the operator wrote it, and where.
	origin string
}

// AddFlags declares --config and a flag for each setting.
func AddFlags(flags *pflag.FlagSet) {
	flags.String(configFlag, "", "TOML `FILE` of settings")
	for _, row := range table {
		if row.toggle {
			flags.Bool(row.name, row.preset == "true", row.help)
			continue
		}
		flags.Var(&flagValue{text: row.preset, list: row.list}, row.name, row.help)
	}
}

// IsSecret reports whether a setting may hold a password or a key.
func IsSecret(name string) bool {
	return slices.ContainsFunc(table, func(row setting) bool { return row.name == name && row.secret })
}

// Load combines parsed flags from AddFlags, an environment in the form of os.Environ, and the TOML file that either
// names, in that order of precedence. Its error has a line for each unknown or bad setting.
func Load(flags *pflag.FlagSet, environ []string) (Settings, error) {
	path, fromVariables, variablesErr := readVariables(environ)
	if flag := flags.Lookup(configFlag); flag.Changed {
		path = flag.Value.String()
	}
	var fromFile []choice
	var fileErr error
	if path != "" {
		fromFile, fileErr = readFile(path)
	}
	settings, valuesErr := combine(slices.Concat(fromFile, fromVariables, readFlags(flags)))
	if err := errors.Join(fileErr, variablesErr, valuesErr); err != nil {
		return Settings{}, err
	}
	return settings, nil
}

// Defaults returns the settings of a server that was given none.
func Defaults() Settings {
	settings, err := combine(nil)
	if err != nil {
		panic(err)
	}
	return settings
}

// combine applies the presets and then the choices, so the last choice of a setting wins.
func combine(choices []choice) (Settings, error) {
	var settings Settings
	var problems []error
	for _, row := range table {
		if row.preset != "" {
			problems = append(problems, row.set(&settings, row.preset))
		}
	}
	origins := map[string]string{}
	for _, chosen := range choices {
		origins[chosen.setting.name] = chosen.origin
		if err := chosen.setting.set(&settings, strings.TrimSpace(chosen.text)); err != nil {
			problems = append(problems, fmt.Errorf("%s: %w", chosen.origin, err))
		}
	}
	if err := errors.Join(problems...); err != nil {
		return Settings{}, err
	}
	return resolve(settings, origins)
}

// resolve works out the defaults that depend on the machine or on other settings.
func resolve(s Settings, origins map[string]string) (Settings, error) {
	if origins["trusted-proxies"] == "" && isLoopback(s.Listen) {
		s.TrustedProxies = []string{"loopback"}
	}
	if origins["memory"] == "" {
		s.MemoryBytes = max(machineMemory()/4, minMemoryBytes)
	}
	if s.MaxExpiry != 0 && (s.DefaultExpiry == 0 || s.DefaultExpiry > s.MaxExpiry) {
		if origin := origins["default-expiry"]; origin != "" {
			return Settings{}, fmt.Errorf("%s: %s is longer than the %s that %s allows",
				origin, FormatPeriod(s.DefaultExpiry), FormatPeriod(s.MaxExpiry), origins["max-expiry"])
		}
		s.DefaultExpiry = s.MaxExpiry
	}
	if err := s.resolveDemo(origins); err != nil {
		return Settings{}, err
	}
	if err := s.checkCluster(origins); err != nil {
		return Settings{}, err
	}
	if err := s.checkRegions(origins); err != nil {
		return Settings{}, err
	}
	if err := errors.Join(s.checkBackups(origins), s.checkClickStorage(origins)); err != nil {
		return Settings{}, err
	}
	if err := s.checkHTTPS(); err != nil {
		return Settings{}, err
	}
	if err := s.checkSignIn(); err != nil {
		return Settings{}, err
	}
	if _, err := s.RPCTLS(); err != nil {
		return Settings{}, err
	}
	return s, nil
}

func isLoopback(listen string) bool {
	host, _, _ := net.SplitHostPort(listen)
	addr, _ := netip.ParseAddr(host)
	return addr.IsLoopback() || strings.EqualFold(host, "localhost")
}

// machineMemory is 0 if the system does not tell.
func machineMemory() int64 {
	total, _ := memlimit.FromSystem()
	if limit, err := memlimit.FromCgroup(); err == nil && limit > 0 && limit < total {
		total = limit
	}
	return int64(total)
}

func readFlags(flags *pflag.FlagSet) (choices []choice) {
	for i, row := range table {
		if flag := flags.Lookup(row.name); flag.Changed {
			choices = append(choices, choice{&table[i], flag.Value.String(), "--" + row.name})
		}
	}
	return choices
}

func readVariables(environ []string) (configPath string, choices []choice, err error) {
	known := map[string]*setting{}
	for i, row := range table {
		known[variableName(row.name)] = &table[i]
	}
	var unknown []error
	for _, entry := range environ {
		name, text, _ := strings.Cut(entry, "=")
		switch row := known[name]; {
		// Compose files pass an unset variable on as an empty one.
		case !strings.HasPrefix(name, variablePrefix) || strings.TrimSpace(text) == "":
		case row != nil:
			choices = append(choices, choice{row, text, name})
		case name == configVariable:
			configPath = text
		case !foreignVariable.MatchString(entry):
			names := append(slices.Sorted(maps.Keys(known)), configVariable)
			unknown = append(unknown, fmt.Errorf("unknown variable %q%s", name, DidYouMean(name, names)))
		}
	}
	return configPath, choices, errors.Join(unknown...)
}

func variableName(name string) string {
	return variablePrefix + strings.ToUpper(strings.ReplaceAll(name, "-", "_"))
}

// flagValue only keeps the text. If it judged it, pflag would quote a refused secret.
type flagValue struct {
	text        string
	list, given bool
}

func (v *flagValue) Set(text string) error {
	if v.list && v.given {
		text = v.text + "," + text
	}
	v.text, v.given = text, true
	return nil
}

func (v *flagValue) String() string { return v.text }
func (v *flagValue) Type() string   { return "setting" }
