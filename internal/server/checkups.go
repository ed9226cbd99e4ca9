package server

import "context"

func (s *Server) startCheckups(context.Context) error { return nil }
