package web

func (s *Site) routeSignIn() {}
