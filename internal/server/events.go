package server

import "context"

func (s *Server) startEvents(context.Context) error { return nil }
