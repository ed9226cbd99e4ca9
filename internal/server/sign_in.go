package server

import "context"

func (s *Server) startSignIn(context.Context) error { return nil }
