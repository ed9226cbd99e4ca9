package link

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/code"
	"github.com/jaunt/jaunt/internal/domain"
	"github.com/jaunt/jaunt/internal/fault"
	"github.com/jaunt/jaunt/internal/optional"
	"github.com/jaunt/jaunt/internal/password"
	"github.com/jaunt/jaunt/internal/stamp"
	"github.com/jaunt/jaunt/internal/text"
)

// Arrival is a link that was made elsewhere. Without a Code it gets a generated one, once.
type Arrival struct {
	Fields
	// Home is a domain that the space may use.
	Home    *domain.Domain
	Aliases []string
	// A zero time is unknown.
	CreatedAt, UpdatedAt, LastClickAt time.Time
	// Visits counts people and bots together, if Counted.
	Visits, Bots, ClicksSpent int64
	Counted                   bool
}

// ImportMode says how an import treats what it is given.
type ImportMode struct {
	// Rehearse stores nothing. Links that it would add get IDs from ImaginedIDs on.
	Rehearse bool
	// MayBeOwn says that the counts may come from this very server, where adding them would double them.
	MayBeOwn bool
	// MemoryBytes is the server's whole budget.
	MemoryBytes int64
}

// ImaginedIDs lie above every ID that a sequence gives.
const ImaginedIDs = 1 << 53

// Importer brings links into one space. One Plan may run beside one Land, which takes the batches in their order.
type Importer struct {
	SpaceID int64

	s       *Service
	mode    ImportMode
	creator int64
	by      scrutiny
	// added has the lowest and highest ID that each batch added.
	added    [][2]int64
	imagined int64
	pace     pace
	// metClaim says that some arrival's code was taken, so that those to come may well be too.
	metClaim bool
}

func (s *Service) BeginImport(ctx context.Context, caller access.Caller, space access.SpaceRef, mode ImportMode) (*Importer, error) {
	spaceID, err := s.Guard.Enter(ctx, caller, space, access.Editor)
	if err != nil {
		return nil, err
	}
	by, err := s.scrutinyOf(ctx, caller)
	m := &Importer{SpaceID: spaceID, s: s, mode: mode, creator: caller.AccountID, by: by}
	if !mode.Rehearse {
		m.pace.largest = min(mode.MemoryBytes/batchMemory, largestBatch)
	}
	return m, err
}

// Batch holds arrivals that have been checked as far as they can be without a transaction.
type Batch struct {
	arrivals []Arrival
	plans    []plan
	// objections keep a link from being added, but do not matter if it is there.
	objections []error
	notes      [][]string
	madeAt     time.Time
}

// Plan keeps the arrivals.
func (m *Importer) Plan(arrivals []Arrival) (*Batch, error) {
	count := len(arrivals)
	b := &Batch{arrivals, make([]plan, count), make([]error, count), make([][]string, count), stamp.Now()}
	for i := range arrivals {
		a, p := &arrivals[i], &b.plans[i]
		if p.refusal = m.identify(p, a, b.madeAt); p.refusal != nil {
			continue
		}
		if b.objections[i] = m.furnish(p, a, b.madeAt, &b.notes[i]); !fault.Settled(b.objections[i]) {
			return nil, b.objections[i]
		}
		p.digest, p.leadsAway = p.link.Digest(), p.custom && m.s.leadsAway(&p.link)
	}
	return b, nil
}

// identify settles what it takes to find the link among the stored ones.
func (m *Importer) identify(p *plan, a *Arrival, now time.Time) (err error) {
	l := &p.link
	*l = Link{SpaceID: m.SpaceID, DomainID: a.Home.ID, Creator: m.creator, Flags: Imported, CreatedAt: now}
	l.Flags.set(Held|OnceHeld, m.by.held)
	if a.CreatedAt = a.CreatedAt.UTC().Truncate(time.Microsecond); !a.CreatedAt.IsZero() && storable(a.CreatedAt) {
		l.CreatedAt = a.CreatedAt
	}
	if l.UpdatedAt = l.CreatedAt; a.UpdatedAt.After(l.CreatedAt) && storable(a.UpdatedAt) {
		l.UpdatedAt = a.UpdatedAt.UTC().Truncate(time.Microsecond)
	}
	p.by, p.custom = m.by, a.Code.Given
	if p.custom {
		if l.Code, err = m.s.cleanImportedCode(a.Code.Value, a.Home); err != nil {
			return err
		}
	}
	if l.URL, err = m.s.Policy.cleanURL(a.URL.Value); err != nil || p.custom {
		return err
	}
	if p.format, err = code.NewFormat("", 0); a.Private.Value {
		p.format.Length = code.MaxLength
	}
	p.once = l.onceDigest(fmt.Sprintf("import:%x", sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q %d",
		l.URL, a.Title.Value, a.Tags.Value, a.ExternalID.Value, a.CreatedAt.UnixMicro()))))
	return err
}

func (s *Service) cleanImportedCode(written string, home *domain.Domain) (string, error) {
	kept, err := code.Imported(written)
	if err != nil {
		return "", err
	}
	return kept, s.checkBasePath(kept, home)
}

// furnish gives the link its other fields. The operator's word lists and maximum expiry bind all but administrators.
func (m *Importer) furnish(p *plan, a *Arrival, now time.Time, notes *[]string) error {
	s, l, f := m.s, &p.link, a.Fields
	f.URL, f.Code, f.ExpiresAt = optional.Value[string]{}, optional.Value[string]{}, optional.Value[time.Time]{}
	f.mend(notes)
	f, err := s.clean(f, a.Home, now)
	if err != nil {
		return err
	}
	if hash := f.PasswordHash.Value; hash != "" && !password.IsOwnHash(hash) {
		return fault.Field("password_hash", "password_hash is not a hash that Jaunt made")
	}
	if _, err := f.applyTo(l); err != nil {
		return err
	}
	l.ExpiresAt = a.ExpiresAt.Value.UTC().Truncate(time.Microsecond)
	if err := new(Policy).checkExpiry(l.ExpiresAt, now); err != nil {
		return err
	}
	if !m.by.admin && s.Policy.checkExpiry(l.ExpiresAt, now) != nil {
		l.ExpiresAt = now.Add(s.Policy.MaxExpiry).Truncate(time.Second)
		*notes = append(*notes, "it expires at "+l.ExpiresAt.Format(time.RFC3339)+", which is this server's maximum expiry")
	}
	limit := l.Behaviour().MaxClicks
	l.Flags.set(UsedUp, limit > 0 && a.ClicksSpent >= limit)
	for _, written := range a.Aliases {
		alias, err := s.cleanImportedCode(written, a.Home)
		if err == nil {
			err = m.checkWords(alias, a.Home)
		}
		if err == nil && len(l.Details.Aliases) == maxAliases {
			err = errTooManyAliases
		}
		if err != nil {
			*notes = append(*notes, lostAlias(written, err))
		} else if alias != l.Code && !slices.Contains(l.Details.Aliases, alias) {
			l.Details.Aliases = append(l.Details.Aliases, alias)
		}
	}
	return cmp.Or(m.checkWords(l.Code, a.Home), l.checkWhole(nil, now), s.refuseBlocked(l))
}

func (m *Importer) checkWords(custom string, home *domain.Domain) error {
	if m.by.admin || custom == "" {
		return nil
	}
	return m.s.checkWords(custom, home)
}

func lostAlias(alias string, cause error) string {
	return fmt.Sprintf("its other code %q is left out: %v", text.Excerpt(alias), cause)
}

// mend fits the labels to Jaunt's limits, since a link that may be printed matters more than its title.
func (f *Fields) mend(notes *[]string) {
	f.Title.Value = mendText("title", f.Title.Value, maxTitle, "", notes)
	f.Description.Value = mendText("description", f.Description.Value, maxDescription, "\n\r\t", notes)
	var tags []string
	for _, tag := range f.Tags.Value {
		if tag = normalTag(mendText("tag", normalTag(tag), maxTag, "", notes)); tag == "" || slices.Contains(tags, tag) {
			continue
		}
		if len(tags) == maxTags {
			*notes = append(*notes, fmt.Sprintf("only its first %d tags are kept", maxTags))
			break
		}
		tags = append(tags, tag)
	}
	f.Tags.Value = tags
}

func mendText(field, value string, limit int, allowed string, notes *[]string) string {
	refused := func(r rune) bool { return unicode.IsControl(r) && !strings.ContainsRune(allowed, r) }
	if !utf8.ValidString(value) {
		value, *notes = strings.ToValidUTF8(value, "\uFFFD"), append(*notes, "its "+field+" has bytes that are no text, which are replaced")
	}
	if strings.ContainsFunc(value, refused) {
		value = strings.Join(strings.FieldsFunc(value, refused), " ")
		*notes = append(*notes, "its "+field+" has line breaks or control characters, which become spaces")
	}
	if len(value) > limit && utf8.RuneCountInString(value) > limit {
		value, *notes = text.Shorten(value, limit-1), append(*notes, fmt.Sprintf("its %s is cut to %d characters", field, limit))
	}
	return value
}
