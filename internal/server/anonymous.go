package server

import "context"

func (s *Server) startAnonymous(context.Context) error { return nil }
