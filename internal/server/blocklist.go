package server

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/jaunt/jaunt/internal/blocklist"
	"github.com/jaunt/jaunt/internal/code"
	"github.com/jaunt/jaunt/internal/destination"
	"github.com/jaunt/jaunt/internal/outbound"
	"github.com/jaunt/jaunt/internal/version"
)

const feedTimeout = 2 * time.Minute

func (s *Server) startBlocklist(ctx context.Context) error {
	words, err := s.readWords()
	if err != nil {
		return err
	}
	var own []string
	for _, host := range append([]string{s.domains.Default().Host}, s.settings.Domains...) {
		own = append(own, destination.PlaceOf("http://"+host).Host)
	}
	lists := blocklist.NewLists(s.store, blocklist.Options{
		AllowOnly: s.settings.AllowOnly, OwnHosts: own, Feeds: s.settings.BlocklistFeeds, Refresh: s.settings.BlocklistRefresh,
		Folder: filepath.Join(s.settings.Data, "blocklists"), Log: s.log,
		Client: outbound.New(outbound.Options{Allow: s.settings.OutboundAllow, UserAgent: "Jaunt/" + version.String(), Timeout: feedTimeout}),
	})
	s.store.Subscribe(lists)
	if err := lists.Load(ctx); err != nil {
		return fmt.Errorf("read the blocklist: %w", err)
	}
	if err := lists.OpenFeeds(ctx); err != nil {
		return err
	}
	s.runUntilStop(ctx, lists.KeepRefreshing)

	s.services.Blocklist = &blocklist.Service{Store: s.store, Lists: lists}
	s.services.Links.Blocklist, s.services.Domains.Blocklist, s.visitors.Blocklist = lists, lists, lists
	s.services.Links.Words, s.services.Spaces.Words = words, words
	return nil
}

func (s *Server) readWords() (*code.Words, error) {
	reserved, err := readWordFiles(s.settings.ReservedWords)
	if err != nil {
		return nil, fmt.Errorf("reserved-words: %w", err)
	}
	offensive, err := readWordFiles(s.settings.OffensiveWords)
	if err != nil {
		return nil, fmt.Errorf("offensive-words: %w", err)
	}
	if len(reserved)+len(offensive) == 0 {
		return nil, nil
	}
	return code.NewWords(reserved, offensive)
}

func readWordFiles(paths []string) (words []string, err error) {
	for _, path := range paths {
		content, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		for line := range strings.Lines(strings.TrimPrefix(string(content), "\ufeff")) {
			if word, _, _ := strings.Cut(line, "#"); strings.TrimSpace(word) != "" {
				words = append(words, strings.TrimSpace(word))
			}
		}
	}
	return words, nil
}
