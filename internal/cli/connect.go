package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/jaunt/jaunt/client"
	"github.com/jaunt/jaunt/internal/config"
	"github.com/jaunt/jaunt/internal/datadir"
)

const localTimeout = 2 * time.Minute

// remote holds the flags that every client command has.
type remote struct {
	*Program
	server, key, data string
	json              bool
	// Only some commands have --domain and --space.
	domain string
	space  client.SpaceRef
}

func (p *Program) addRemoteFlags(command *cobra.Command) *remote {
	r := &remote{Program: p}
	flags := command.Flags()
	flags.StringVar(&r.server, "server", "", "`URL` of the server (default JAUNT_URL, or the data folder's server)")
	flags.StringVar(&r.key, "key", "", "API `KEY` (default JAUNT_KEY, or the data folder's key)")
	flags.StringVar(&r.data, "data", "", "data `FOLDER` of a server on this machine (default JAUNT_DATA, or "+config.DefaultData+")")
	flags.BoolVar(&r.json, "json", false, "print JSON")
	completeFlag(command, "data", completeFolders)
	return r
}

// addLinkFlags is addRemoteFlags for a command about links.
func (p *Program) addLinkFlags(command *cobra.Command) *remote {
	r := p.addRemoteFlags(command)
	command.Flags().StringVar(&r.domain, "domain", "", "`HOST` of the domain, if it is not the default one")
	return r
}

// action is the package's action for work that needs the server.
func (r *remote) action(work func(ctx context.Context, api *client.Client, args []string) error) func(*cobra.Command, []string) error {
	return action(func(ctx context.Context, args []string) error {
		api, err := r.connect()
		if err != nil {
			return err
		}
		return work(ctx, api, args)
	})
}

func (r *remote) connect() (*client.Client, error) {
	server, key := r.variable("JAUNT_URL"), r.variable("JAUNT_KEY")
	// A flag outranks a variable, and the key that goes with JAUNT_URL is not meant for the folder's server.
	if r.data != "" && r.server == "" && server != "" {
		server, key = "", ""
	}
	server, key = cmp.Or(r.server, server), cmp.Or(strings.TrimSpace(r.key), key)
	if server != "" && key != "" {
		return newClient(server, key)
	}

	folder, err := r.dataFolder(r.data)
	if err != nil {
		return nil, err
	}
	local, savedKey, err := datadir.Discover(folder)
	switch {
	case server != "" && (err != nil || strings.TrimRight(server, "/") != local):
		return nil, usagef("the server needs a key: set JAUNT_KEY or --key")
	case errors.Is(err, datadir.ErrNotRunning):
		return nil, fmt.Errorf("%w\nStart one with 'jaunt serve', name its folder with --data, or set JAUNT_URL and JAUNT_KEY", err)
	case err != nil:
		return nil, err
	}
	if key = cmp.Or(key, savedKey); key == "" {
		return nil, usagef("the data folder %s holds no key: set JAUNT_KEY or --key", folder)
	}
	// The zero Transport ignores HTTP_PROXY, which would otherwise see the folder's key.
	return newClient(local, key, client.WithHTTPClient(&http.Client{Transport: &http.Transport{}, Timeout: localTimeout}))
}

func newClient(server, key string, options ...client.Option) (*client.Client, error) {
	api, err := client.New(server, key, options...)
	if err != nil {
		return nil, usageError{err}
	}
	return api, nil
}

// hint says what to try after a refusal that has to do with the key.
func hint(command *cobra.Command, problem *client.Problem) string {
	space := command.Flags().Lookup("space")
	switch {
	case problem.Status == http.StatusUnauthorized:
		return " (check JAUNT_KEY or --key)"
	case problem.Code == "forbidden":
		return " ('jaunt keys current' shows what this key is for)"
	case problem.Code == "space_not_found":
		return " ('jaunt spaces' lists those that this key can see)"
	case problem.Field == "space" && space != nil && !space.Changed:
		return " (give --space; 'jaunt spaces' lists yours)"
	}
	return ""
}
