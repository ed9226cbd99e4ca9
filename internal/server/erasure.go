package server

import "context"

func (s *Server) startErasure(context.Context) error { return nil }
