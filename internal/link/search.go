package link

import (
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// stage is a part of a list. Each link is in the first stage that takes it.
type stage struct {
	Index
	takes func(*Link) bool
	// absent says that it takes no link.
	absent bool
}

func takesAll(*Link) bool { return true }

// searchStages puts the links of which the text is the code, external ID, tag or host before all others.
// Cursors count the stages, so their order must never change.
func (s *Service) searchStages(typed string) []stage {
	typed = strings.TrimSpace(typed)
	tag, host, own := normalTag(typed), normalHost(typed), typed
	if home, path := s.locate(typed); home != nil {
		own = path
	}
	own = norm.NFC.String(own)
	codes := [2]string{own, strings.ToLower(own)}
	return []stage{
		{Index: Index{Codes: codes}, takes: func(l *Link) bool {
			return slices.ContainsFunc(l.codes(), func(code string) bool { return code == codes[0] || code == codes[1] })
		}},
		{Index: Index{ExternalID: typed}, takes: func(l *Link) bool { return l.ExternalID == typed }},
		{Index: Index{Tag: tag}, takes: func(l *Link) bool { return slices.Contains(l.Details.Tags, tag) }},
		{Index: Index{Mark: hostMark(host)}, takes: func(l *Link) bool { return host != "" && l.host() == host }, absent: host == ""},
		{takes: takesAll},
	}
}
