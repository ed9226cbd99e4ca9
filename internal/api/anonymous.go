package api

func (a *API) routeAnonymous() {}
