package server

import "context"

type busParts struct{}

func (s *Server) openBus(context.Context) error { return nil }
