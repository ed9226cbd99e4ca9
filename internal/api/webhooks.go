package api

func (a *API) routeWebhooks() {}
