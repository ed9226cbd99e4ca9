package link

import "github.com/go-json-experiment/json"

// encodedRoute holds what a route's Smart is made from in its place.
type encodedRoute struct {
	Route        Route
	Behaviour    *Behaviour `json:",omitzero"`
	OneRecipient bool       `json:",omitzero"`
}

// EncodeRoutes is for a cache that only this release reads. The routes must not be shared yet.
func EncodeRoutes(routes []Route) ([]byte, error) {
	encoded := make([]encodedRoute, len(routes))
	for i, r := range routes {
		if r.Smart != nil {
			encoded[i].Behaviour, encoded[i].OneRecipient, r.Smart = r.Smart.Behaviour, r.Smart.oneRecipient, nil
		}
		encoded[i].Route = r
	}
	return json.Marshal(encoded, json.OmitZeroStructFields(true))
}

func DecodeRoutes(data []byte) ([]Route, error) {
	var encoded []encodedRoute
	if err := json.Unmarshal(data, &encoded); err != nil {
		return nil, err
	}
	routes := make([]Route, len(encoded))
	for i, e := range encoded {
		if routes[i] = e.Route; e.Behaviour != nil {
			routes[i].Smart = (&Link{Details: Details{Behaviour: e.Behaviour}}).smart()
			routes[i].Smart.oneRecipient = e.OneRecipient
		}
	}
	return routes, nil
}
