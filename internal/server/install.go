package server

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/jaunt/jaunt/internal/access"
	"github.com/jaunt/jaunt/internal/account"
	"github.com/jaunt/jaunt/internal/apikey"
	"github.com/jaunt/jaunt/internal/config"
	"github.com/jaunt/jaunt/internal/install"
	"github.com/jaunt/jaunt/internal/signin"
)

// install reads the installation's secrets, or founds it. A later start writes nothing, so it works on a full disk.
func (s *Server) install(ctx context.Context) (err error) {
	var exists bool
	if s.secrets, exists, err = s.store.Secrets(ctx); err != nil {
		return err
	}
	marked, err := s.dir.Installation()
	if err != nil {
		return err
	}
	// Clicks name links by their IDs, so they would be counted for another installation's links.
	if marked != "" && (!exists || marked != s.secrets.Installation()) {
		return fmt.Errorf("the data folder %s was used with another database; "+
			"start with that --database, or give this one a new folder with --data", s.settings.Data)
	}
	saved, err := s.dir.AdminKey()
	if err != nil {
		return err
	}
	key := s.settings.AdminKey
	if !exists {
		key = cmp.Or(key, saved, apikey.NewSecret())
	}
	// The file comes first: a key that is only in the database would be lost.
	if key != "" && key != saved {
		if err := s.dir.SaveAdminKey(key); err != nil {
			return err
		}
	}
	if !exists {
		if s.secrets, s.founded, err = install.Found(ctx, s.store, key); err != nil {
			return err
		}
	}
	if marked == "" {
		if err := s.dir.SaveInstallation(s.secrets.Installation()); err != nil {
			return err
		}
	}
	switch {
	case key == "" || s.secrets.AdminKeyHash == apikey.Hash(key):
		return nil
	case s.settings.AdminKey == "":
		// Another process founded the installation first, so the key made here opens nothing.
		return os.Remove(s.dir.AdminKeyPath())
	}
	s.log.Info("replacing the administrator's key with the one in admin-key")
	return install.ReplaceAdminKey(ctx, s.store, key)
}

func (s *Server) welcome(ctx context.Context, w io.Writer) {
	command, data := "jaunt", ""
	if strings.Contains(os.Args[0], "go-build") {
		command = "go run ./cmd/jaunt"
	}
	if filepath.Clean(s.settings.Data) != filepath.Clean(config.DefaultData) {
		data = " --data '" + strings.ReplaceAll(s.settings.Data, "'", `'\''`) + "'"
	}
	expiry := "New links never expire."
	if s.settings.DefaultExpiry > 0 {
		expiry = "New links expire after " + config.FormatPeriod(s.settings.DefaultExpiry) + " (see --default-expiry)."
	}
	first, err := s.services.SignIn.IssueReset(ctx, access.Caller{Admin: true}, account.FirstID, signin.ResetOptions{HandOver: true})
	if err != nil {
		s.log.Warn("cannot make the link to the dashboard; run jaunt recover for one", "error", err)
	}
	fmt.Fprintf(w, `
Jaunt is ready at %[1]s

To choose a password and make your first link, open this. It works once, for a
day; "%[3]s recover%[4]s" prints another.

    %[7]s

It made the account "admin", the space "main", and an administrator's key in
%[2]s. In another terminal, in this folder:

    %[3]s shorten%[4]s https://example.com/
    %[3]s links%[4]s

Elsewhere, set JAUNT_URL and JAUNT_KEY first. %[5]s
The API's reference is at %[1]s%[6]s

`, s.baseURL, s.dir.AdminKeyPath(), command, data, expiry, referencePath, first.URL)
}
