package server

import "context"

func (s *Server) prepareUpgrade(context.Context) error { return nil }
