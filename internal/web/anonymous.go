package web

func (s *Site) routeAnonymous() {}
