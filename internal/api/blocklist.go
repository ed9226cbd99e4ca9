package api

func (a *API) routeBlocklist() {}
