package server

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/netip"
	"slices"
	"strings"

	"github.com/jaunt/jaunt/internal/api"
	"github.com/jaunt/jaunt/internal/cache"
	"github.com/jaunt/jaunt/internal/config"
	"github.com/jaunt/jaunt/internal/datadir"
	"github.com/jaunt/jaunt/internal/domain"
	"github.com/jaunt/jaunt/internal/install"
	"github.com/jaunt/jaunt/internal/lease"
	"github.com/jaunt/jaunt/internal/listener"
	"github.com/jaunt/jaunt/internal/sequence"
	"github.com/jaunt/jaunt/internal/store"
	"github.com/jaunt/jaunt/internal/version"
)

// Server is one running Jaunt.
type Server struct {
	settings config.Settings
	budget   budget
	capacity capacity
	log      *slog.Logger
	// stops holds a step for each part that has started.
	stops  []func(context.Context) error
	failed chan error

	dir               *datadir.Dir
	socket            net.Listener
	localURL, baseURL string
	rpcSocket         net.Listener
	rpcTLS            *tls.Config

	public *listener.Server

	store   *store.Store
	leases  *lease.Leases
	secrets install.Secrets
	founded bool
	ids     *sequence.Allocator
	domains *domain.Directory

	routes    *cache.Routes
	keys      *cache.Keys
	spaces    *cache.Spaces
	standings *cache.Standings

	httpsParts
	busParts
	regionParts
	redisParts
	clickParts
	serviceParts
	metricsParts
	upgradeParts
}

// Start returns once the server takes requests. It runs until Stop, even if ctx ends.
func Start(ctx context.Context, settings config.Settings, log *slog.Logger) (*Server, error) {
	s := &Server{settings: settings, budget: divide(&settings), capacity: capacityOf(&settings), log: log, failed: make(chan error, 2)}
	for _, step := range []func(context.Context) error{
		s.startObserving, s.servePprof, s.makeDemoFolder, s.refuseNewer, s.claimMetrics,
		s.claim, s.claimRPC, s.claimHTTPS, s.prepareUpgrade, s.openRecords, s.openLeases, s.checkNode, s.openRedis, s.openCaches, s.openWebhooks,
		s.startRegion, s.openDomains, s.openBus, s.openWarehouse, s.claimNode, s.openClicks,
		s.buildServices, s.startAnalytics, s.buildVisitors, s.openBans, s.startMisses, s.startBlocklist, s.startCheckups, s.startQuotas, s.startEvents,
		s.startSignIn, s.startShares, s.startYourls, s.startReview, s.startAnonymous, s.startErasure, s.startProfiles,
		s.openSpool, s.buildTransfer, s.startRecordsAndCampaigns, s.hearBlocks, s.serveRegions,
		s.showRegions, s.startBackups, s.startHousekeeping, s.startIntegrity, s.serveMetrics,
		s.fillDemo, s.startJobs, s.expireUpgradeCopy, s.serveRPC, s.orderCertificates, s.serve, s.endStreamsFirst, s.drainFirst,
	} {
		if err := step(ctx); err != nil {
			return nil, errors.Join(err, s.Stop())
		}
	}
	return s, nil
}

// Address is the host and port that the server is bound to.
func (s *Server) Address() string { return s.socket.Addr().String() }

// LocalURL reaches the server from its own machine.
func (s *Server) LocalURL() string { return s.localURL }

// Stop finishes running requests, stores their clicks, and hands back unused IDs. Each step has its own time, so that
// a slow client cannot use up that of the clicks.
func (s *Server) Stop() (err error) {
	for _, stop := range slices.Backward(s.stops) {
		ctx, cancel := context.WithTimeout(context.Background(), s.settings.ShutdownTimeout)
		err = errors.Join(err, stop(ctx))
		cancel()
	}
	s.stops = nil
	return err
}

func (s *Server) onStop(stop func() error) {
	s.stops = append(s.stops, func(context.Context) error { return stop() })
}

// warnOnStop adds a step whose failure loses nothing.
func (s *Server) warnOnStop(message string, stop func(context.Context) error) {
	s.stops = append(s.stops, func(ctx context.Context) error {
		if err := stop(ctx); err != nil {
			s.log.Warn(message, "error", err)
		}
		return nil
	})
}

// holdSocket takes the result of listening at a setting's address.
func (s *Server) holdSocket(setting string, socket net.Listener, err error) error {
	if err != nil {
		return fmt.Errorf("%w; choose another address with --%s", err, setting)
	}
	s.onStop(func() error {
		socket.Close() // Serving has closed it already, unless the start failed.
		return nil
	})
	return nil
}

// claim takes the folder and the port first, so that a start that is bound to fail founds nothing.
func (s *Server) claim(ctx context.Context) (err error) {
	if s.dir, err = datadir.Open(s.settings.Data); err != nil {
		return err
	}
	s.onStop(s.dir.Close)
	s.socket, err = listener.Listen(ctx, s.settings.Listen, s.settings.DrainTime > 0)
	if err := s.holdSocket("listen", s.socket, err); err != nil {
		return err
	}

	host, _, _ := net.SplitHostPort(s.settings.Listen)
	_, port, _ := net.SplitHostPort(s.Address())
	if address, err := netip.ParseAddr(host); host == "" || err == nil && address.IsUnspecified() {
		host = "127.0.0.1"
		if s.settings.BaseURL == "" {
			s.log.Warn("short links will work on this machine only; set base-url to the server's public address")
		}
	}
	s.localURL = "http://" + strings.TrimSuffix(net.JoinHostPort(host, port), ":80")
	if s.baseURL = s.settings.BaseURL; s.baseURL == "" {
		s.baseURL = s.localURL
	}
	return nil
}

func (s *Server) serve(context.Context) error {
	operations := api.New(s.services, s.baseURL, version.String(), s.log)
	visitors := s.visitorsOfRole()
	var fast listener.FastHandler = visitors
	if s.settings.Roles.API {
		fast = operations.Fast(visitors)
	}
	s.public = listener.New(listener.Options{
		Fast: fast, Handler: s.router(visitors, operations), MaxConnections: s.capacity.connections, Log: s.log,
	})
	go func() { s.failed <- s.public.Serve(s.socket) }()
	if s.httpsSocket != nil {
		go func() { s.failed <- s.public.Serve(tls.NewListener(s.httpsSocket, s.certificates.TLS())) }()
	}
	s.warnOnStop("requests that ran past shutdown-timeout were cut off", s.public.Shutdown)
	if err := s.dir.Publish(s.urlForCommands()); err != nil {
		s.log.Warn("client commands will need JAUNT_URL to find this server", "error", err)
	}
	return nil
}
