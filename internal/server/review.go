package server

import "context"

func (s *Server) startReview(context.Context) error { return nil }
