package server

import "context"

func (s *Server) startMisses(context.Context) error { return nil }
