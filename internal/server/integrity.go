package server

import "context"

func (s *Server) startIntegrity(context.Context) error { return nil }
