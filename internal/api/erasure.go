package api

func (a *API) routeErasure() {}
