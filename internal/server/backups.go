package server

import "context"

func (s *Server) startBackups(context.Context) error { return nil }
