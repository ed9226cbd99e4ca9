package server

import "context"

func (s *Server) startQuotas(context.Context) error { return nil }
