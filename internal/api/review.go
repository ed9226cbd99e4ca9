package api

func (a *API) routeReview() {}
