package servertest

import "github.com/jaunt/jaunt/internal/gather"

func (s *Server) Gathering() gather.Status { return s.running.Gathering() }
