package server

import "context"

func (s *Server) startBlocklist(context.Context) error { return nil }
