package web

func (s *Site) routeReview() {}
