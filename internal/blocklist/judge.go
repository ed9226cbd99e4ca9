package blocklist

import (
	"slices"

	"github.com/jaunt/jaunt/internal/destination"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/text"
)

// Match is the rule that decided, of an entry or of a feed. It is zero if none did.
type Match struct {
	Rule
	EntryID int64
	Feed    string
}

type Verdict struct {
	Blocked bool
	Match
	// Open says that a longer path or query might be judged otherwise.
	Open bool
}

// subject is a URL that is being judged.
type subject struct {
	destination.Place
	mark key
}

func subjectOf(url string) subject {
	place := destination.PlaceOf(url)
	return subject{Place: place, mark: markSeed.with(bracketed(place.Host))}
}

// page is what prefixes are compared with.
func (s *subject) page() string { return bracketed(s.Host) + s.Path + s.Query }

// spellings are what patterns are tried on: the URL without port and fragment, then also without its query, and whole.
// So adding one of those gets nothing past a pattern, and a pattern can still ask for them.
func (s *subject) spellings() []string {
	site, port := s.Scheme+":", ""
	if s.Host != "" {
		site += "//" + bracketed(s.Host)
	}
	if s.Port != "" {
		port = ":" + s.Port
	}
	all := []string{site + s.Path + s.Query}
	if s.Query != "" {
		all = append(all, site+s.Path)
	}
	if port+s.Fragment != "" {
		all = append(all, site+port+s.Path+s.Query+s.Fragment)
	}
	return all
}

// Generation changes whenever a verdict might. It is 0 while nothing can be blocked, as with nil Lists.
func (l *Lists) Generation() uint64 {
	if l == nil {
		return 0
	}
	return l.generation.Load()
}

// Judge takes a cleaned URL.
func (l *Lists) Judge(url string) Verdict {
	if l.Generation() == 0 {
		return Verdict{}
	}
	s := subjectOf(url)
	l.mu.RLock()
	defer l.mu.RUnlock()
	v := l.decide(&s)
	for _, url := range s.Inner() {
		// Allow-only mode asks only about the app's URL itself.
		if inner := l.decide(new(subjectOf(url))); !v.Blocked && inner.Blocked && inner.Kind != "" {
			v = inner
		}
	}
	v.Open = !s.Web || l.blocks.looksPastHost(&s) || l.allows.looksPastHost(&s) ||
		slices.ContainsFunc(l.feeds, func(f *feed) bool { return f.keys.holds(s.mark) })
	return v
}

func (l *Lists) decide(s *subject) Verdict {
	if m, found := l.blocks.matchHost(s); found {
		return Verdict{Blocked: true, Match: m}
	}
	if m, found := l.blocks.matchPage(s); found {
		return Verdict{Blocked: true, Match: m}
	}
	if m, found := l.allows.matchPage(s); found && !destination.ClimbsOut(s.Path) {
		return Verdict{Match: m}
	}
	if s.Web && slices.Contains(l.options.OwnHosts, s.Host) {
		return Verdict{}
	}
	allowing, allowed := l.allows.matchHost(s)
	allowed = allowed && s.Web
	for _, f := range l.feeds {
		// To allow a host is not to vouch for each page that its users put there.
		if f.keys.holds(s.mark) {
			if prefix, found := findPrefix(s.page(), true, f.keys.holds); found {
				return Verdict{Blocked: true, Match: Match{Rule: Rule{Block, Prefix, prefix}, Feed: f.state.Name}}
			}
		}
		if host, found := findHost(s.Host, f.keys.holds); found && (!allowed || len(host) > len(allowing.Value)) {
			return Verdict{Blocked: true, Match: Match{Rule: Rule{Block, Host, host}, Feed: f.state.Name}}
		}
	}
	if allowed {
		return Verdict{Match: allowing}
	}
	return Verdict{Blocked: l.options.AllowOnly}
}

// Refusal is nil unless the cleaned URL is blocked. It does not say by what, which is for administrators to know.
func (l *Lists) Refusal(field, url string) error {
	v := l.Judge(url)
	if !v.Blocked {
		return nil
	}
	cause := " is blocked on this server"
	if v.Kind == "" {
		cause = " is blocked, since this server allows only listed destinations"
	}
	return fault.New(fault.Invalid, "blocked", field+": "+text.Excerpt(url)+cause).On(field)
}
