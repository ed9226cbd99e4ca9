package server

import "context"

func (s *Server) startHousekeeping(context.Context) error { return nil }
