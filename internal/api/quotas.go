package api

func (a *API) routeQuotas() {}
